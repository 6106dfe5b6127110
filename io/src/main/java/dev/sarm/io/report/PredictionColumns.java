package dev.sarm.io.report;

import dev.sarm.learn.Predictions;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.BiConsumer;

/**
 * What is written for each sample beside its label.
 *
 * @param classes the model's
 * @param unknownBelow the familiarity below which the label is {@link #unknown}; with it, the familiarity is written too
 */
public record PredictionColumns(
        List<String> classes, boolean scores, boolean probabilities, OptionalDouble unknownBelow) {
    /** Only the labels. */
    public static final PredictionColumns NONE = new PredictionColumns(List.of(), false, false, OptionalDouble.empty());

    /** The names of the columns of numbers. */
    List<String> names() {
        List<String> names = new ArrayList<>();
        unknownBelow.ifPresent(level -> names.add("familiarity"));
        if (scores) {
            classes.forEach(name -> names.add("score_" + name));
        }
        if (probabilities) {
            classes.forEach(name -> names.add("probability_" + name));
        }
        return names;
    }

    /** The word "unknown", in as many parentheses as it takes to be no class's name. */
    public String unknown() {
        String label = "unknown";
        while (classes.contains(label)) {
            label = "(" + label + ")";
        }
        return label;
    }

    /** Each sample's label, and its numbers in the order of the {@link #names}. */
    void visit(Predictions batch, BiConsumer<String, Tensor> row) {
        List<String> labels = batch.labels();
        List<Tensor> parts = new ArrayList<>();
        unknownBelow.ifPresent(level -> parts.add(batch.familiarity()));
        if (scores) {
            parts.add(batch.scores());
        }
        if (probabilities) {
            parts.add(batch.probabilities());
        }
        String unknown = unknown();
        for (int index = 0; index < labels.size(); index++) {
            int sample = index;
            double[] numbers = parts.stream()
                    .flatMapToDouble(part -> Arrays.stream(part.rows(sample, 1).toDoubleArray()))
                    .toArray();
            boolean strange = unknownBelow.isPresent() && numbers[0] < unknownBelow.getAsDouble();
            row.accept(
                    strange ? unknown : labels.get(index),
                    Tensor.of(batch.scores().dtype(), numbers, numbers.length));
        }
    }
}
