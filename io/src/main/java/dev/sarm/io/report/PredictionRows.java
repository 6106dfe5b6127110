package dev.sarm.io.report;

import dev.sarm.io.picture.Unreadable;
import dev.sarm.learn.Predictor;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Puts the files that could not be read in their places among the predictions. */
public final class PredictionRows {
    private final Samples samples;
    private final List<Unreadable> unreadable;
    private final Consumer<Row> rows;
    private int predicted;
    private int marked;

    /**
     * A sample with its label, or a file with its error.
     *
     * @param score the text of each class's score
     */
    public record Row(
            int number,
            Optional<String> label,
            Optional<String> file,
            IntFunction<String> score,
            Optional<String> error) {}

    private PredictionRows(Samples samples, List<Unreadable> unreadable, Consumer<Row> rows) {
        this.samples = samples;
        this.unreadable = unreadable;
        this.rows = rows;
    }

    /** Visits the predictions that {@code source} hands to its argument, and the unreadable files. */
    public static void visit(
            Samples samples,
            List<Unreadable> unreadable,
            Consumer<Predictor.BatchConsumer> source,
            Consumer<Row> rows) {
        PredictionRows visit = new PredictionRows(samples, unreadable, rows);
        visit.markUnreadable();
        if (samples.count() > 0) {
            source.accept(visit::accept);
        }
    }

    private void accept(List<String> labels, Tensor scores) {
        for (int index = 0; index < labels.size(); index++) {
            int row = index;
            IntFunction<String> score = column -> scores.dtype() == DType.FLOAT32
                    ? Float.toString((float) scores.get(row, column))
                    : Double.toString(scores.get(row, column));
            rows.accept(new Row(
                    predicted + marked,
                    Optional.of(labels.get(row)),
                    samples.name(predicted),
                    score,
                    Optional.empty()));
            predicted++;
            markUnreadable();
        }
    }

    private void markUnreadable() {
        for (; marked < unreadable.size() && unreadable.get(marked).position() == predicted; marked++) {
            Unreadable file = unreadable.get(marked);
            rows.accept(new Row(
                    predicted + marked,
                    Optional.empty(),
                    Optional.of(file.file()),
                    column -> "",
                    Optional.of(file.reason())));
        }
    }
}
