package dev.sarm.io;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import dev.sarm.learn.Predictor;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Predictions as CSV: {@code sample} from 0, {@code label}, the {@code file} of a picture, and a {@code score_CLASS} for each class asked for.
 *
 * @hidden
 */
public final class PredictionCsv implements Predictor.BatchConsumer {
    /** What a spreadsheet would run as a formula. A negative number is none. */
    private static final Pattern FORMULA =
            Pattern.compile("(?!-\\d+(\\.\\d+)?\\z)(\\s*[=+@-]|[\\t\\r]).*", Pattern.DOTALL);

    private final CsvWriter csv;
    private final Samples samples;
    private final int scoreColumns;
    private int sample;

    private PredictionCsv(CsvWriter csv, Samples samples, int scoreColumns) {
        this.samples = samples;
        this.csv = csv;
        this.scoreColumns = scoreColumns;
    }

    /**
     * Writes atomically the predictions that {@code source} hands to its argument.
     *
     * @param scoredClasses the model's classes to write scores too, or none
     */
    public static void write(
            Path file, Samples samples, List<String> scoredClasses, Consumer<Predictor.BatchConsumer> source)
            throws IOException {
        AtomicFile.write(
                file,
                out -> write(new OutputStreamWriter(out, StandardCharsets.UTF_8), samples, scoredClasses, source));
    }

    /** Writes to a writer, which is flushed and left open. */
    public static void write(
            Writer out, Samples samples, List<String> scoredClasses, Consumer<Predictor.BatchConsumer> source)
            throws IOException {
        CsvWriter csv = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(out);
        csv.writeRecord(Stream.concat(
                        Stream.concat(Stream.of("sample", "label"), samples.name(0).map(name -> "file").stream()),
                        scoredClasses.stream().map(name -> "score_" + name))
                .toList());
        source.accept(new PredictionCsv(csv, samples, scoredClasses.size()));
        csv.flush();
    }

    private static String asText(String cell) {
        return FORMULA.matcher(cell).matches() ? "'" + cell : cell;
    }

    @Override
    public void accept(List<String> labels, Tensor scores) {
        for (int row = 0; row < labels.size(); row++) {
            List<String> fields = new ArrayList<>(List.of(Integer.toString(sample), asText(labels.get(row))));
            samples.name(sample++).ifPresent(name -> fields.add(asText(name)));
            for (int column = 0; column < scoreColumns; column++) {
                double score = scores.get(row, column);
                fields.add(scores.dtype() == DType.FLOAT32 ? Float.toString((float) score) : Double.toString(score));
            }
            csv.writeRecord(fields);
        }
    }
}
