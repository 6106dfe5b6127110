package dev.sarm.io.report;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import dev.sarm.io.picture.Unreadable;
import dev.sarm.io.support.AtomicFile;
import dev.sarm.learn.Predictions;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Predictions as CSV: {@code sample} from 0, {@code label}, the {@code file} of a picture, and the {@link PredictionColumns} asked for.
 * If unreadable files are marked, each has a row with no label, and the last column is {@code error}.
 */
public final class PredictionCsv {
    /** What a spreadsheet would run as a formula. A negative number is none. */
    private static final Pattern FORMULA =
            Pattern.compile("(?!-\\d+(\\.\\d+)?\\z)(\\s*[=+@-]|[\\t\\r]).*", Pattern.DOTALL);

    private final Samples samples;
    private final PredictionColumns columns;
    private final Optional<List<Unreadable>> unreadable;

    public PredictionCsv(Samples samples, PredictionColumns columns, Optional<List<Unreadable>> unreadable) {
        this.samples = samples;
        this.columns = columns;
        this.unreadable = unreadable;
    }

    /** Writes atomically the predictions that {@code source} hands to its argument. */
    public void write(Path file, Consumer<Consumer<Predictions>> source) throws IOException {
        AtomicFile.write(file, out -> write(new OutputStreamWriter(out, StandardCharsets.UTF_8), source));
    }

    /** Writes to a writer, which is flushed and left open. */
    public void write(Writer out, Consumer<Consumer<Predictions>> source) throws IOException {
        CsvWriter csv = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(out);
        boolean named = unreadable.isPresent() || samples.name(0).isPresent();
        List<String> names = columns.names();
        csv.writeRecord(fields("sample", "label", named ? Optional.of("file") : Optional.empty(), names, "error"));
        PredictionRows.visit(
                samples,
                unreadable.orElse(List.of()),
                columns,
                source,
                row -> csv.writeRecord(fields(
                        Integer.toString(row.number()),
                        asText(row.label().orElse("")),
                        row.file().map(PredictionCsv::asText),
                        row.numbers().map(PredictionCsv::digits).orElseGet(() -> Collections.nCopies(names.size(), "")),
                        asText(row.error().orElse("")))));
        csv.flush();
    }

    private List<String> fields(
            String sample, String label, Optional<String> file, List<String> numbers, String error) {
        List<String> fields = new ArrayList<>(List.of(sample, label));
        file.ifPresent(fields::add);
        fields.addAll(numbers);
        unreadable.ifPresent(marked -> fields.add(error));
        return fields;
    }

    private static List<String> digits(Tensor numbers) {
        return Arrays.stream(numbers.toDoubleArray())
                .mapToObj(number ->
                        numbers.dtype() == DType.FLOAT32 ? Float.toString((float) number) : Double.toString(number))
                .toList();
    }

    private static String asText(String cell) {
        return FORMULA.matcher(cell).matches() ? "'" + cell : cell;
    }
}
