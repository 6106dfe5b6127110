package dev.sarm.learn.support;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Optional;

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

    /**
     * x / √(|x| + offset) in place, with scratch of the same shape.
     *
     * @param offset a single value, which bounds the slope at zero
     */
    public static void takeSignedRoot(Workspace workspace, Matrix values, Optional<Matrix> offset, Matrix scratch) {
        workspace.addScaled(-1, values, 0, scratch);
        workspace.zip(Binary.MAX, scratch, values, scratch);
        offset.ifPresent(value -> workspace.zip(Binary.ADD, scratch, value, scratch));
        workspace.map(Unary.SQRT, scratch, scratch);
        workspace.map(Unary.RECIPROCAL_OR_ZERO, scratch, scratch);
        workspace.zip(Binary.MULTIPLY, values, scratch, values);
    }

    /** The Euclidean norm of each row. */
    public static double[] norms(Workspace workspace, Matrix in) {
        return workspace.reduceRows(Reduction.NORM, in);
    }

    public static double largestNorm(Workspace workspace, Matrix in) {
        return Arrays.stream(norms(workspace, in)).max().orElseThrow();
    }

    /** The share of the values that are not zero. */
    public static double density(Workspace workspace, Matrix in) {
        return Arrays.stream(workspace.reduceRows(Reduction.NON_ZEROS, in))
                        .average()
                        .orElseThrow()
                / in.columns();
    }

    /** Multiplies each row by its own factor, in place. */
    public static void scale(Workspace workspace, Matrix rows, double[] factors) {
        try (Workspace scope = workspace.scope()) {
            scope.zip(Binary.MULTIPLY, rows, scope.upload(Tensor.of(factors, factors.length, 1)), rows);
        }
    }

    /** A new matrix with the mean row. */
    public static Matrix mean(Workspace workspace, Matrix rows) {
        Matrix mean = workspace.zeros(1, rows.columns());
        workspace.reduceColumns(Reduction.SUM, rows, mean);
        workspace.addScaled(1.0 / rows.rows(), mean, 0, mean);
        return mean;
    }

    /** Subtracts the mean row from every row in place, and returns it as a new matrix. */
    public static Matrix center(Workspace workspace, Matrix rows) {
        Matrix mean = mean(workspace, rows);
        workspace.zip(Binary.SUBTRACT, rows, mean, rows);
        return mean;
    }

    /** Subtracts from each row its own mean, in place. */
    public static void centerEach(Workspace workspace, Matrix rows) {
        try (Workspace scope = workspace.scope()) {
            Matrix means = scope.zeros(rows.rows(), 1);
            scope.reduceRows(Reduction.SUM, rows, means);
            scope.addScaled(1.0 / rows.columns(), means, 0, means);
            scope.zip(Binary.SUBTRACT, rows, means, rows);
        }
    }

    /** The root of the mean squared norm of the rows. */
    public static double typicalNorm(Workspace workspace, Matrix in) {
        return Math.sqrt(Arrays.stream(norms(workspace, in))
                .map(norm -> norm * norm)
                .average()
                .orElseThrow());
    }

    /** Adds factor times the sum of the rows to a single row. */
    public static void addSum(Workspace workspace, double factor, Matrix rows, Matrix out) {
        try (Workspace scope = workspace.scope()) {
            Matrix ones = scope.zeros(1, rows.rows());
            scope.fill(1, ones);
            scope.gemm(Product.A_B, factor, ones, rows, 1, out);
        }
    }

    /** A new matrix with a column for each row of a tensor. */
    public static Matrix transposed(Workspace workspace, Tensor rows) {
        Matrix columns =
                workspace.zeros(rows.shape().rowShape().size(), rows.shape().extent(0));
        try (Workspace scope = workspace.scope()) {
            scope.transpose(scope.upload(rows), columns);
        }
        return columns;
    }
}
