package dev.sarm.io.array;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.ByteSink;
import dev.sarm.io.support.ByteSource;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.data.SparseSamples;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.OptionalInt;
import java.util.stream.LongStream;

/** Sparse samples as (index, value) pairs, which go to a temporary file once they are many. */
public final class StoredSparseRows extends SparseSamples {
    public static final int MOST_FEATURES = 1 << 24;

    private static final int PAIR_BYTES = Integer.BYTES + Double.BYTES;

    private final ByteSource pairs;
    private final long[] starts;
    private final InputForm form;

    private StoredSparseRows(ByteSource pairs, long[] starts, InputForm form) {
        this.pairs = pairs;
        this.starts = starts;
        this.form = form;
    }

    /** Collects the rows in order. */
    public static final class Builder implements AutoCloseable {
        private final ByteSink sink = new ByteSink();
        private final LongStream.Builder starts = LongStream.builder().add(0);

        /** Each pair's index above its place among the values, so that they sort as numbers. */
        private long[] keys = new long[1 << 8];

        private double[] values = new double[keys.length];
        private int count;

        public void add(int index, double value) {
            if (count == keys.length) {
                keys = Arrays.copyOf(keys, 2 * count);
                values = Arrays.copyOf(values, 2 * count);
            }
            keys[count] = (long) index << Integer.SIZE | count;
            values[count++] = value;
        }

        /** Adds up the values of an index that came more than once, and returns such an index if there was one. */
        public OptionalInt endRow() {
            Arrays.sort(keys, 0, count);
            ByteBuffer row = ByteBuffer.allocate(count * PAIR_BYTES).order(ByteOrder.LITTLE_ENDIAN);
            OptionalInt repeated = OptionalInt.empty();
            for (int at = 0; at < count; ) {
                int index = (int) (keys[at] >> Integer.SIZE);
                double sum = values[(int) keys[at++]];
                for (; at < count && keys[at] >> Integer.SIZE == index; at++) {
                    sum += values[(int) keys[at]];
                    repeated = OptionalInt.of(index);
                }
                row.putInt(index).putDouble(sum);
            }
            sink.write(row.array(), row.position());
            starts.add(sink.size() / PAIR_BYTES);
            count = 0;
            return repeated;
        }

        /** Indices count from the form's first, and those outside its shape are left out. */
        public Samples finish(InputForm form) {
            return new StoredSparseRows(sink.finish(), starts.build().toArray(), form);
        }

        @Override
        public void close() {
            sink.close();
        }
    }

    /** From the row, the column and the value of each entry, in any order. The values of one place add up. */
    static Samples of(int height, int width, int[] rows, int[] columns, double[] values) {
        require(height > 0 && width > 0, "the sparse matrix of shape (%s, %s) is empty", height, width);
        require(
                width <= MOST_FEATURES,
                "the sparse matrix has %s columns, above the limit of %s",
                width,
                MOST_FEATURES);
        long[] order = new long[values.length];
        for (int at = 0; at < values.length; at++) {
            if (rows[at] < 0 || rows[at] >= height || columns[at] < 0 || columns[at] >= width) {
                throw new InvalidInputException("the sparse matrix has an entry outside its shape");
            }
            order[at] = (long) rows[at] << Integer.SIZE | at;
        }
        Arrays.sort(order);
        try (Builder builder = new Builder()) {
            for (int row = 0, next = 0; row < height; row++) {
                for (; next < order.length && order[next] >> Integer.SIZE == row; next++) {
                    builder.add(columns[(int) order[next]], values[(int) order[next]]);
                }
                builder.endRow();
            }
            return builder.finish(InputForm.of(Shape.of(width)));
        }
    }

    @Override
    public int count() {
        return starts.length - 1;
    }

    @Override
    public Shape shape() {
        return form.shape();
    }

    @Override
    public InputForm form() {
        return form;
    }

    @Override
    protected long nonZeros() {
        return starts[count()];
    }

    @Override
    protected SparseMatrix rows(int[] positions) {
        long total = Arrays.stream(positions)
                .mapToLong(row -> starts[row + 1] - starts[row])
                .sum();
        require(
                total <= Math.min(Shape.MAX_SIZE, Runtime.getRuntime().maxMemory() / (8 * PAIR_BYTES)),
                "%s non-zero values need a heap of %s MB; raise -Xmx",
                total,
                (8 * PAIR_BYTES * total) >> 20);
        int[] rowStarts = new int[positions.length + 1];
        int[] columns = new int[(int) total];
        double[] values = new double[columns.length];
        for (int row = 0; row < positions.length; row++) {
            rowStarts[row + 1] = copyRow(positions[row], columns, values, rowStarts[row]);
        }
        int kept = rowStarts[positions.length];
        return SparseMatrix.of(
                shape().size(),
                rowStarts,
                kept < total ? Arrays.copyOf(columns, kept) : columns,
                Tensor.of(values, values.length).rows(0, kept));
    }

    private int copyRow(int row, int[] columns, double[] values, int start) {
        ByteBuffer bytes = ByteBuffer.allocate((int) (starts[row + 1] - starts[row]) * PAIR_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN);
        pairs.read(starts[row] * PAIR_BYTES, bytes.array(), 0, bytes.limit());
        int first = form.firstIndex().orElse(0);
        int width = shape().size();
        int next = start;
        for (int at = 0; at < bytes.limit(); at += PAIR_BYTES) {
            int column = bytes.getInt(at) - first;
            if (column >= 0 && column < width) {
                columns[next] = column;
                values[next++] = bytes.getDouble(at + Integer.BYTES);
            }
        }
        return next;
    }
}
