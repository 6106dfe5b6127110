package dev.sarm.io;

import java.util.Arrays;
import java.nio.file.Files;
import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;

/** An array kept in the type that its file has, so that 8-bit images take one byte a value until they are used. */
final class StoredArray implements Samples {
    private final ArrayHeader header;
    private final Shape shape;
    private final ByteSource bytes;

    private StoredArray(ArrayHeader header, ByteSource bytes) {
        this.header = header;
        this.bytes = bytes;
        shape = header.rowShape();
    }

    /**
     * Reads a .npy or IDX array, which may be gzipped, to the end of a stream.
     *
     * @param file the file that the stream reads, from which a large array can then be read in place
     */
    static StoredArray read(InputStream source, Optional<Path> file) throws IOException {
        InputStream in = new BufferedInputStream(source, 1 << 16);
        boolean gzipped = Source.isGzipped(in);
        try (InputStream plain = gzipped ? new GZIPInputStream(in, 1 << 16) : in) {
            ArrayHeader header = ArrayHeader.read(plain);
            long length = header.dataBytes();
            // A sample of a column-major array is scattered over the whole file.
            long heapLimit = header.columnMajor() ? Runtime.getRuntime().maxMemory() / 2 : ByteSource.HEAP_LIMIT;
            if (file.isPresent() && !gzipped) {
                ByteSource.requireLength(length, Files.size(file.get()) - header.length());
            }
            require(length <= heapLimit || !header.columnMajor(), "an array in Fortran order is loaded whole, and this one claims %s MB; raise -Xmx, or save it in C order", length >> 20);
            return new StoredArray(header, length > heapLimit && file.isPresent() && !gzipped ? ByteSource.inFile(file.get(), header.length(), length) : ByteSource.copied(plain, length, heapLimit));
        }
    }

    /** Row-major samples of a type that is named as NumPy would. */
    static StoredArray of(String type, int count, Shape shape, ByteSource bytes) {
        List<Integer> extents = IntStream.concat(IntStream.of(count), Arrays.stream(shape.extents())).boxed().toList();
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
        byte[] raw = new byte[shape.size() * header.type().bytes()];
        return Tensor.build(header.type().precision(), shape.times(positions.length), values -> {
            for (int i = 0; i < positions.length; i++) {
                readRow(Objects.checkIndex(positions[i], count()), raw);
                header.type().decode(raw, values, i * shape.size());
            }
        });
    }

    private void readRow(int row, byte[] raw) {
        if (!header.columnMajor()) {
            bytes.read((long) row * raw.length, raw, 0, raw.length);
            return;
        }
        int size = header.type().bytes();
        for (int index = 0; index < shape.size(); index++) {
            bytes.read(((long) columnMajorIndex(shape, index) * count() + row) * size, raw, index * size, size);
        }
    }

    /** Where the value at a row-major index lies when the first axis varies fastest. */
    static int columnMajorIndex(Shape shape, int index) {
        int stored = 0;
        for (int axis = shape.rank() - 1, rest = index; axis >= 0; rest /= shape.extent(axis--)) {
            stored = stored * shape.extent(axis) + rest % shape.extent(axis);
        }
        return stored;
    }

    Samples asRows() {
        requireNumbers();
        return this;
    }

    Tensor toTensor() {
        requireNumbers();
        return read(IntStream.range(0, count()).toArray());
    }

    private void requireNumbers() {
        require(!header.type().isText(), "the array holds text, not numbers");
    }

    /** One label for each value of a vector, a column or a row, or for each row of a one-hot matrix. */
    Labels toLabels() {
        if (shape.rank() == 1 && count() > 1 && shape.size() > 1 && !header.type().isText()) {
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
        return Labels.of(names);
    }
}
