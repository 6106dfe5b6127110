package dev.sarm.io;

import dev.sarm.io.support.Contents;
import dev.sarm.io.support.Notes;
import dev.sarm.io.support.Purpose;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.data.Series;
import java.util.stream.IntStream;

/** Makes {@link Series} of a file's samples, and tells the reader's listener what that did to them. */
final class SeriesReading {
    private SeriesReading() {}

    static Contents of(Contents stored, DataReader reader, Purpose purpose) {
        Series series = reader.like()
                .map(model -> Series.like(
                        model, purpose == Purpose.SAMPLES ? countedOrOne(stored.samples(), model) : stored.samples()))
                .orElseGet(() -> Series.of(stored.samples()));
        Series.Survey survey = series.survey();
        int steps = series.shape().extent(0);
        int channels = series.shape().rowShape().size();
        if (survey.gaps() > 0) {
            Notes.tell(reader, "filled", survey.gaps() + " missing values from their neighbours in time");
        }
        if (survey.shortest() != steps || survey.longest() != steps) {
            Notes.tell(
                    reader,
                    "stretched",
                    "series of " + survey.shortest() + " to " + survey.longest() + " steps to " + steps);
        }
        if (channels > steps && reader.like().isEmpty()) {
            Notes.tell(reader, "series", steps + " steps of " + channels + " channels, since time comes first");
        }
        return new Contents(series, stored.labels(), stored.identifiers());
    }

    /** Rows that each hold one step of the model's channels are a single series. */
    private static Samples countedOrOne(Samples rows, InputForm model) {
        int channels = model.shape().rowShape().size();
        return (rows.shape().rank() < 2 && rows.shape().size() == channels)
                ? Samples.of(
                        rows.read(IntStream.range(0, rows.count()).toArray()).reshape(1, rows.count(), channels))
                : rows;
    }
}
