package dev.sarm.io.array;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.ByteSource;
import dev.sarm.io.support.LabelNames;
import dev.sarm.io.support.Source;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Recording;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;

/** An array kept in the type that its file has, so that 8-bit images take one byte a value until they are used. */
public final class StoredArray implements Samples {
    /** Consecutive samples are read together, up to about so many bytes. */
    private static final int LONGEST_READ = 1 << 16;

    private final ArrayHeader header;
    private final Shape shape;
    private final ByteSource bytes;

    StoredArray(ArrayHeader header, ByteSource bytes) {
        this.header = header;
        this.bytes = bytes;
        shape = header.rowShape();
    }

    /**
     * Reads a .npy or IDX array, which may be gzipped, to the end of a stream.
     *
     * @param file the file that the stream reads, from which a large array can then be read in place
     */
    public static StoredArray read(InputStream source, Optional<Path> file) throws IOException {
        return read(source, file, ByteSource.HEAP_LIMIT);
    }

    /** An array of more than so many bytes stays in its file, unless it is gzipped. */
    static StoredArray read(InputStream source, Optional<Path> file, long heapBytes) throws IOException {
        InputStream in = new BufferedInputStream(source, 1 << 16);
        boolean gzipped = Source.isGzipped(in);
        try (InputStream plain = gzipped ? new GZIPInputStream(in, 1 << 16) : in) {
            ArrayHeader header = ArrayHeader.read(plain);
            long length = header.dataBytes();
            boolean inPlace = file.isPresent() && !gzipped;
            if (inPlace) {
                ByteSource.requireLength(length, Files.size(file.get()) - header.length());
            }
            ByteSource bytes = (inPlace && length > heapBytes)
                    ? ByteSource.inFile(file.get(), header.length(), length)
                    : ByteSource.copied(plain, length);
            return new StoredArray(header, header.columnMajor() ? ColumnMajor.toRows(header, bytes) : bytes);
        }
    }

    /** Row-major samples of a type that is named as NumPy would. */
    public static StoredArray of(String type, int count, Shape shape, ByteSource bytes) {
        List<Integer> extents = IntStream.concat(IntStream.of(count), Arrays.stream(shape.extents()))
                .boxed()
                .toList();
        return new StoredArray(new ArrayHeader(ElementType.parse(type), extents, false, 0), bytes);
    }

    @Override
    public int count() {
        return header.rows();
    }

    @Override
    public Shape shape() {
        return shape;
    }

    @Override
    public Tensor read(int[] positions) {
        int rowBytes = shape.size() * header.type().bytes();
        return Tensor.build(header.type().precision(), shape.times(positions.length), values -> {
            for (int first = 0, run; first < positions.length; first += run) {
                run = 1;
                while (first + run < positions.length
                        && positions[first + run] == positions[first] + run
                        && (long) run * rowBytes < LONGEST_READ) {
                    run++;
                }
                byte[] raw = new byte[run * rowBytes];
                bytes.read(
                        (long) Objects.checkFromIndexSize(positions[first], run, count()) * rowBytes,
                        raw,
                        0,
                        raw.length);
                header.type().decode(raw, values, first * shape.size());
            }
        });
    }

    @Override
    public Recording recording(int position) {
        long start = (long) Objects.checkIndex(position, count())
                * shape.size()
                * header.type().bytes();
        List<Integer> extents = header.extents().subList(1, header.extents().size());
        return Recording.of(new StoredArray(
                new ArrayHeader(header.type(), extents, false, 0),
                (at, target, offset, length) -> bytes.read(start + at, target, offset, length)));
    }

    public ElementType type() {
        return header.type();
    }

    public Samples asRows() {
        requireNumbers();
        return this;
    }

    public Tensor toTensor() {
        requireNumbers();
        return read(IntStream.range(0, count()).toArray());
    }

    private void requireNumbers() {
        require(!header.type().isText(), "the array holds text, not numbers");
    }

    /** One label for each value of a vector, a column or a row, or for each row of a one-hot matrix. */
    public Labels toLabels() {
        if (shape.rank() == 1
                && count() > 1
                && shape.size() > 1
                && !header.type().isText()) {
            Tensor matrix = toTensor();
            Optional<Labels> oneHot = LabelNames.fromOneHot(count(), shape.size(), matrix::get);
            if (oneHot.isPresent()) {
                return oneHot.get();
            }
        }
        require(
                header.extents().stream().filter(extent -> extent > 1).count() <= 1,
                "labels must be one value for each sample, or one-hot rows, not an array of shape %s",
                header.extents());
        byte[] raw = new byte[header.type().bytes()];
        Map<String, String> shared = new HashMap<>();
        List<String> names = new ArrayList<>();
        for (int i = 0; i < count() * shape.size(); i++) {
            bytes.read((long) i * raw.length, raw, 0, raw.length);
            names.add(shared.computeIfAbsent(header.type().label(raw, i), name -> name));
        }
        return header.type().isText() ? LabelNames.fromText(names) : Labels.of(names);
    }
}
