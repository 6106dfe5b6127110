package dev.sarm.io.report;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import dev.sarm.io.picture.Unreadable;
import dev.sarm.io.support.AtomicFile;
import dev.sarm.learn.Predictor;
import dev.sarm.learn.data.Samples;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.regex.Pattern;

/**
 * Predictions as CSV: {@code sample} from 0, {@code label}, the {@code file} of a picture, and a {@code score_CLASS} for each class asked for.
 * If unreadable files are marked, each has a row with no label, and the last column is {@code error}.
 */
public final class PredictionCsv {
    /** What a spreadsheet would run as a formula. A negative number is none. */
    private static final Pattern FORMULA =
            Pattern.compile("(?!-\\d+(\\.\\d+)?\\z)(\\s*[=+@-]|[\\t\\r]).*", Pattern.DOTALL);

    private final Samples samples;
    private final List<String> scoredClasses;
    private final Optional<List<Unreadable>> unreadable;

    /** @param scoredClasses the model's classes to write scores too, or none */
    public PredictionCsv(Samples samples, List<String> scoredClasses, Optional<List<Unreadable>> unreadable) {
        this.samples = samples;
        this.scoredClasses = scoredClasses;
        this.unreadable = unreadable;
    }

    /** Writes atomically the predictions that {@code source} hands to its argument. */
    public void write(Path file, Consumer<Predictor.BatchConsumer> source) throws IOException {
        AtomicFile.write(file, out -> write(new OutputStreamWriter(out, StandardCharsets.UTF_8), source));
    }

    /** Writes to a writer, which is flushed and left open. */
    public void write(Writer out, Consumer<Predictor.BatchConsumer> source) throws IOException {
        CsvWriter csv = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(out);
        boolean named = unreadable.isPresent() || samples.name(0).isPresent();
        csv.writeRecord(fields(
                "sample",
                "label",
                named ? Optional.of("file") : Optional.empty(),
                column -> "score_" + scoredClasses.get(column),
                "error"));
        PredictionRows.visit(
                samples,
                unreadable.orElse(List.of()),
                source,
                row -> csv.writeRecord(fields(
                        Integer.toString(row.number()),
                        asText(row.label().orElse("")),
                        row.file().map(PredictionCsv::asText),
                        row.score(),
                        asText(row.error().orElse("")))));
        csv.flush();
    }

    private List<String> fields(
            String sample, String label, Optional<String> file, IntFunction<String> score, String error) {
        List<String> fields = new ArrayList<>(List.of(sample, label));
        file.ifPresent(fields::add);
        for (int column = 0; column < scoredClasses.size(); column++) {
            fields.add(score.apply(column));
        }
        unreadable.ifPresent(marked -> fields.add(error));
        return fields;
    }

    private static String asText(String cell) {
        return FORMULA.matcher(cell).matches() ? "'" + cell : cell;
    }
}
