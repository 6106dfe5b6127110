package dev.sarm.learn.support;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Product;
import java.util.Arrays;
import java.util.Random;

/** The strongest directions of the rows of a matrix, by subspace iteration from a random start. */
public final class Subspace {
    /** A squared singular value below this share of the largest is lost to rounding in float32. */
    private static final double RESOLUTION = 1e-6;

    private Subspace() {}

    /**
     * Writes orthonormal directions into the rows of {@code basis}, strongest first, and returns their squared singular
     * values. A row for which no direction is left becomes zero.
     */
    public static double[] find(Workspace workspace, Matrix rows, int rounds, Random random, Matrix basis) {
        workspace.upload(Sampling.uniform(basis.rows(), rows.columns(), random), basis);
        double[] values = new double[0];
        for (int round = 0; round < rounds; round++) {
            try (Workspace scope = workspace.scope()) {
                Matrix range = scope.zeros(basis.rows(), rows.rows());
                orthonormalize(scope, scope.multiply(Product.A_BT, basis, rows), range);
                values = orthonormalize(scope, scope.multiply(Product.A_B, range, rows), basis);
            }
        }
        return values;
    }

    /**
     * Fills {@code out} with the strongest orthonormal directions of some rows, and returns their squared singular values.
     * Both are zero where no direction is left.
     */
    public static double[] orthonormalize(Workspace scope, Matrix rows, Matrix out) {
        Spectrum spectrum = Spectrum.of(scope, scope.multiply(Product.A_BT, rows, rows));
        double least = RESOLUTION * spectrum.values()[0];
        scope.gemm(
                Product.A_B,
                1,
                spectrum.scaledVectors(scope, value -> value > least ? 1 / Math.sqrt(value) : 0)
                        .rows(0, out.rows()),
                rows,
                0,
                out);
        return Arrays.stream(spectrum.values(), 0, out.rows())
                .map(value -> value > least ? value : 0)
                .toArray();
    }
}
