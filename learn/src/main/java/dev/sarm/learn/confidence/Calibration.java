package dev.sarm.learn.confidence;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Labels;
import dev.sarm.learn.formula.Term;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;

/**
 * Turns scores into probabilities in proportion to exp(−(gap / temperature)^exponent), where a class's gap is how far its
 * score lies below the best. With an exponent of 1 that is a softmax. A model's scores are its head's plus an offset for
 * each class, so the likeliest class is always the predicted one.
 */
public final class Calibration {
    public static final String PREFIX = "calibration/";

    /** Least squares on two classes needs a larger one, and distances to neighbours a smaller. */
    private static final double[][] EXPONENTS = {{1.4, 2}, {0.7, 0.5}};

    /** The deviance that a step away from an exponent of 1 must save, so that chance seldom decides. */
    private static final double LEAST_GAIN = 4;

    private final double temperature;
    private final double exponent;
    private final double[] offsets;

    private Calibration(double temperature, double exponent, double[] offsets) {
        this.temperature = temperature;
        this.exponent = exponent;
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
        SoftmaxFit.Slopes plain = new SoftmaxFit(heldOut, totals, logWeights).solve();
        double[] offsets = Arrays.stream(logWeights)
                .map(log -> log * plain.ofPriors() / plain.ofScores())
                .toArray();
        Calibration best = new Calibration(1 / plain.ofScores(), 1, offsets);
        HeldOut shifted = heldOut.with(best.shifted(heldOut.scores()));
        double deviance = plain.deviance();
        for (int side = 0; side < EXPONENTS.length && best.exponent == 1; side++) {
            for (double exponent : EXPONENTS[side]) {
                Tensor logits = new Calibration(1, exponent, offsets).logits(shifted);
                SoftmaxFit.Slopes bent =
                        new SoftmaxFit(heldOut.with(logits), totals, new double[offsets.length]).solve();
                if (!(bent.deviance() < deviance - LEAST_GAIN)) {
                    break;
                }
                best = new Calibration(StrictMath.pow(bent.ofScores(), -1 / exponent), exponent, offsets);
                deviance = bent.deviance();
            }
        }
        return best;
    }

    /** None for a model that was stored without one. */
    public static Optional<Calibration> read(Map<String, Tensor> arrays, int classes) {
        Weights stored = new Weights(PREFIX, arrays);
        if (!stored.has("temperature")) {
            return Optional.empty();
        }
        double temperature = stored.number("temperature");
        double exponent = stored.number("exponent");
        require(temperature > 0 && exponent > 0, "the calibration's temperature and exponent must be above 0");
        return Optional.of(new Calibration(
                temperature, exponent, stored.get("offsets", classes).toDoubleArray()));
    }

    /** Under their names within {@link #PREFIX}. */
    public Map<String, Tensor> arrays() {
        return Map.of(
                "temperature",
                Weights.of(temperature),
                "exponent",
                Weights.of(exponent),
                "offsets",
                Tensor.of(offsets, offsets.length));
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

    public Term shifted(Term scores) {
        return scores.plus(Term.of(Tensor.of(offsets, offsets.length)));
    }

    public Term probabilities(Term scores) {
        Term gaps = scores.reduce("ReduceMax", 1).minus(scores).times(1 / temperature);
        return gaps.apply("Pow", Term.of(exponent)).apply("Neg").apply("Softmax");
    }

    /** From one sample's {@link #shifted} scores. */
    public double[] probabilities(double[] scores) {
        double[] values = logits(scores);
        softmax(values);
        return values;
    }

    private double[] logits(double[] scores) {
        double best = scores[best(scores)];
        double[] logits = new double[scores.length];
        Arrays.setAll(logits, label -> -StrictMath.pow((best - scores[label]) / temperature, exponent));
        return logits;
    }

    private Tensor logits(HeldOut rows) {
        double[][] logits = new double[rows.count()][];
        Arrays.setAll(logits, row -> logits(rows.row(row)));
        return Tensor.table(logits.length, offsets.length, (row, label) -> logits[row][label]);
    }

    /** Replaces values v by softmax(v), and returns log Σ exp v. */
    static double softmax(double[] values) {
        double largest = values[best(values)];
        double sum = 0;
        for (int at = 0; at < values.length; at++) {
            values[at] = StrictMath.exp(values[at] - largest);
            sum += values[at];
        }
        for (int at = 0; at < values.length; at++) {
            values[at] /= sum;
        }
        return largest + StrictMath.log(sum);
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
