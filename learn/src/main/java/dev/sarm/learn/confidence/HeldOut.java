package dev.sarm.learn.confidence;

import dev.sarm.learn.data.Labels;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The scores that a head gave to training samples before it had learned from them.
 *
 * @param classes the true class of each row
 * @param weights of each row, on any scale
 */
public record HeldOut(Tensor scores, Tensor classes, Tensor weights) {
    private static final int MOST_SAMPLES = 2048;

    /** At most one in so many of a class is held out. */
    private static final int ONE_IN = 5;

    /** The scores of the samples at some positions. */
    public static HeldOut of(Tensor scores, Labels labels, int[] positions) {
        return new HeldOut(
                scores,
                Tensor.of(Arrays.stream(positions).mapToDouble(labels::classOf).toArray(), positions.length),
                Tensor.of(Arrays.stream(positions).mapToDouble(labels::weightOf).toArray(), positions.length));
    }

    /** From every sample's scores in a fit without it. Those of a sample that is alone in its class say nothing. */
    public static Optional<HeldOut> ofEach(Tensor scores, Labels labels) {
        int[] sizes = labels.classSizes();
        int[] kept = IntStream.range(0, labels.count())
                .filter(sample -> sizes[labels.classOf(sample)] > 1)
                .toArray();
        return kept.length == 0
                ? Optional.empty()
                : Optional.of(of(
                        Tensor.table(kept.length, sizes.length, (row, label) -> scores.get(kept[row], label)),
                        labels,
                        kept));
    }

    /**
     * The positions to hold out among labels that lie in a random order: a fifth of each class, spread evenly, and less of
     * the large classes where that would be more than is needed. No class loses its only sample.
     */
    public static int[] choose(Labels shuffled) {
        int[] sizes = shuffled.classSizes();
        int[] quotas = new int[sizes.length];
        for (int turn = 0, total = 0; total < MOST_SAMPLES && turn < MOST_SAMPLES; turn++) {
            for (int label = 0; label < sizes.length && total < MOST_SAMPLES; label++) {
                if (sizes[label] > 1 && turn < Math.max(1, sizes[label] / ONE_IN)) {
                    quotas[label]++;
                    total++;
                }
            }
        }
        long[] credit = new long[sizes.length];
        IntStream.Builder chosen = IntStream.builder();
        for (int sample = 0; sample < shuffled.count(); sample++) {
            int label = shuffled.classOf(sample);
            credit[label] += quotas[label];
            if (credit[label] >= sizes[label]) {
                credit[label] -= sizes[label];
                chosen.add(sample);
            }
        }
        return chosen.build().toArray();
    }

    /** The same samples with other scores. */
    HeldOut with(Tensor others) {
        return new HeldOut(others, classes, weights);
    }

    int count() {
        return classes.shape().size();
    }

    int classOf(int row) {
        return (int) classes.get(row);
    }

    double[] row(int row) {
        return scores.rows(row, 1).toDoubleArray();
    }

    /** As a part of the samples answers with them. */
    public Map<String, Tensor> arrays() {
        return Map.of("held_scores", scores, "held_classes", classes, "held_weights", weights);
    }

    /** From an answer that may hold its {@link #arrays}. */
    public static Optional<HeldOut> in(Weights answer, int classes) {
        if (!answer.has("held_scores")) {
            return Optional.empty();
        }
        int count = answer.rows("held_scores");
        return Optional.of(new HeldOut(
                answer.get("held_scores", count, classes),
                answer.get("held_classes", count),
                answer.get("held_weights", count)));
    }
}
