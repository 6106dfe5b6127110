package dev.sarm.learn;

import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How a model did on labelled samples. Classes are counted in the order of {@link #classes}. */
public final class Evaluation {
    private final List<String> classes;
    private final int[] truth;
    private final int[] predicted;

    /** For each sample, how many classes came before the true one. */
    private final int[] ranks;

    /** For each sample, how far the predicted class's score lies above the true one's. */
    private final double[] gaps;

    private int filled;

    /** A sample of one class that was taken for another. */
    public record Mistake(int sample, String truth, String predicted) {}

    Evaluation(List<String> classes, int[] truth, Consumer<Consumer<Tensor>> scores) {
        this.classes = classes;
        this.truth = truth;
        predicted = new int[truth.length];
        ranks = new int[truth.length];
        gaps = new double[truth.length];
        scores.accept(batch -> IntStream.range(0, batch.shape().extent(0))
                .forEach(row -> add(batch.rows(row, 1).toDoubleArray())));
    }

    /** The first of the largest scores. */
    static int best(double[] scores) {
        int best = 0;
        for (int label = 1; label < scores.length; label++) {
            best = scores[label] > scores[best] ? label : best;
        }
        return best;
    }

    private void add(double[] scores) {
        int right = truth[filled];
        for (int label = 0; label < scores.length; label++) {
            ranks[filled] +=
                    (scores[label] > scores[right] || (scores[label] == scores[right] && label < right)) ? 1 : 0;
        }
        predicted[filled] = best(scores);
        gaps[filled] = scores[predicted[filled]] - scores[right];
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

    /** From 0 to 1. */
    public double accuracy() {
        return topAccuracy(1);
    }

    /** The share of the samples whose class is among the k best scores. */
    public double topAccuracy(int k) {
        return (double) Arrays.stream(ranks).filter(rank -> rank < k).count() / samples();
    }

    /** The accuracy on each class that has samples. */
    public Map<String, Double> classAccuracies() {
        Map<String, Double> accuracies = new LinkedHashMap<>();
        SparseMatrix counts = confusion();
        for (int label = 0; label < classes.size(); label++) {
            double[] row = counts.values(label);
            int own = Arrays.binarySearch(counts.indices(label), label);
            if (row.length > 0) {
                accuracies.put(
                        classes.get(label),
                        own < 0 ? 0 : row[own] / Arrays.stream(row).sum());
            }
        }
        return accuracies;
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
