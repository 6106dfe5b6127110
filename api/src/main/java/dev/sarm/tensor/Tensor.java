package dev.sarm.tensor;

import static dev.sarm.tensor.InvalidInputException.require;

import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable row-major array of float32 or float64 values on the heap, safe to share between threads.
 *
 * <p>Samples and atoms are rows. Images are (n, height, width, channels).
 */
public final class Tensor {
    private final Shape shape;
    private final Buffer values;

    private Tensor(Shape shape, Buffer values) {
        require(
                shape.size() == values.limit(),
                "shape %s needs %s values, but there are %s",
                shape,
                shape.size(),
                values.limit());
        this.shape = shape;
        this.values = values;
    }

    /** A float32 tensor with a copy of the values. */
    public static Tensor of(float[] values, int... extents) {
        return new Tensor(Shape.of(extents), FloatBuffer.wrap(values.clone()));
    }

    /** A float64 tensor with a copy of the values. */
    public static Tensor of(double[] values, int... extents) {
        return new Tensor(Shape.of(extents), DoubleBuffer.wrap(values.clone()));
    }

    /** A float32 matrix with a copy of the rows, which must be equally long. */
    public static Tensor of(float[][] rows) {
        return ofRows(DType.FLOAT32, Arrays.stream(rows).map(FloatBuffer::wrap).toList());
    }

    /** A float64 matrix with a copy of the rows, which must be equally long. */
    public static Tensor of(double[][] rows) {
        return ofRows(DType.FLOAT64, Arrays.stream(rows).map(DoubleBuffer::wrap).toList());
    }

    private static Tensor ofRows(DType dtype, List<? extends Buffer> rows) {
        int columns = rows.isEmpty() ? 0 : rows.get(0).limit();
        return build(dtype, Shape.of(rows.size(), columns), values -> {
            for (int row = 0; row < rows.size(); row++) {
                require(
                        rows.get(row).limit() == columns,
                        "row %s has %s values, but row 0 has %s",
                        row,
                        rows.get(row).limit(),
                        columns);
                Buffers.copy(rows.get(row), 0, values, row * columns, columns);
            }
        });
    }

    /** A tensor of the values in the given precision. */
    public static Tensor of(DType dtype, double[] values, int... extents) {
        Tensor wrapped = new Tensor(Shape.of(extents), DoubleBuffer.wrap(values));
        return dtype == DType.FLOAT64 ? of(values, extents) : wrapped.as(dtype);
    }

    /** Gives the value in a row and a column. */
    public interface Entries {
        double at(int row, int column);
    }

    /** A float64 matrix of the given entries, which are asked for in row-major order. */
    public static Tensor table(int rows, int columns, Entries entries) {
        double[] values = new double[Shape.of(rows, columns).size()];
        Arrays.setAll(values, i -> entries.at(i / columns, i % columns));
        return new Tensor(Shape.of(rows, columns), DoubleBuffer.wrap(values));
    }

    /** A tensor written in place, with no copy. The writer gets a zeroed buffer of the dtype and must not keep it. */
    public static Tensor build(DType dtype, Shape shape, Consumer<Buffer> writer) {
        Buffer values = dtype.allocate(shape.size());
        writer.accept(values.duplicate());
        return new Tensor(shape, values);
    }

    public DType dtype() {
        return values instanceof FloatBuffer ? DType.FLOAT32 : DType.FLOAT64;
    }

    public Shape shape() {
        return shape;
    }

    /** The value at one index for each axis. */
    public double get(int... index) {
        require(index.length == shape.rank(), "shape %s needs %s indices, not %s", shape, shape.rank(), index.length);
        int flat = 0;
        for (int axis = 0; axis < index.length; axis++) {
            flat = flat * shape.extent(axis) + Objects.checkIndex(index[axis], shape.extent(axis));
        }
        return at(flat);
    }

    double at(int flat) {
        return values instanceof FloatBuffer floats ? floats.get(flat) : ((DoubleBuffer) values).get(flat);
    }

    /** A read-only {@link FloatBuffer} or {@link DoubleBuffer} over the values. */
    public Buffer values() {
        return values instanceof FloatBuffer floats
                ? floats.asReadOnlyBuffer()
                : ((DoubleBuffer) values).asReadOnlyBuffer();
    }

    public float[] toFloatArray() {
        float[] copy = new float[shape.size()];
        Buffers.copy(values, 0, FloatBuffer.wrap(copy), 0, copy.length);
        return copy;
    }

    public double[] toDoubleArray() {
        double[] copy = new double[shape.size()];
        Buffers.copy(values, 0, DoubleBuffer.wrap(copy), 0, copy.length);
        return copy;
    }

    /** An array for each entry of the first axis. */
    public float[][] toFloatRows() {
        return IntStream.range(0, shape.extent(0))
                .mapToObj(row -> rows(row, 1).toFloatArray())
                .toArray(float[][]::new);
    }

    /** An array for each entry of the first axis. */
    public double[][] toDoubleRows() {
        return IntStream.range(0, shape.extent(0))
                .mapToObj(row -> rows(row, 1).toDoubleArray())
                .toArray(double[][]::new);
    }

    /** The same values under another shape, with no copy. */
    public Tensor reshape(int... extents) {
        return new Tensor(Shape.of(extents), values);
    }

    /** {@code count} entries of the first axis from {@code first} on, with no copy. */
    public Tensor rows(int first, int count) {
        Shape row = shape.rowShape();
        Objects.checkFromIndexSize(first, count, shape.extent(0));
        return new Tensor(row.times(count), values.slice(first * row.size(), count * row.size()));
    }

    /** The values in the given precision. */
    public Tensor as(DType dtype) {
        return dtype == dtype()
                ? this
                : build(dtype, shape, target -> Buffers.copy(values, 0, target, 0, shape.size()));
    }

    /** How many values are not zero. */
    public int nonZeros() {
        int count = 0;
        for (int i = 0; i < shape.size(); i++) {
            count += at(i) == 0 ? 0 : 1;
        }
        return count;
    }

    /** The row-major position of the first NaN or infinity, or -1. */
    public int firstNonFinite() {
        return Buffers.firstNonFinite(values, 0, shape.size());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Tensor tensor && shape.equals(tensor.shape) && values.equals(tensor.values);
    }

    @Override
    public int hashCode() {
        return Objects.hash(shape, dtype().bytes());
    }

    @Override
    public String toString() {
        return dtype() + " tensor " + shape;
    }
}
