package dev.sarm.io.report;

import dev.sarm.io.picture.Unreadable;
import dev.sarm.learn.Predictions;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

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
     * @param numbers those that the {@link PredictionColumns} ask for
     */
    public record Row(
            int number,
            Optional<String> label,
            Optional<String> file,
            Optional<Tensor> numbers,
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
            PredictionColumns columns,
            Consumer<Consumer<Predictions>> source,
            Consumer<Row> rows) {
        PredictionRows visit = new PredictionRows(samples, unreadable, rows);
        visit.markUnreadable();
        if (samples.count() > 0) {
            source.accept(batch -> columns.visit(batch, visit::accept));
        }
    }

    private void accept(String label, Tensor numbers) {
        rows.accept(new Row(
                predicted + marked,
                Optional.of(label),
                samples.name(predicted),
                Optional.of(numbers),
                Optional.empty()));
        predicted++;
        markUnreadable();
    }

    private void markUnreadable() {
        for (; marked < unreadable.size() && unreadable.get(marked).position() == predicted; marked++) {
            Unreadable file = unreadable.get(marked);
            rows.accept(new Row(
                    predicted + marked,
                    Optional.empty(),
                    Optional.of(file.file()),
                    Optional.empty(),
                    Optional.of(file.reason())));
        }
    }
}
