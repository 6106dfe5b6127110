package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.array.NpyFormat;
import dev.sarm.io.model.Bundle;
import dev.sarm.io.support.AtomicFile;
import dev.sarm.io.support.ByteSink;
import dev.sarm.io.support.ByteSource;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.zip.ZipOutputStream;

/** Compressed sparse rows as the .npz that {@code scipy.sparse.load_npz} reads. Large ones pass through temporary files. */
public final class SparseNpz {
    private static final int COPY_BYTES = 1 << 18;

    private final ByteSink starts;
    private final ByteSink indices;
    private final ByteSink values;
    private long rows;
    private long nonZeros;

    private SparseNpz(ByteSink starts, ByteSink indices, ByteSink values) {
        this.starts = starts;
        this.indices = indices;
        this.values = values;
        starts.write(new byte[Integer.BYTES]);
    }

    /** Writes atomically. */
    public static void write(SparseMatrix matrix, Path file) throws IOException {
        write(file, matrix.dtype(), matrix.columns(), parts -> parts.accept(matrix));
    }

    /** Writes atomically the rows that {@code source} hands to its argument. */
    public static void write(Path file, DType dtype, int columns, Consumer<Consumer<SparseMatrix>> source)
            throws IOException {
        long limit = ByteSource.HEAP_LIMIT / 3;
        try (ByteSink starts = new ByteSink(limit);
                ByteSink indices = new ByteSink(limit);
                ByteSink values = new ByteSink(limit)) {
            SparseNpz npz = new SparseNpz(starts, indices, values);
            source.accept(part -> npz.add(part, dtype));
            AtomicFile.write(file, out -> npz.writeTo(out, dtype, columns));
        }
    }

    private void add(SparseMatrix part, DType dtype) {
        require(
                nonZeros + part.nonZeros() <= Integer.MAX_VALUE,
                "an .npz file holds at most %s values that are not zero; write .npy, or code fewer samples at once",
                Integer.MAX_VALUE);
        starts.write(ints(IntBuffer.wrap(IntStream.rangeClosed(1, part.rows())
                .map(row -> (int) (nonZeros + part.start(row)))
                .toArray())));
        indices.write(ints(part.indices()));
        values.write(part.values(), dtype);
        rows += part.rows();
        nonZeros += part.nonZeros();
    }

    private static byte[] ints(IntBuffer numbers) {
        ByteBuffer bytes = ByteBuffer.allocate(
                        Shape.of(numbers.limit(), Integer.BYTES).size())
                .order(ByteOrder.LITTLE_ENDIAN);
        bytes.asIntBuffer().put(numbers);
        return bytes.array();
    }

    private void writeTo(OutputStream out, DType dtype, int columns) throws IOException {
        try (ZipOutputStream zip = Bundle.uncompressed(out)) {
            begin(zip, "format", "|S3");
            zip.write("csr".getBytes(StandardCharsets.US_ASCII));
            begin(zip, "shape", "<i4", 2);
            zip.write(ints(IntBuffer.wrap(new int[] {Math.toIntExact(rows), columns})));
            begin(zip, "indptr", "<i4", Math.toIntExact(rows + 1));
            copy(starts, zip);
            begin(zip, "indices", "<i4", (int) nonZeros);
            copy(indices, zip);
            begin(zip, "data", "<f" + dtype.bytes(), (int) nonZeros);
            copy(values, zip);
        }
    }

    private static void begin(ZipOutputStream zip, String name, String type, int... extents) throws IOException {
        zip.putNextEntry(Bundle.entry(name + ".npy"));
        NpyFormat.writeHeader(zip, type, extents);
    }

    private static void copy(ByteSink sink, OutputStream out) throws IOException {
        ByteSource bytes = sink.view();
        byte[] buffer = new byte[COPY_BYTES];
        for (long done = 0; done < sink.size(); done += buffer.length) {
            int count = (int) Math.min(buffer.length, sink.size() - done);
            bytes.read(done, buffer, 0, count);
            out.write(buffer, 0, count);
        }
    }
}
