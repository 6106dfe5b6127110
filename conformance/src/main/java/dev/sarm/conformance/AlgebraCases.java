package dev.sarm.conformance;

import static dev.sarm.conformance.Reference.matrix;
import static dev.sarm.conformance.Reference.product;
import static dev.sarm.conformance.Reference.transposed;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.backend.Matrix;
import dev.sarm.ops.Product;
import dev.sarm.tensor.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Products, factorisations and Fourier transforms. */
final class AlgebraCases {
    /** (rows, depth, columns): around the register blocks, the packed slabs and the tiles. */
    private static final int[][] PRODUCTS = {
        {1, 1, 1},
        {1, 300, 1},
        {5, 1, 17},
        {6, 8, 16},
        {7, 9, 15},
        {13, 257, 33},
        {10, 1031, 3},
        {1, 70, 95},
        {2, 1300, 67},
        {4, 17, 64},
        {7, 577, 131},
        {23, 197, 189},
        {131, 577, 7},
        {197, 31, 47},
        {3, 20, 1061},
        {1033, 5, 9},
        {211, 263, 139}
    };

    private static final int[][] MAPS = {
        {1, 1}, {1, 8}, {7, 1}, {2, 2}, {4, 6}, {5, 7}, {16, 16}, {13, 31}, {28, 30}, {3, 101}
    };

    private AlgebraCases() {}

    static List<Case> all() {
        List<Case> cases = new ArrayList<>();
        for (int[] size : PRODUCTS) {
            for (Product product : Product.values()) {
                cases.add(new Case(
                        "gemm " + product + " " + Shape.of(size),
                        bench -> gemm(bench, product, size[0], size[1], size[2])));
            }
        }
        for (Product product : Product.values()) {
            cases.add(new Case("gemmEach " + product, bench -> gemmEach(bench, product, 3)));
            cases.add(new Case("gemmEach " + product + " with one left side", bench -> gemmEach(bench, product, 1)));
        }
        for (int n : new int[] {1, 2, 7, 33, 130}) {
            cases.add(new Case("cholesky " + n, bench -> cholesky(bench, n)));
            cases.add(new Case("eigen " + n, bench -> eigen(bench, n)));
        }
        for (int n : new int[] {1, 7, 49, 130, 521}) {
            cases.add(new Case("syrk " + n, bench -> syrk(bench, n)));
        }
        cases.add(new Case("eigen of zeros", AlgebraCases::eigenOfZeros));
        for (int[] size : MAPS) {
            cases.add(new Case("fft " + Shape.of(size), bench -> fourier(bench, size[0], size[1])));
        }
        return cases;
    }

    private static void gemm(Bench bench, Product kind, int rows, int depth, int columns) {
        double[][] a = bench.gaussian(rows, depth);
        double[][] b = bench.gaussian(depth, columns);
        double[][] ab = product(a, b);
        Matrix left = bench.input(kind.transposesA() ? transposed(a) : a);
        Matrix right = bench.input(kind.transposesB() ? transposed(b) : b);
        Matrix c = bench.output(rows, columns);
        bench.workspace.gemm(kind, 1, left, right, 0, c);
        bench.expect(c, ab, 32);
        bench.workspace.gemm(kind, -0.5, left, right, 3, c);
        bench.expect(c, matrix(rows, columns, (i, j) -> 2.5 * ab[i][j]), 64);
    }

    private static void gemmEach(Bench bench, Product kind, int distinctLefts) {
        int count = 3;
        double[][][] a = new double[distinctLefts][][];
        double[][][] b = new double[count][][];
        double[][][] ab = new double[count][][];
        Arrays.setAll(a, index -> bench.gaussian(5, 7));
        Arrays.setAll(b, index -> bench.gaussian(7, 4));
        Arrays.setAll(ab, index -> product(a[index % distinctLefts], b[index]));
        Matrix c = bench.output(count, 5 * 4);
        bench.workspace.gemmEach(
                kind, 7, bench.input(asRows(a, kind.transposesA())), bench.input(asRows(b, kind.transposesB())), c);
        bench.expect(c, asRows(ab, false), 32);
    }

    private static double[][] asRows(double[][][] matrices, boolean transpose) {
        return Arrays.stream(matrices)
                .map(matrix -> Arrays.stream(transpose ? transposed(matrix) : matrix)
                        .flatMapToDouble(Arrays::stream)
                        .toArray())
                .toArray(double[][]::new);
    }

    private static void syrk(Bench bench, int n) {
        double[][] a = bench.gaussian(37, n);
        double[][] gram = product(transposed(a), a);
        Matrix c = bench.output(n, n);
        bench.workspace.syrk(1, bench.input(a), 0, c);
        bench.workspace.syrk(0.5, bench.input(a), 2, c);
        bench.expect(c, matrix(n, n, (i, j) -> 2.5 * gram[i][j]), 32);
    }

    private static void cholesky(Bench bench, int n) {
        double[][] noise = bench.gaussian(n, n);
        double[][] factor =
                matrix(n, n, (i, j) -> i == j ? 2 + Math.abs(noise[i][j]) : i > j ? noise[i][j] / Math.sqrt(n) : 0);
        double[][] square = product(factor, transposed(factor));
        Matrix a = bench.guarded(square);
        bench.workspace.cholesky(a);
        bench.expect(a, factor, 32);

        double[][] x = bench.gaussian(n, 3);
        Matrix b = bench.guarded(product(square, x));
        bench.workspace.choleskySolve(a, b);
        bench.expect(b, x, 128);

        square[n - 1][n - 1] = -1;
        Matrix indefinite = bench.input(square);
        assertThatThrownBy(() -> bench.workspace.cholesky(indefinite)).isInstanceOf(ArithmeticException.class);
    }

    /** A reflection I − 2 u uᵀ is orthogonal, so its rows are the eigenvectors of a matrix built from it. */
    private static void eigen(Bench bench, int n) {
        double[] u = bench.gaussian(1, n)[0];
        double squared = Arrays.stream(u).map(value -> value * value).sum();
        double[][] reflection = matrix(n, n, (i, j) -> (i == j ? 1 : 0) - 2 * u[i] * u[j] / squared);
        double[][] spectrum = matrix(1, n, (i, j) -> n / 2.0 - j);
        double[][] built = product(matrix(n, n, (i, j) -> reflection[j][i] * spectrum[0][j]), reflection);
        Matrix values = bench.output(1, n);
        Matrix vectors = bench.output(n, n);
        bench.workspace.eigen(
                bench.input(matrix(n, n, (i, j) -> built[Math.max(i, j)][Math.min(i, j)])), values, vectors);
        bench.expect(values, spectrum, 64);
        double[] signs = Arrays.stream(reflection)
                .mapToDouble(row -> Math.signum(Arrays.stream(row)
                        .boxed()
                        .max(Comparator.comparingDouble(Math::abs))
                        .orElseThrow()))
                .toArray();
        bench.expect(vectors, matrix(n, n, (i, j) -> signs[i] * reflection[i][j]), 16.0 * n);
    }

    private static void eigenOfZeros(Bench bench) {
        Matrix values = bench.output(1, 5);
        Matrix vectors = bench.output(5, 5);
        bench.workspace.eigen(bench.input(new double[5][5]), values, vectors);
        bench.expect(values, new double[1][5], 0);
        bench.expect(
                bench.workspace.multiply(Product.A_BT, vectors, vectors), matrix(5, 5, (i, j) -> i == j ? 1 : 0), 4);
    }

    private static void fourier(Bench bench, int height, int width) {
        double[][] maps = bench.gaussian(3, height * width);
        double[][] spectra = Arrays.stream(maps)
                .map(map -> Reference.dft(map, height, width))
                .toArray(double[][]::new);
        Matrix forward = bench.output(3, spectra[0].length);
        bench.workspace.fft(height, width, bench.input(maps), forward);
        bench.expect(forward, spectra, 256);
        Matrix back = bench.output(3, height * width);
        bench.workspace.inverseFft(height, width, bench.input(spectra), back);
        bench.expect(back, maps, 256);
    }
}
