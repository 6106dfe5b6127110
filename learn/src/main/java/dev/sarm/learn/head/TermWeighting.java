package dev.sarm.learn.head;

import dev.sarm.learn.formula.Term;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.nio.IntBuffer;
import java.util.Arrays;

/** How the values of sparse rows are weighted. Zeros stay zeros. */
enum TermWeighting {
    /** The values as they are. */
    NONE,
    /** The signed square root of each value, and then unit norm for each row, so that long texts count like short ones. */
    ROOT,
    /** As {@link #ROOT}, with each feature weighted by 1 + log((1 + samples) / (1 + samples that have it)). */
    TF_IDF;

    /** The weight of each feature, from the training rows. One that none of them has weighs nothing. */
    double[] fit(SparseMatrix rows) {
        double[] weights = new double[rows.columns()];
        IntBuffer columns = rows.indices();
        for (int at = 0; at < columns.limit(); at++) {
            weights[columns.get(at)]++;
        }
        Arrays.setAll(
                weights,
                feature -> weights[feature] == 0
                        ? 0
                        : this == TF_IDF ? 1 + Math.log((1.0 + rows.rows()) / (1 + weights[feature])) : 1);
        return weights;
    }

    SparseMatrix apply(SparseMatrix rows, double[] weights) {
        if (this == NONE) {
            return rows;
        }
        double[] values = rows.values().toDoubleArray();
        for (int row = 0; row < rows.rows(); row++) {
            weigh(values, rows.start(row), rows.indices(row), weights);
        }
        return rows.withValues(Tensor.of(values, values.length));
    }

    /** {@link #apply} on dense rows. */
    Term formula(Term rows, double[] weights) {
        return this == NONE
                ? rows
                : rows.signedRoot()
                        .times(Term.of(Tensor.of(weights, weights.length)))
                        .unit(1);
    }

    private static void weigh(double[] values, int start, int[] columns, double[] weights) {
        double squares = 0;
        for (int i = 0; i < columns.length; i++) {
            double value =
                    Math.copySign(Math.sqrt(Math.abs(values[start + i])), values[start + i]) * weights[columns[i]];
            values[start + i] = value;
            squares += value * value;
        }
        double factor = squares > 0 ? 1 / Math.sqrt(squares) : 0;
        for (int i = 0; i < columns.length; i++) {
            values[start + i] *= factor;
        }
    }
}
