package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Subspace;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import java.util.Arrays;
import java.util.Random;

/**
 * An approximate inverse of C + λI, where C is the second moment of the features. The leading directions of C, which
 * are thousands of times stronger than the rest, come from subspace iteration on a sketch. All other directions get the
 * weakest of their eigenvalues.
 */
final class Preconditioner {
    private static final int RANK = 192;
    private static final int ROUNDS = 2;

    /** Eigenvalues below this share of the largest are lost to rounding in float32. */
    private static final double RESOLUTION = 1e-5;

    private final Workspace workspace;
    private final Matrix basis;
    private final Matrix damping;
    private final Matrix coordinates;
    private final double rest;
    private final double trace;

    /** @param rows the rows of the matrices that it will be applied to */
    Preconditioner(Workspace workspace, Centering centering, double lambda, int rows, Random random) {
        this.workspace = workspace;
        Matrix sketch = centering.sketch();
        int rank = Math.min(RANK, Math.min(sketch.rows(), sketch.columns()));
        basis = workspace.zeros(rank, sketch.columns());
        double[] values = Subspace.find(workspace, sketch, ROUNDS, random, basis);
        double[] strengths =
                Arrays.stream(values).map(value -> value / sketch.rows()).toArray();
        rest = Math.max(strengths[rank - 1], RESOLUTION * strengths[0]) + lambda;
        damping = workspace.row(Arrays.stream(strengths)
                .map(value -> Math.min(1, rest / (value + lambda)) - 1)
                .toArray());
        coordinates = workspace.zeros(rows, rank);
        double total = 2 * centering.spread() * centering.spread(); // The constant column doubles the variance.
        trace = rank + Math.max(0, total - Arrays.stream(strengths).sum()) / rest;
    }

    /** Multiplies each row by the approximate inverse, in place. */
    void apply(Matrix rows) {
        workspace.gemm(Product.A_BT, 1, rows, basis, 0, coordinates);
        workspace.zip(Binary.MULTIPLY, coordinates, damping, coordinates);
        workspace.gemm(Product.A_B, 1 / rest, coordinates, basis, 1 / rest, rows);
    }

    /** The trace of C times the approximate inverse, which measures the noise in one sample's gradient. */
    double trace() {
        return trace;
    }
}
