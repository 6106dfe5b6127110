package dev.sarm.io.table;

import static dev.sarm.tensor.InvalidInputException.require;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import dev.sarm.io.DataReader;
import dev.sarm.io.array.StoredSparseRows;
import dev.sarm.io.support.Contents;
import dev.sarm.io.support.LabelNames;
import dev.sarm.io.support.Reading;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Labels;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/** LIBSVM's text: a label and {@code index:value} pairs in each line. */
public final class LibsvmFile {
    private static final String PAIR = "(?:qid|\\d{1,10}):[-+.\\w]++";
    private static final Pattern ROW = Pattern.compile(
            "(?m)^(?:\u00EF\u00BB\u00BF)?[ \\t]*+(?:[^\\s,;#]{1,80}|[-+\\d]{1,9}(?:,[-+\\d]{1,9}){1,99})(?:[ \\t]++"
                    + PAIR + ")++(?:[ \\t]*+(?:#|$)|[ \\t]++\\S*+\\z)");

    private final StoredSparseRows.Builder rows;
    private final List<String> labels = new ArrayList<>();
    private int least = Integer.MAX_VALUE;
    private int most = -1;

    private LibsvmFile(StoredSparseRows.Builder rows) {
        this.rows = rows;
    }

    /** Whether the start of a file has a line of this format. */
    public static boolean startsLike(String start) {
        return ROW.matcher(start).find();
    }

    public static Contents read(Path file, DataReader reader) throws IOException {
        try (StoredSparseRows.Builder rows = new StoredSparseRows.Builder()) {
            LibsvmFile text = new LibsvmFile(rows);
            TextRows.forEachLine(file, '#', text::add);
            require(text.most >= 0, "the file has no index:value pair");
            return new Contents(rows.finish(text.form(reader)), "the first word of each line", text::labels);
        }
    }

    private boolean add(long line, String text) {
        int end = wordEnd(text, 0);
        boolean labelled = text.lastIndexOf(':', end) < 0;
        labels.add(labelled ? TextRows.requireDecoded(text.substring(0, end), line) : "");
        for (int start = labelled ? end + 1 : 0; start < text.length(); start = end + 1) {
            end = wordEnd(text, start);
            if (end > start && !text.startsWith("qid:", start)) {
                addPair(text, start, end, line);
            }
        }
        rows.endRow().ifPresent(index -> {
            throw new InvalidInputException("line " + line + " has the index " + index + " twice");
        });
        return true;
    }

    private static int wordEnd(String text, int start) {
        int end = start;
        while (end < text.length() && text.charAt(end) > ' ') {
            end++;
        }
        return end;
    }

    private void addPair(String text, int start, int end, long line) {
        int colon = text.indexOf(':', start);
        try {
            if (colon < 0 || colon >= end) {
                throw new NumberFormatException();
            }
            long index = Long.parseLong(text, start, colon, 10);
            if (index < 0 || index > StoredSparseRows.MOST_FEATURES) {
                throw new InvalidInputException("line " + line + ": the index " + index
                        + " is not from 0 to the limit of " + StoredSparseRows.MOST_FEATURES);
            }
            least = Math.min(least, (int) index);
            most = Math.max(most, (int) index);
            rows.add((int) index, JavaDoubleParser.parseDouble(text, colon + 1, end - colon - 1));
        } catch (NumberFormatException malformed) {
            throw new InvalidInputException(
                    "line " + line + ": '" + Reading.excerpt(text.substring(start, end))
                            + "' is not of the form index:value",
                    malformed);
        }
    }

    private Labels labels() {
        for (int row = 0; row < labels.size(); row++) {
            String label = labels.get(row);
            require(
                    !label.isEmpty() && !label.contains(","),
                    "sample %s (counting from 0) must have one label, not '%s'",
                    row,
                    Reading.excerpt(label));
        }
        return LabelNames.fromText(labels);
    }

    /** An index beyond those of a model's LIBSVM file was zero in all its training data, and is left out. */
    private InputForm form(DataReader reader) {
        int first = reader.firstIndex()
                .orElseGet(() -> reader.like().map(this::firstIndexFor).orElse(Math.min(1, least)));
        require(least >= first, "the index 0 occurs, so the indices cannot count from 1");
        Shape shape = reader.like().map(InputForm::shape).orElse(Shape.of(most - first + 1));
        require(
                most - first < shape.size()
                        || reader.like().orElseThrow().firstIndex().isPresent(),
                "the indices reach %s, but the training samples are %s",
                most,
                shape);
        return new InputForm(shape, List.of(), InputForm.USUAL_WHITE, OptionalInt.of(first));
    }

    /** That of the training file, unless this file contradicts it. With no such file, only what this one proves. */
    private int firstIndexFor(InputForm trained) {
        boolean provesZero = least == 0;
        boolean suggestsOne = !provesZero && most == trained.shape().size();
        if (trained.firstIndex().isEmpty()) {
            require(
                    provesZero || suggestsOne || most > trained.shape().size(),
                    "its indices may count from 0 or from 1; say which with --first-index");
            return provesZero ? 0 : 1;
        }
        int first = trained.firstIndex().getAsInt();
        require(
                first == 0 ? !suggestsOne : !provesZero,
                "its indices run from %s to %s, but the training file's run from %s to %s; if both count from 0, train with --first-index 0, and otherwise give evaluate or predict this file's own --first-index",
                least,
                most,
                first,
                first + trained.shape().size() - 1);
        return first;
    }
}
