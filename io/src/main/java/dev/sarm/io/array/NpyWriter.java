package dev.sarm.io.array;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.AtomicFile;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Writes a .npy array a batch of rows at a time, so that it may be larger than memory. */
public final class NpyWriter implements Consumer<Tensor> {
    private final OutputStream out;
    private final DType dtype;
    private long missing;

    private NpyWriter(OutputStream out, DType dtype, long values) {
        this.out = out;
        this.dtype = dtype;
        missing = values;
    }

    /** Writes atomically the rows that {@code source} hands to its argument. */
    public static void write(Path file, DType dtype, int rows, Shape row, Consumer<Consumer<Tensor>> source)
            throws IOException {
        AtomicFile.write(file, out -> {
            NpyFormat.writeHeader(
                    out,
                    dtype,
                    IntStream.concat(IntStream.of(rows), Arrays.stream(row.extents()))
                            .toArray());
            NpyWriter writer = new NpyWriter(out, dtype, (long) rows * row.size());
            source.accept(writer);
            require(writer.missing == 0, "the batches do not add up to %s rows of %s", rows, row);
        });
    }

    @Override
    public void accept(Tensor batch) {
        try {
            NpyFormat.writeValues(out, batch.as(dtype));
            missing -= batch.shape().size();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
