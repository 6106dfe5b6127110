package dev.sarm.learn.head;

import dev.sarm.learn.support.Sampling;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.tensor.SparseMatrix;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntPredicate;

/**
 * Minimises ½ (‖w‖² + b² / v) + (C / v) Σ c max(0, 1 − t (x·w + b))² over sparse rows of weight c, by coordinate descent on the dual. v is
 * the rows' mean squared norm, so C does not depend on their units. A step costs one row's non-zero values.
 */
final class DualDescent {
    /** The largest violation of optimality, in units of the margin, at which the descent ends. */
    private static final double TOLERANCE = 0.01;

    private static final int MOST_PASSES = 1000;

    private final SparseMatrix rows;
    private final int[] columns;
    private final double[] values;
    private final double[] squaredNorms;
    private final double meanSquare;
    private final double[] ridges;

    DualDescent(SparseMatrix rows, double[] sampleWeights, double cost) {
        this.rows = rows;
        columns = new int[rows.nonZeros()];
        rows.indices().get(columns);
        values = rows.values().toDoubleArray();
        squaredNorms = new double[rows.rows()];
        double sum = 0;
        for (int row = 0; row < rows.rows(); row++) {
            squaredNorms[row] = squaredNorm(row);
            sum += squaredNorms[row];
        }
        meanSquare = sum > 0 ? sum / rows.rows() : 1;
        ridges = Arrays.stream(sampleWeights)
                .map(weight -> meanSquare / (2 * cost * weight))
                .toArray();
    }

    /** w, and then b, for the samples that are in a class against the rest. */
    double[] solve(IntPredicate inClass, Random random) {
        int bias = rows.columns();
        double[] weights = new double[bias + 1];
        double[] duals = new double[rows.rows()];
        double worst = Double.POSITIVE_INFINITY;
        for (int pass = 0; pass < MOST_PASSES && worst > TOLERANCE; pass++) {
            ThreadBudget.cancelIfInterrupted();
            worst = 0;
            for (int row : Sampling.distinct(duals.length, duals.length, random)) {
                double target = inClass.test(row) ? 1 : -1;
                double slope = target * (dot(row, weights) + weights[bias]) - 1 + ridges[row] * duals[row];
                if (slope < 0 || duals[row] > 0) {
                    worst = Math.max(worst, Math.abs(slope));
                    double step = Math.max(-duals[row], -slope / (squaredNorms[row] + meanSquare + ridges[row]));
                    duals[row] += step;
                    add(target * step, row, weights);
                    weights[bias] += target * step * meanSquare;
                }
            }
        }
        return weights;
    }

    private double squaredNorm(int row) {
        double sum = 0;
        for (int at = rows.start(row), end = rows.start(row + 1); at < end; at++) {
            sum += values[at] * values[at];
        }
        return sum;
    }

    private double dot(int row, double[] weights) {
        double sum = 0;
        for (int at = rows.start(row), end = rows.start(row + 1); at < end; at++) {
            sum += values[at] * weights[columns[at]];
        }
        return sum;
    }

    private void add(double factor, int row, double[] weights) {
        for (int at = rows.start(row), end = rows.start(row + 1); at < end; at++) {
            weights[columns[at]] += factor * values[at];
        }
    }
}
