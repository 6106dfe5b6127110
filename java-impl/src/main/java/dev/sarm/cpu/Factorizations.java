package dev.sarm.cpu;

import dev.sarm.spi.View;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Factorisations in double precision whatever the backend's, with one order and sign for eigenvectors. */
final class Factorizations {
    private final CpuParts parts;

    Factorizations(CpuParts parts) {
        this.parts = parts;
    }

    boolean cholesky(View a) {
        int n = a.rows();
        double[] matrix = parts.read(a);
        if (!isFinite(matrix) || !parts.algebra().cholesky(matrix, n)) {
            return false;
        }
        for (int i = 0; i < n; i++) {
            Arrays.fill(matrix, i * n + i + 1, (i + 1) * n, 0);
        }
        parts.write(matrix, a);
        return true;
    }

    void choleskySolve(View factor, View b) {
        double[] solution = parts.read(b);
        parts.algebra().choleskySolve(parts.read(factor), factor.rows(), solution, b.columns());
        parts.write(solution, b);
    }

    void eigen(View a, View values, View vectors) {
        int n = a.rows();
        double[] matrix = parts.read(a);
        if (!isFinite(matrix)) {
            throw new ArithmeticException("a matrix with NaN or infinity has no eigenvalues");
        }
        double[] found = parts.algebra().eigen(matrix, n);
        int[] order = IntStream.range(0, n)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> -found[i]))
                .mapToInt(i -> i)
                .toArray();
        double[] sorted = new double[n * n];
        for (int rank = 0; rank < n; rank++) {
            int start = order[rank] * n;
            double peak = 0;
            for (int j = 0; j < n; j++) {
                peak = Math.abs(matrix[start + j]) > Math.abs(peak) ? matrix[start + j] : peak;
            }
            for (int j = 0; j < n; j++) {
                sorted[rank * n + j] = Math.signum(peak) * matrix[start + j];
            }
        }
        parts.write(Arrays.stream(order).mapToDouble(i -> found[i]).toArray(), values);
        parts.write(sorted, vectors);
    }

    private static boolean isFinite(double[] values) {
        return Arrays.stream(values).allMatch(Double::isFinite);
    }
}
