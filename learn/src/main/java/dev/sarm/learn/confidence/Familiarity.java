package dev.sarm.learn.confidence;

import dev.sarm.learn.data.Samples;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * How much a sample is like those of the known classes, from 0 to 1: a p-value, so that at most about a share p of new
 * samples of those classes fall below p. It joins two tests by Bonferroni's rule, one on the sample's best score and one
 * on its place in the {@link InputRange}.
 */
public final class Familiarity {
    public static final String PREFIX = "familiarity/";

    /** The share of the false alarms that the test on the input may raise. */
    private static final double INPUT_SHARE = 0.2;

    /**
     * The best score is judged less this share of what that class usually gets. With none, the samples of a hard class
     * seem strange; with all, the scores of strangers taken for it seem usual.
     */
    private static final double ALLOWANCE = 0.6;

    /**
     * The held-out scores are those of a slightly different head. Where classes are so easy that the evidence varies by
     * less than this share of the true class's lead, that difference would count, so the evidence is given some slack.
     */
    private static final double LEAST_DEVIATION = 0.05;

    private final double[] usualScores;
    private final Tail evidence;
    private final Optional<InputRange> range;

    private Familiarity(double[] usualScores, Tail evidence, Optional<InputRange> range) {
        this.usualScores = usualScores;
        this.evidence = evidence;
        this.range = range;
    }

    public static Familiarity fit(HeldOut head, Calibration calibration, Samples train, Shape input, Random random) {
        HeldOut model = head.with(calibration.shifted(head.scores()));
        int classes = model.scores().shape().extent(1);
        double[] sums = new double[classes];
        int[] counts = new int[classes];
        double lead = 0;
        for (int row = 0; row < model.count(); row++) {
            double[] scores = model.row(row);
            int truth = model.classOf(row);
            sums[truth] += scores[truth];
            counts[truth]++;
            lead += (classes * scores[truth] - Arrays.stream(scores).sum()) / (classes - 1) / model.count();
        }
        // The mean over all classes counts as one more sample of each, for those with few or none.
        double overall = Arrays.stream(sums).sum() / model.count();
        double[] usual = IntStream.range(0, classes)
                .mapToDouble(label -> (sums[label] + overall) / (counts[label] + 1))
                .toArray();
        double[] seen = IntStream.range(0, model.count())
                .mapToDouble(row -> evidence(model.row(row), usual))
                .toArray();
        double mean = Arrays.stream(seen).sum() / seen.length;
        double deviation = Math.sqrt(Arrays.stream(seen)
                        .map(value -> (value - mean) * (value - mean))
                        .sum()
                / seen.length);
        double slack = Math.max(0, LEAST_DEVIATION * lead - deviation);
        return new Familiarity(
                usual,
                new Tail(Arrays.stream(seen).map(value -> value - slack).toArray()),
                InputRange.suits(input) ? Optional.of(InputRange.fit(train, input, random)) : Optional.empty());
    }

    /** None for a model that was stored without it. */
    public static Optional<Familiarity> read(Map<String, Tensor> arrays, Shape input, int classes) {
        Weights stored = new Weights(PREFIX, arrays);
        return stored.has("evidence")
                ? Optional.of(new Familiarity(
                        stored.get("usual_scores", classes).toDoubleArray(),
                        Tail.read(stored, "evidence"),
                        InputRange.read(stored, input)))
                : Optional.empty();
    }

    /** Under their names within {@link #PREFIX}. */
    public Map<String, Tensor> arrays() {
        Map<String, Tensor> arrays = new HashMap<>(range.map(InputRange::arrays).orElse(Map.of()));
        arrays.put("usual_scores", Tensor.of(usualScores, usualScores.length));
        arrays.put("evidence", evidence.toTensor());
        return arrays;
    }

    private static double evidence(double[] scores, double[] usual) {
        int best = Calibration.best(scores);
        return scores[best] - ALLOWANCE * usual[best];
    }

    /** Of the sample at a position, which the model gave these scores. */
    public double of(Samples samples, int position, double[] scores) {
        double byScores = evidence.shareUpTo(evidence(scores, usualScores));
        return range.map(input -> Math.min(
                        1, Math.min(byScores / (1 - INPUT_SHARE), input.typicality(samples, position) / INPUT_SHARE)))
                .orElse(byScores);
    }
}
