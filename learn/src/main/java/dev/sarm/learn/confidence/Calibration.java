package dev.sarm.learn.confidence;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Labels;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;

/**
 * Probabilities softmax((s + offsets) / temperature) for a head's scores s. The offsets count as part of the model's
 * scores, so the likeliest class is always the predicted one.
 */
public final class Calibration {
    public static final String PREFIX = "calibration/";

    private final double temperature;
    private final double[] offsets;

    private Calibration(double temperature, double[] offsets) {
        this.temperature = temperature;
        this.offsets = offsets;
    }

    /**
     * The offsets are in proportion to the logarithm of each class's mean weight, and so zero without weights. They make
     * up for a head that fits its few samples of a rare class perfectly whatever their weight.
     *
     * @param labels of the training samples
     */
    public static Calibration fit(HeldOut heldOut, Labels labels) {
        double[] totals = labels.classTotals();
        int[] sizes = labels.classSizes();
        double[] logWeights = new double[sizes.length];
        if (labels.areUneven()) {
            Arrays.setAll(logWeights, label -> Math.log(totals[label] / sizes[label]));
        }
        SoftmaxFit.Slopes slopes = new SoftmaxFit(heldOut, totals, logWeights).solve();
        return new Calibration(
                1 / slopes.ofScores(),
                Arrays.stream(logWeights)
                        .map(log -> log * slopes.ofPriors() / slopes.ofScores())
                        .toArray());
    }

    /** None for a model that was stored without one. */
    public static Optional<Calibration> read(Map<String, Tensor> arrays, int classes) {
        Weights stored = new Weights(PREFIX, arrays);
        if (!stored.has("temperature")) {
            return Optional.empty();
        }
        double temperature = stored.number("temperature");
        require(temperature > 0, "the array %stemperature must be above 0, not %s", PREFIX, temperature);
        return Optional.of(
                new Calibration(temperature, stored.get("offsets", classes).toDoubleArray()));
    }

    /** Under their names within {@link #PREFIX}. */
    public Map<String, Tensor> arrays() {
        return Map.of("temperature", Weights.of(temperature), "offsets", Tensor.of(offsets, offsets.length));
    }

    /** The model's scores, from rows of its head's. */
    public Tensor shifted(Tensor scores) {
        return Arrays.stream(offsets).allMatch(offset -> offset == 0)
                ? scores
                : Tensor.table(
                                scores.shape().extent(0),
                                offsets.length,
                                (row, label) -> scores.get(row, label) + offsets[label])
                        .as(scores.dtype());
    }

    /** From one sample's {@link #shifted} scores. */
    public double[] probabilities(double[] scores) {
        double[] values = scores.clone();
        softmax(values, temperature);
        return values;
    }

    /** Replaces values v by softmax(v / temperature), and returns log Σ exp(v / temperature). */
    static double softmax(double[] values, double temperature) {
        double largest = values[best(values)];
        double sum = 0;
        for (int at = 0; at < values.length; at++) {
            values[at] = StrictMath.exp((values[at] - largest) / temperature);
            sum += values[at];
        }
        for (int at = 0; at < values.length; at++) {
            values[at] /= sum;
        }
        return largest / temperature + StrictMath.log(sum);
    }

    /** The first of the largest scores. */
    public static int best(double[] scores) {
        int best = 0;
        for (int label = 1; label < scores.length; label++) {
            best = scores[label] > scores[best] ? label : best;
        }
        return best;
    }
}
