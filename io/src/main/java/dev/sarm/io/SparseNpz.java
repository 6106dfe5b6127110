package dev.sarm.io;

import dev.sarm.tensor.SparseMatrix;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.zip.ZipOutputStream;

/** Compressed sparse rows as the .npz that {@code scipy.sparse.load_npz} reads. */
public final class SparseNpz {
    private static final int WRITE_INTS = 1 << 14;

    private SparseNpz() {}

    /** Writes atomically. */
    public static void write(SparseMatrix matrix, Path file) throws IOException {
        AtomicFile.write(file, out -> {
            try (ZipOutputStream zip = Bundle.uncompressed(out)) {
                zip.putNextEntry(Bundle.entry("format.npy"));
                NpyFormat.writeHeader(zip, "|S3");
                zip.write("csr".getBytes(StandardCharsets.US_ASCII));
                writeInts(zip, "shape", IntBuffer.wrap(new int[] {matrix.rows(), matrix.columns()}));
                writeInts(zip, "indptr", matrix.starts());
                writeInts(zip, "indices", matrix.indices());
                zip.putNextEntry(Bundle.entry("data.npy"));
                NpyFormat.write(zip, matrix.values());
            }
        });
    }

    private static void writeInts(ZipOutputStream zip, String name, IntBuffer values) throws IOException {
        zip.putNextEntry(Bundle.entry(name + ".npy"));
        NpyFormat.writeHeader(zip, "<i4", values.limit());
        ByteBuffer bytes = ByteBuffer.allocate(WRITE_INTS * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        for (int done = 0, count; done < values.limit(); done += count) {
            count = Math.min(WRITE_INTS, values.limit() - done);
            bytes.asIntBuffer().put(0, values, done, count);
            zip.write(bytes.array(), 0, count * Integer.BYTES);
        }
    }
}
