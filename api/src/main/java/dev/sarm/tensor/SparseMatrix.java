package dev.sarm.tensor;

import static dev.sarm.tensor.InvalidInputException.require;

import java.nio.Buffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An immutable matrix in compressed sparse rows, on the heap. Within a row, the columns rise. */
public final class SparseMatrix {
    private final int columns;
    private final int[] starts;
    private final int[] indices;
    private final Tensor values;

    private SparseMatrix(int columns, int[] starts, int[] indices, Tensor values) {
        this.columns = columns;
        this.starts = starts;
        this.indices = indices;
        this.values = values;
    }

    /**
     * A matrix with a copy of the arrays.
     *
     * @param starts where each row begins in the indices and values, and last their length
     */
    public static SparseMatrix of(int columns, int[] starts, int[] indices, Tensor values) {
        SparseMatrix matrix = new SparseMatrix(columns, starts.clone(), indices.clone(), values);
        require(matrix.isValid(), "these are not compressed sparse rows with rising columns below %s", columns);
        return matrix;
    }

    private boolean isValid() {
        boolean valid = columns >= 0
                && starts.length > 0
                && starts[0] == 0
                && starts[rows()] == indices.length
                && values.shape().equals(Shape.of(indices.length));
        for (int row = 0; valid && row < rows(); row++) {
            valid = starts[row] <= starts[row + 1] && starts[row + 1] <= indices.length;
            for (int at = starts[row], last = -1; valid && at < starts[row + 1]; last = indices[at++]) {
                valid = indices[at] > last && indices[at] < columns;
            }
        }
        return valid;
    }

    /** The non-zero values of a tensor, with a row for each entry of its first axis. */
    public static SparseMatrix of(Tensor dense) {
        int columns = dense.shape().rowShape().size();
        int[] starts = new int[dense.shape().extent(0) + 1];
        int[] indices = new int[dense.nonZeros()];
        double[] values = new double[indices.length];
        for (int row = 0, count = 0; row < starts.length - 1; row++) {
            for (int column = 0; column < columns; column++) {
                double value = dense.at(row * columns + column);
                if (value != 0) {
                    indices[count] = column;
                    values[count++] = value;
                }
            }
            starts[row + 1] = count;
        }
        return new SparseMatrix(columns, starts, indices, Tensor.of(dense.dtype(), values, values.length));
    }

    /** The rows of one or more matrices of equal width, in order. */
    public static SparseMatrix concat(List<SparseMatrix> parts) {
        SparseMatrix first = parts.get(0);
        if (parts.size() == 1) {
            return first;
        }
        long total = parts.stream().mapToLong(SparseMatrix::nonZeros).sum();
        require(
                total <= Shape.MAX_SIZE,
                "%s non-zero values are more than one matrix can hold; work in batches",
                total);
        int[] starts = new int[parts.stream().mapToInt(SparseMatrix::rows).sum() + 1];
        int[] indices = new int[(int) total];
        Tensor values = Tensor.build(first.dtype(), Shape.of(indices.length), target -> {
            int row = 0;
            for (SparseMatrix part : parts) {
                require(
                        part.columns == first.columns,
                        "cannot join rows of %s and of %s columns",
                        first.columns,
                        part.columns);
                int offset = starts[row];
                System.arraycopy(part.indices, 0, indices, offset, part.nonZeros());
                Buffers.copy(part.values.values(), 0, target, offset, part.nonZeros());
                for (int i = 1; i <= part.rows(); i++) {
                    starts[++row] = offset + part.starts[i];
                }
            }
        });
        return new SparseMatrix(first.columns, starts, indices, values);
    }

    public int rows() {
        return starts.length - 1;
    }

    public int columns() {
        return columns;
    }

    public DType dtype() {
        return values.dtype();
    }

    /** The number of stored values. */
    public int nonZeros() {
        return indices.length;
    }

    /** Where a row begins in {@link #indices()} and {@link #values()}. The row after the last gives their length. */
    public int start(int row) {
        return starts[row];
    }

    /** The {@link #start} of each row and of the end, read-only. */
    public IntBuffer starts() {
        return IntBuffer.wrap(starts).asReadOnlyBuffer();
    }

    /** The column of each stored value, read-only. */
    public IntBuffer indices() {
        return IntBuffer.wrap(indices).asReadOnlyBuffer();
    }

    /** The columns that one row uses. */
    public int[] indices(int row) {
        return Arrays.copyOfRange(indices, starts[row], starts[row + 1]);
    }

    public Tensor values() {
        return values;
    }

    /** The values at one row's {@link #indices(int)}. */
    public double[] values(int row) {
        return values.rows(starts[row], starts[row + 1] - starts[row]).toDoubleArray();
    }

    /** {@code count} rows from {@code first} on. */
    public SparseMatrix rows(int first, int count) {
        Objects.checkFromIndexSize(first, count, rows());
        int from = starts[first];
        int to = starts[first + count];
        int[] shifted = new int[count + 1];
        Arrays.setAll(shifted, row -> starts[first + row] - from);
        return new SparseMatrix(columns, shifted, Arrays.copyOfRange(indices, from, to), values.rows(from, to - from));
    }

    /** This matrix with other values in the places of its own. */
    public SparseMatrix withValues(Tensor newValues) {
        require(newValues.shape().equals(values.shape()), "%s do not fit a %s", newValues, this);
        return new SparseMatrix(columns, starts, indices, newValues);
    }

    public SparseMatrix transposed() {
        int[] newStarts = new int[columns + 1];
        for (int column : indices) {
            newStarts[column + 1]++;
        }
        for (int column = 0; column < columns; column++) {
            newStarts[column + 1] += newStarts[column];
        }
        int[] next = newStarts.clone();
        int[] newIndices = new int[indices.length];
        double[] old = values.toDoubleArray();
        double[] moved = new double[old.length];
        for (int row = 0; row < rows(); row++) {
            for (int at = starts[row]; at < starts[row + 1]; at++) {
                int to = next[indices[at]]++;
                newIndices[to] = row;
                moved[to] = old[at];
            }
        }
        return new SparseMatrix(rows(), newStarts, newIndices, Tensor.of(dtype(), moved, moved.length));
    }

    public Tensor toDense() {
        return toDense(0, rows());
    }

    /** Hands out the rows in order with their zeros, a few million values at a time. */
    public void forEachDenseBatch(Consumer<Tensor> consumer) {
        int step = Math.max(1, (1 << 22) / Math.max(1, columns));
        for (int first = 0, count; first < rows(); first += count) {
            count = Math.min(step, rows() - first);
            consumer.accept(toDense(first, count));
        }
    }

    private Tensor toDense(int first, int count) {
        Buffer source = values.values();
        return Tensor.build(dtype(), Shape.of(count, columns), target -> {
            for (int row = 0; row < count; row++) {
                for (int at = starts[first + row]; at < starts[first + row + 1]; at++) {
                    Buffers.copy(source, at, target, row * columns + indices[at], 1);
                }
            }
        });
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SparseMatrix matrix
                && columns == matrix.columns
                && Arrays.equals(starts, matrix.starts)
                && Arrays.equals(indices, matrix.indices)
                && values.equals(matrix.values);
    }

    @Override
    public int hashCode() {
        return Objects.hash(columns, Arrays.hashCode(indices));
    }

    @Override
    public String toString() {
        return dtype() + " sparse matrix (" + rows() + ", " + columns + ") with " + nonZeros() + " values";
    }
}
