package dev.sarm.learn.coding;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import java.util.Arrays;
import java.util.Random;

/** The largest singular value of a matrix D, by the Lanczos iteration on DᵀD. */
final class SpectralNorm {
    private static final int MOST_STEPS = 256;
    private static final int STEPS_PER_CHECK = 8;

    private SpectralNorm() {}

    static double of(Workspace workspace, Matrix matrix) {
        double scale = Rows.largestNorm(workspace, matrix);
        if (scale == 0) {
            return 0;
        }
        int length = matrix.columns();
        int most = Math.min(MOST_STEPS, length);
        double[] diagonal = new double[most];
        double[] beside = new double[most];
        try (Workspace scope = workspace.scope()) {
            Matrix basis = scope.zeros(most, length);
            Matrix image = scope.zeros(1, matrix.rows());
            Matrix next = scope.upload(Sampling.uniform(1, length, new Random(0)));
            Matrix overlaps = scope.zeros(1, most);
            double estimate = 0;
            for (int steps = 1; ; steps++) {
                Rows.divideBy(scope, Reduction.NORM, next, basis.row(steps - 1));
                scope.gemm(Product.A_BT, 1 / scale, basis.row(steps - 1), matrix, 0, image);
                diagonal[steps - 1] = Math.pow(Rows.norms(scope, image)[0], 2);
                scope.fill(0, next);
                scope.sparse().addProduct(image, matrix, next);
                scope.addScaled(1 / scale, next, 0, next);
                for (int pass = 0; pass < 2; pass++) { // The second pass removes the rounding of the first.
                    scope.gemm(Product.A_BT, 1, next, basis.rows(0, steps), 0, overlaps.columns(0, steps));
                    scope.gemm(Product.A_B, -1, overlaps.columns(0, steps), basis.rows(0, steps), 1, next);
                }
                beside[steps - 1] = Rows.norms(scope, next)[0];
                boolean exhausted = steps == most
                        || beside[steps - 1] <= 16 * scope.dtype().epsilon() * Math.max(estimate, diagonal[0]);
                if (exhausted || steps % STEPS_PER_CHECK == 0) {
                    double previous = estimate;
                    estimate = largestEigenvalue(diagonal, beside, steps);
                    if (exhausted || estimate - previous <= 2 * scope.dtype().epsilon() * estimate) {
                        return scale * Math.sqrt(estimate);
                    }
                }
            }
        }
    }

    /** Of a tridiagonal matrix T, by bisection: x is above every eigenvalue when x I − T has only positive pivots. */
    private static double largestEigenvalue(double[] diagonal, double[] beside, int size) {
        double low = 0;
        double high = Arrays.stream(diagonal).max().orElseThrow()
                + 2 * Arrays.stream(beside).max().orElseThrow();
        for (int round = 0; round < 60; round++) {
            double x = (low + high) / 2;
            double pivot = x - diagonal[0];
            for (int i = 1; i < size && pivot > 0; i++) {
                pivot = x - diagonal[i] - beside[i - 1] * beside[i - 1] / pivot;
            }
            if (pivot > 0) {
                high = x;
            } else {
                low = x;
            }
        }
        return high;
    }
}
