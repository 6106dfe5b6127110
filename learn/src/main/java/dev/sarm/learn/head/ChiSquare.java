package dev.sarm.learn.head;

import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;

/**
 * Chi-square distances to a gallery, as Σ a + Σ b − 4 Σ a b / (a + b). Only features that both sides have count in the
 * last sum, so the gallery is kept by feature, without its zeros.
 */
final class ChiSquare {
    private final int[] starts;
    private final int[] owners;
    private final double[] values;
    private final double[] totals;

    ChiSquare(Tensor gallery) {
        SparseMatrix byFeature = SparseMatrix.of(gallery).transposed();
        starts = new int[byFeature.rows() + 1];
        owners = new int[byFeature.nonZeros()];
        byFeature.starts().get(starts);
        byFeature.indices().get(owners);
        values = byFeature.values().toDoubleArray();
        totals = new double[byFeature.columns()];
        for (int at = 0; at < values.length; at++) {
            requireCount(values[at]);
            totals[owners[at]] += values[at];
        }
    }

    private static void requireCount(double value) {
        if (value < 0) {
            throw new InvalidInputException(
                    "the chi-square distance needs features of 0 or more, but one is " + value + "; use the cosine");
        }
    }

    /** Minus the distance from each sample to each row of the gallery. */
    Tensor negated(Tensor samples) {
        int count = samples.shape().extent(0);
        double[] result = new double[count * totals.length];
        for (int sample = 0; sample < count; sample++) {
            double[] features = samples.rows(sample, 1).toDoubleArray();
            double[] shared = new double[totals.length];
            double total = 0;
            for (int feature = 0; feature < features.length; feature++) {
                double a = features[feature];
                if (a != 0) {
                    requireCount(a);
                    total += a;
                    for (int at = starts[feature]; at < starts[feature + 1]; at++) {
                        shared[owners[at]] += a * (values[at] / (a + values[at]));
                    }
                }
            }
            for (int row = 0; row < totals.length; row++) {
                result[sample * totals.length + row] = 4 * shared[row] - total - totals[row];
            }
        }
        return Tensor.of(result, count, totals.length);
    }
}
