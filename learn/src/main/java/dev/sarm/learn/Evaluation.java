package dev.sarm.learn;

import dev.sarm.learn.confidence.Calibration;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How a model did on labelled samples. Classes are counted in the order of {@link #classes}. */
public final class Evaluation {
    private static final int CONFIDENCE_BINS = 15;

    private final List<String> classes;
    private final int[] truth;
    private final int[] predicted;

    /** For each sample, how many classes came before the true one. */
    private final int[] ranks;

    /** For each sample, how far the predicted class's score lies above the true one's. */
    private final double[] gaps;

    private final Optional<Calibration> calibration;

    /** For each range of the predicted class's probability, the sum of those probabilities less the correct answers. */
    private final double[] overconfidence = new double[CONFIDENCE_BINS];

    private int filled;

    /** A sample of one class that was taken for another. */
    public record Mistake(int sample, String truth, String predicted) {}

    /**
     * The counts of one class.
     *
     * @param samples those that belong to it
     * @param predicted those that were taken for it
     * @param correct those that are both
     */
    public record ClassResult(String name, int samples, int predicted, int correct) {
        /** The share of its samples that were recognised, or NaN if it has none. */
        public double recall() {
            return (double) correct / samples;
        }

        /** The share of the samples taken for it that belong to it, or NaN if none was. */
        public double precision() {
            return (double) correct / predicted;
        }

        ClassResult plus(ClassResult other) {
            return new ClassResult(name, samples + other.samples, predicted + other.predicted, correct + other.correct);
        }
    }

    Evaluation(
            List<String> classes, int[] truth, Optional<Calibration> calibration, Consumer<Consumer<Tensor>> scores) {
        this.calibration = calibration;
        this.classes = classes;
        this.truth = truth;
        predicted = new int[truth.length];
        ranks = new int[truth.length];
        gaps = new double[truth.length];
        scores.accept(batch -> IntStream.range(0, batch.shape().extent(0))
                .forEach(row -> add(batch.rows(row, 1).toDoubleArray())));
    }

    private void add(double[] scores) {
        int right = truth[filled];
        for (int label = 0; label < scores.length; label++) {
            ranks[filled] +=
                    (scores[label] > scores[right] || (scores[label] == scores[right] && label < right)) ? 1 : 0;
        }
        predicted[filled] = Calibration.best(scores);
        gaps[filled] = scores[predicted[filled]] - scores[right];
        if (calibration.isPresent()) {
            double confidence = calibration.get().probabilities(scores)[predicted[filled]];
            overconfidence[Math.min(CONFIDENCE_BINS - 1, (int) (confidence * CONFIDENCE_BINS))] +=
                    confidence - (isCorrect(filled) ? 1 : 0);
        }
        filled++;
    }

    public List<String> classes() {
        return classes;
    }

    public int samples() {
        return truth.length;
    }

    public int correct() {
        return (int) Arrays.stream(ranks).filter(rank -> rank == 0).count();
    }

    boolean isCorrect(int sample) {
        return ranks[sample] == 0;
    }

    /**
     * The expected calibration error, for a model that gives probabilities. The samples are sorted into 15 equal ranges by
     * the probability of their predicted class; this is the mean gap between that probability and the range's accuracy.
     */
    public OptionalDouble calibrationError() {
        return calibration.isEmpty()
                ? OptionalDouble.empty()
                : OptionalDouble.of(Arrays.stream(overconfidence).map(Math::abs).sum() / samples());
    }

    /** From 0 to 1. */
    public double accuracy() {
        return topAccuracy(1);
    }

    /** The share of the samples whose class is among the k best scores. */
    public double topAccuracy(int k) {
        return (double) Arrays.stream(ranks).filter(rank -> rank < k).count() / samples();
    }

    /** The mean of the {@link #classAccuracies}, in which a rare class counts as much as a common one. */
    public double balancedAccuracy() {
        return meanRecall(byClass());
    }

    static double meanRecall(Collection<ClassResult> results) {
        return results.stream()
                .filter(result -> result.samples > 0)
                .mapToDouble(ClassResult::recall)
                .average()
                .orElse(0);
    }

    /** The accuracy on each class that has samples. */
    public Map<String, Double> classAccuracies() {
        Map<String, Double> accuracies = new LinkedHashMap<>();
        byClass().stream()
                .filter(result -> result.samples > 0)
                .forEach(result -> accuracies.put(result.name, result.recall()));
        return accuracies;
    }

    /** The counts of every class, in order. */
    public List<ClassResult> byClass() {
        int[] members = new int[classes.size()];
        int[] taken = new int[classes.size()];
        int[] right = new int[classes.size()];
        for (int sample = 0; sample < samples(); sample++) {
            members[truth[sample]]++;
            taken[predicted[sample]]++;
            right[truth[sample]] += isCorrect(sample) ? 1 : 0;
        }
        return IntStream.range(0, classes.size())
                .mapToObj(label -> new ClassResult(classes.get(label), members[label], taken[label], right[label]))
                .toList();
    }

    /** How many samples of the class of each row were taken for the class of each column. */
    public SparseMatrix confusion() {
        long size = classes.size();
        Map<Long, Long> counts = IntStream.range(0, samples())
                .mapToObj(sample -> truth[sample] * size + predicted[sample])
                .collect(Collectors.groupingBy(cell -> cell, TreeMap::new, Collectors.counting()));
        int[] starts = new int[classes.size() + 1];
        counts.keySet().forEach(cell -> starts[(int) (cell / size) + 1]++);
        for (int row = 1; row < starts.length; row++) {
            starts[row] += starts[row - 1];
        }
        return SparseMatrix.of(
                classes.size(),
                starts,
                counts.keySet().stream().mapToInt(cell -> (int) (cell % size)).toArray(),
                Tensor.of(
                        counts.values().stream().mapToDouble(Long::doubleValue).toArray(), counts.size()));
    }

    /** At most so many mistakes, those that the model was surest of first. */
    public List<Mistake> worstMistakes(int most) {
        return IntStream.range(0, samples())
                .filter(sample -> ranks[sample] > 0)
                .boxed()
                .sorted(Comparator.comparingDouble(sample -> -gaps[sample]))
                .limit(most)
                .map(sample -> new Mistake(sample, classes.get(truth[sample]), classes.get(predicted[sample])))
                .toList();
    }

    @Override
    public String toString() {
        return correct() + " of " + samples() + " correct";
    }
}
