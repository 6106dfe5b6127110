package dev.sarm.learn.support;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;

/** Operations on the rows of a matrix that several algorithms need. */
public final class Rows {
    private Rows() {}

    /** Divides each row by a measure of its size, perhaps in place. A row of zeros stays so. */
    public static void divideBy(Workspace workspace, Reduction size, Matrix in, Matrix out) {
        try (Workspace scope = workspace.scope()) {
            Matrix factors = scope.zeros(in.rows(), 1);
            scope.reduceRows(size, in, factors);
            scope.map(Unary.RECIPROCAL_OR_ZERO, factors, factors);
            scope.zip(Binary.MULTIPLY, in, factors, out);
        }
    }

    /** The Euclidean norm of each row. */
    public static double[] norms(Workspace workspace, Matrix in) {
        return reduce(workspace, Reduction.NORM, in);
    }

    public static double largestNorm(Workspace workspace, Matrix in) {
        return Arrays.stream(norms(workspace, in)).max().orElseThrow();
    }

    /** The share of the values that are not zero. */
    public static double density(Workspace workspace, Matrix in) {
        return Arrays.stream(reduce(workspace, Reduction.NON_ZEROS, in))
                        .average()
                        .orElseThrow()
                / in.columns();
    }

    private static double[] reduce(Workspace workspace, Reduction function, Matrix in) {
        try (Workspace scope = workspace.scope()) {
            Matrix column = scope.zeros(in.rows(), 1);
            scope.reduceRows(function, in, column);
            return scope.download(column).toDoubleArray();
        }
    }

    /** Multiplies each row by its own factor, in place. */
    public static void scale(Workspace workspace, Matrix rows, double[] factors) {
        try (Workspace scope = workspace.scope()) {
            scope.zip(Binary.MULTIPLY, rows, scope.upload(Tensor.of(factors, factors.length, 1)), rows);
        }
    }

    /** Subtracts the mean row from every row in place, and returns it as a new matrix. */
    public static Matrix center(Workspace workspace, Matrix rows) {
        Matrix mean = workspace.zeros(1, rows.columns());
        workspace.reduceColumns(Reduction.SUM, rows, mean);
        workspace.addScaled(1.0 / rows.rows(), mean, 0, mean);
        workspace.zip(Binary.SUBTRACT, rows, mean, rows);
        return mean;
    }

    /** A new matrix of the given rows. */
    public static Matrix select(Workspace workspace, Matrix source, int[] rows) {
        Matrix selected = workspace.zeros(rows.length, source.columns());
        workspace.gather(source, rows, selected);
        return selected;
    }
}
