package dev.sarm.learn.data;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.DType;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/** Samples of one shape that can be read in any order, so that they need not all be in memory as floats. */
public interface Samples {
    int count();

    /** The shape of one sample: (features), (height, width) or (height, width, channels). */
    Shape shape();

    /** The samples at these positions, stacked along the first axis. Several threads may call this at once. */
    Tensor read(int[] positions);

    /** One sample for each entry of the tensor's first axis. */
    static Samples of(Tensor tensor) {
        require(tensor.shape().rank() >= 2, "samples need a shape of (count, ...), not %s", tensor.shape());
        return new TensorSamples(tensor, List.of());
    }

    /** Pictures that were stretched to one shape, with the {@link #aspectRatio} of each. */
    static Samples of(Tensor pictures, List<OptionalDouble> aspectRatios) {
        require(
                aspectRatios.size() == of(pictures).count()
                        && aspectRatios.stream()
                                .flatMapToDouble(OptionalDouble::stream)
                                .allMatch(ratio -> ratio > 0),
                "each picture needs one aspect ratio, which is above 0 if it is known");
        return new TensorSamples(pictures, List.copyOf(aspectRatios));
    }

    /**
     * A view of a buffer of floats or doubles, which may lie outside the heap. It must not change while it is in use.
     *
     * @param whole (count, ...)
     */
    static Samples viewing(Buffer values, Shape whole) {
        require(
                (values instanceof FloatBuffer || values instanceof DoubleBuffer)
                        && whole.rank() >= 2
                        && values.limit() == whole.size(),
                "the buffer does not hold floats or doubles for samples of %s",
                whole);
        return new BufferSamples(values, whole.extent(0), whole.rowShape());
    }

    /** One sample for each row of the matrix, which stays sparse. */
    static Samples of(SparseMatrix matrix) {
        return SparseSamples.of(matrix);
    }

    /** For samples that are stored without their zeros, the share of their values that is stored; otherwise 1. */
    default double density() {
        return 1;
    }

    /** As {@link #readFinite(int[])}, with a row of non-zero values for each sample. */
    default SparseMatrix readSparse(int[] positions) {
        return SparseMatrix.concat(Arrays.stream(positions)
                .mapToObj(position -> SparseMatrix.of(readFinite(new int[] {position})))
                .toList());
    }

    /** A sample of (time) or (time, channels). By default it is read whole. */
    default Recording recording(int position) {
        return Recording.of(read(new int[] {position}).reshape(shape().extents()));
    }

    /** What a model that is trained on these samples will remember of them. */
    default InputForm form() {
        return InputForm.measure(this);
    }

    /** What a sample is called, such as the name of its file. */
    default Optional<String> name(int position) {
        return Optional.empty();
    }

    /** For a picture that was stretched to the samples' shape, the width over the height that it had before. */
    default OptionalDouble aspectRatio(int position) {
        return OptionalDouble.empty();
    }

    /** A view of the samples at these positions. */
    default Samples select(int[] positions) {
        return new Selection(this, positions);
    }

    /** As {@link #read}, but refuses NaN and infinity, naming the sample and the position. */
    default Tensor readFinite(int[] positions) {
        Tensor stored = read(positions);
        return finite(stored, positions, stored.dtype());
    }

    /** As {@link #readFinite(int[])}, in the given precision. */
    default Tensor readFinite(int[] positions, DType dtype) {
        return finite(read(positions), positions, dtype);
    }

    private Tensor finite(Tensor stored, int[] positions, DType dtype) {
        Tensor batch = stored.as(dtype);
        int bad = batch.firstNonFinite();
        if (bad < 0) {
            return batch;
        }
        int[] index = shape().extents();
        int rest = bad;
        for (int axis = index.length - 1; axis >= 0; axis--) {
            index[axis] = rest % shape().extent(axis);
            rest /= shape().extent(axis);
        }
        double value = stored.reshape(stored.shape().size()).get(bad);
        throw new InvalidInputException(
                "sample " + positions[rest] + " has " + value + " at position " + Arrays.toString(index)
                        + " (counting from 0)" + (Double.isFinite(value) ? ", which is too large for " + dtype : ""));
    }

    /** Reads every sample once, so that NaN or infinity is refused before any long work. */
    default void requireFinite(DType dtype) {
        int batch = Math.max(1, (1 << 16) / Math.max(1, shape().size()));
        for (int first = 0, rows; first < count(); first += rows) {
            rows = Math.min(batch, count() - first);
            readFinite(IntStream.range(first, first + rows).toArray(), dtype);
        }
    }
}
