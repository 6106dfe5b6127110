package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** LIBSVM's text: a label and {@code index:value} pairs in each line. The rows are kept sparse. */
final class LibsvmFile implements Samples {
    private static final int MOST_FEATURES = 1 << 20;
    private static final int PAIR_BYTES = Integer.BYTES + Double.BYTES;

    private final ByteSource pairs;
    private final long[] starts;
    private final int firstIndex;
    private final Shape shape;

    private LibsvmFile(ByteSource pairs, long[] starts, int firstIndex, Shape shape) {
        this.pairs = pairs;
        this.starts = starts;
        this.firstIndex = firstIndex;
        this.shape = shape;
    }

    static Contents read(Path file, Optional<InputForm> like) throws IOException {
        List<String> labels = new ArrayList<>();
        LongStream.Builder starts = LongStream.builder().add(0);
        IntSummaryStatistics indices = new IntSummaryStatistics();
        try (ByteSink sink = new ByteSink()) {
            TextRows.forEach(file, ' ', (line, cells) -> {
                List<String> words = words(cells);
                if (!words.isEmpty()) {
                    require(
                            !words.get(0).contains(":") && !words.get(0).contains(","),
                            "line %s must begin with one label, not '%s'",
                            line,
                            Reading.excerpt(words.get(0)));
                    labels.add(TextRows.requireDecoded(words.get(0), line));
                    sink.write(pairs(words.subList(1, words.size()), line, indices));
                    starts.add(sink.size());
                }
                return true;
            });
            require(indices.getCount() > 0, "the file has no index:value pair");
            // A model from such a file has its indices for names. A feature beyond them was zero in all its training
            // data.
            Optional<Integer> known = like.flatMap(
                            form -> form.columns().stream().findFirst())
                    .filter(Set.of("0", "1")::contains)
                    .map(Integer::valueOf);
            int first = known.orElse(Math.min(1, indices.getMin()));
            Shape shape = like.map(InputForm::shape).orElse(Shape.of(indices.getMax() - first + 1));
            require(
                    known.isPresent() || indices.getMax() - first < shape.size(),
                    "the indices reach %s, but the training samples are %s",
                    indices.getMax(),
                    shape);
            return new Contents(
                    new LibsvmFile(sink.finish(), starts.build().toArray(), first, shape),
                    () -> LabelNames.fromText(labels));
        }
    }

    /** Those before any comment, without a query's number. */
    private static List<String> words(Cells cells) {
        List<String> words = new ArrayList<>(cells.size());
        for (String cell : cells) {
            for (String word : cell.indexOf('\t') < 0 ? List.of(cell) : List.of(cell.split("\t+"))) {
                if (word.startsWith("#")) {
                    return words;
                }
                if (words.isEmpty() || !word.startsWith("qid:")) {
                    words.add(word);
                }
            }
        }
        return words;
    }

    private static byte[] pairs(List<String> words, long line, IntSummaryStatistics indices) {
        ByteBuffer bytes = ByteBuffer.allocate(words.size() * PAIR_BYTES);
        BitSet seen = new BitSet();
        for (String word : words) {
            int colon = word.indexOf(':');
            try {
                int index = Integer.parseInt(word, 0, Math.max(0, colon), 10);
                if (index < 0 || index > MOST_FEATURES || seen.get(index)) {
                    throw new InvalidInputException("line " + line
                            + ((index < 0 || index > MOST_FEATURES)
                                    ? ": the index " + index + " is not from 0 to the limit of " + MOST_FEATURES
                                    : " has the index " + index + " twice"));
                }
                seen.set(index);
                indices.accept(index);
                bytes.putInt(index).putDouble(JavaDoubleParser.parseDouble(word, colon + 1, word.length() - colon - 1));
            } catch (NumberFormatException malformed) {
                throw new InvalidInputException(
                        "line " + line + ": '" + Reading.excerpt(word) + "' is not of the form index:value", malformed);
            }
        }
        return bytes.array();
    }

    @Override
    public int count() {
        return starts.length - 1;
    }

    @Override
    public Shape shape() {
        return shape;
    }

    @Override
    public InputForm form() {
        return new InputForm(
                shape,
                IntStream.range(firstIndex, firstIndex + shape.size())
                        .mapToObj(Integer::toString)
                        .toList(),
                InputForm.USUAL_WHITE);
    }

    @Override
    public Tensor read(int[] positions) {
        return Tensor.build(DType.FLOAT64, shape.times(positions.length), values -> {
            for (int row = 0; row < positions.length; row++) {
                ByteBuffer bytes = ByteBuffer.allocate((int) (starts[positions[row] + 1] - starts[positions[row]]));
                pairs.read(starts[positions[row]], bytes.array(), 0, bytes.limit());
                for (int at = 0; at < bytes.limit(); at += PAIR_BYTES) {
                    int column = bytes.getInt(at) - firstIndex;
                    if (column >= 0 && column < shape.size()) {
                        Buffers.put(values, row * shape.size() + column, bytes.getDouble(at + Integer.BYTES));
                    }
                }
            }
        });
    }
}
