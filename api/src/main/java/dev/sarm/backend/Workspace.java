package dev.sarm.backend;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.ops.Binary;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Device;
import dev.sarm.spi.Element;
import dev.sarm.spi.Kernel;
import dev.sarm.spi.Memory;
import dev.sarm.spi.Operation;
import dev.sarm.spi.RangeTask;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.TreeSum;
import dev.sarm.spi.View;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/**
 * Matrices that stay resident on a backend, and the operations on them. Every operation writes into a given
 * destination, which must not overlap an input unless the method says so.
 *
 * <p>Closing frees everything that the workspace and its scopes made; any use after that throws. Several threads may
 * share a workspace if they write to different memory.
 */
public final class Workspace implements AutoCloseable {
    private static final int MOST_HEAP_BLOCK_VALUES = 1 << 24;

    private final Device device;
    private final Backend backend;
    private final Arena arena;

    Workspace(Backend backend, Device device) {
        this(backend, device, new Arena(device));
    }

    private Workspace(Backend backend, Device device, Arena arena) {
        this.backend = backend;
        this.device = device;
        this.arena = arena;
    }

    /** A workspace for temporary matrices: it can use this one's, and closing it frees only its own. */
    public Workspace scope() {
        return new Workspace(backend, device, arena.child());
    }

    /** A workspace of the same backend in float64, which is closed with this one. The two share no matrices. */
    public Workspace inFloat64() {
        return own(backend.withDType(DType.FLOAT64)::open, Workspace::close);
    }

    /** The operations on sparse codes. What they prepare lives as long as this workspace. */
    public SparseOperations sparse() {
        return new SparseOperations(this, device, arena);
    }

    /** The operations of convolutional sparse coding. What they prepare lives as long as this workspace. */
    public ConvolutionalOperations convolutional() {
        return new ConvolutionalOperations(this, device, arena);
    }

    /** The operations on groups of similar patches. */
    public GroupOperations groups() {
        return new GroupOperations(this, arena);
    }

    public DType dtype() {
        return backend.dtype();
    }

    /** How many rows of this length the backend likes in one block. It does not depend on the thread count. */
    public int blockRows(long columns) {
        return device.blockRows((int) Math.min(Integer.MAX_VALUE, columns));
    }

    /** As {@link #blockRows(long)}, where each row passes through the heap as so many values. A GPU's block would fill it. */
    public int blockRows(long columns, int heapValues) {
        return Math.clamp(MOST_HEAP_BLOCK_VALUES / Math.max(1, heapValues), 1, blockRows(columns));
    }

    /** The bytes that an algorithm may plan to keep resident. */
    public long memoryBudget() {
        return Math.min(backend.memoryBudget(), device.memoryBudget());
    }

    /** As {@link #memoryBudget}, for copies that change no result. It is less on a GPU that other programs use. */
    public long cacheBudget() {
        return Math.min(memoryBudget(), device.cacheBudget());
    }

    /** As {@link #memoryBudget}, for what an algorithm keeps on the heap, which a GPU's memory may far exceed. */
    public long heapBudget() {
        return Math.min(memoryBudget(), Device.HEAP_BUDGET);
    }

    /**
     * Runs tasks 0 to {@code tasks} − 1 within the thread budget. Work inside a task spreads to idle cores too.
     *
     * @throws CancellationException if the caller is interrupted
     */
    public void parallel(int tasks, IntConsumer task) {
        if (tasks == 1) {
            ThreadBudget.cancelIfInterrupted();
            task.accept(0); // Leaves the cores to the operations inside.
        } else {
            ThreadBudget.run(device.threads(), tasks, task);
        }
    }

    /**
     * A way to add up terms that are computed as {@link #parallel} tasks, with the same bits on any number of threads.
     *
     * @param spare makes room for a partial sum
     * @param addTo adds its first argument to its second
     */
    public <T> TreeSum<T> treeSum(Supplier<T> spare, BiConsumer<T, T> addTo) {
        return new TreeSum<>(device.threads(), new ScratchPool<>(spare), addTo);
    }

    /** Cuts a count into even blocks of at most so many rows, and runs a task on each as {@link #parallel} does. */
    public void forEachBlock(int count, int mostRows, RangeTask task) {
        int size = Counts.evenSize(Math.max(1, count), mostRows);
        parallel(Math.ceilDiv(count, size), task.onPiece(count, size));
    }

    /**
     * Applies a function of each row in blocks, each with a scope of its own.
     *
     * @param width about how many values it needs for each row
     */
    public void mapBlocks(long width, Matrix in, Matrix out, BlockFunction function) {
        forEachBlock(in.rows(), blockRows(width), (first, rows) -> {
            try (Workspace scope = scope()) {
                scope.copy(function.apply(scope, in.rows(first, rows)), out.rows(first, rows));
            }
        });
    }

    /** A new matrix of zeros. */
    public Matrix zeros(int rows, int columns) {
        int size = Shape.of(rows, columns).size();
        require(size > 0, "a matrix needs at least one row and one column");
        Arena.Owned<Memory> memory = arena.own(() -> device.allocate(Element.VALUE, size), device::free);
        return new Matrix(device, memory.resource(), View.dense(memory.value(), rows, columns), 0);
    }

    /** A new matrix with a row for each entry of the tensor's first axis. */
    public Matrix upload(Tensor tensor) {
        int columns = tensor.shape().rowShape().size();
        Matrix matrix = zeros(tensor.shape().extent(0), columns);
        upload(tensor, matrix);
        return matrix;
    }

    /** A new matrix of one row. */
    public Matrix row(double... values) {
        return upload(Tensor.of(values, 1, values.length));
    }

    /** Overwrites a matrix with a tensor of as many values. */
    public void upload(Tensor tensor, Matrix target) {
        upload(tensor.values(), target);
    }

    /** Overwrites a matrix with all of a float or double buffer of as many values. */
    public void upload(Buffer source, Matrix target) {
        require(
                source instanceof FloatBuffer || source instanceof DoubleBuffer,
                "the buffer must hold floats or doubles");
        require(source.limit() == target.view.size(), "%s values do not fit a %s matrix", source.limit(), target);
        arena.run(() -> device.upload(source, target.view), target);
    }

    public Tensor download(Matrix source) {
        return Tensor.build(dtype(), Shape.of(source.rows(), source.columns()), values -> download(source, values, 0));
    }

    /** Writes a matrix into a float or double buffer, from the given index on. */
    public void download(Matrix source, Buffer target, int index) {
        require(
                target instanceof FloatBuffer || target instanceof DoubleBuffer,
                "the buffer must hold floats or doubles");
        Buffer part = target.slice(index, source.view.size());
        arena.run(() -> device.download(source.view, part), source);
    }

    public void fill(double value, Matrix out) {
        arena.run(() -> device.fill(value, out.view), out);
    }

    /** out = function(in), perhaps in place. */
    public void map(Unary function, Matrix in, Matrix out) {
        out.requireShape(in.rows(), in.columns());
        out.requireApartOrSame(in);
        arena.run(() -> device.map(function, in.view, out.view), in, out);
    }

    /** out = function(a, b), perhaps in place. A {@code b} of one row, one column or one value is repeated to fit. */
    public void zip(Binary function, Matrix a, Matrix b, Matrix out) {
        out.requireShape(a.rows(), a.columns());

        out.requireApartOrSame(a);
        out.requireApartOrSame(b);
        View repeated = b.repeated(a.rows(), b.columns() == 1 ? 1 : a.columns());
        arena.run(() -> device.zip(function, a.view, repeated, out.view), a, b, out);
    }

    /** out = α a + β out, perhaps in place. With β = 0 the old output is ignored, even if it is NaN. */
    public void addScaled(double alpha, Matrix a, double beta, Matrix out) {
        out.requireShape(a.rows(), a.columns());
        out.requireApartOrSame(a);
        arena.run(() -> device.addScaled(alpha, a.view, beta, out.view), a, out);
    }

    public void copy(Matrix source, Matrix out) {
        addScaled(1, source, 0, out);
    }

    public void transpose(Matrix in, Matrix out) {
        out.requireShape(in.columns(), in.rows());
        out.requireApartFrom(in);
        arena.run(() -> device.transpose(in.view, out.view), in, out);
    }

    /** Reduces each row to one value, giving a column. */
    public void reduceRows(Reduction function, Matrix in, Matrix out) {
        out.requireShape(in.rows(), 1);
        out.requireApartFrom(in);
        arena.run(() -> device.reduceRows(function, in.view, out.view), in, out);
    }

    /** Reduces each row to one value, on the heap. */
    public double[] reduceRows(Reduction function, Matrix in) {
        try (Workspace scope = scope()) {
            Matrix column = scope.zeros(in.rows(), 1);
            scope.reduceRows(function, in, column);
            return scope.download(column).toDoubleArray();
        }
    }

    /** Reduces each column to one value, giving a row. */
    public void reduceColumns(Reduction function, Matrix in, Matrix out) {
        out.requireShape(1, in.columns());
        out.requireApartFrom(in);
        arena.run(() -> device.reduceColumns(function, in.view, out.view), in, out);
    }

    /** The column of the first largest value in each row. */
    public int[] argMax(Matrix in) {
        return arena.call(() -> device.argMax(in.view), in);
    }

    /** out[i] = source[rows[i]], or zeros where rows[i] is -1. */
    public void gather(Matrix source, int[] rows, Matrix out) {
        out.requireShape(rows.length, source.columns());
        out.requireApartFrom(source);
        int[] checked = checkedRows(rows, source);
        arena.run(() -> device.gather(source.view, checked, out.view), source, out);
    }

    /** A new matrix of the given rows, as {@link #gather} writes them. */
    public Matrix select(Matrix source, int[] rows) {
        Matrix selected = zeros(rows.length, source.columns());
        gather(source, rows, selected);
        return selected;
    }

    /** out[rows[i]] += source[i] in the order of i, skipping each rows[i] of -1. */
    public void scatterAdd(Matrix source, int[] rows, Matrix out) {
        source.requireShape(rows.length, out.columns());
        out.requireApartFrom(source);
        int[] checked = checkedRows(rows, out);
        arena.run(() -> device.scatterAdd(source.view, checked, out.view), source, out);
    }

    private static int[] checkedRows(int[] rows, Matrix matrix) {
        int[] copy = rows.clone();
        for (int row : copy) {
            if (row != -1) {
                Objects.checkIndex(row, matrix.rows());
            }
        }
        return copy;
    }

    /** c = α op(a) op(b) + β c. With β = 0 the old c is ignored. */
    public void gemm(Product product, double alpha, Matrix a, Matrix b, double beta, Matrix c) {
        int depth = product.transposesA() ? a.rows() : a.columns();
        require(
                depth == (product.transposesB() ? b.columns() : b.rows()),
                "cannot form %s of %s and %s",
                product,
                a,
                b);
        c.requireShape(product.transposesA() ? a.columns() : a.rows(), product.transposesB() ? b.rows() : b.columns());
        c.requireApartFrom(a);
        c.requireApartFrom(b);
        ThreadBudget.cancelIfInterrupted();
        arena.run(() -> device.gemm(product, alpha, a.view, b.view, beta, c.view), a, b, c);
    }

    /** A new matrix that holds op(a) op(b). */
    public Matrix multiply(Product product, Matrix a, Matrix b) {
        Matrix c =
                zeros(product.transposesA() ? a.columns() : a.rows(), product.transposesB() ? b.rows() : b.columns());
        gemm(product, 1, a, b, 0, c);
        return c;
    }

    /**
     * c = op(a) op(b) for each row, which holds a whole matrix. An {@code a} of one row serves all products.
     *
     * @param depth the terms in each sum, from which the matrices' shapes follow
     */
    public void gemmEach(Product product, int depth, Matrix a, Matrix b, Matrix c) {
        require(
                depth > 0 && a.columns() % depth == 0 && b.columns() % depth == 0,
                "the rows of %s and %s are not matrices with a side of %s",
                a,
                b,
                depth);
        c.requireShape(
                b.rows(), Shape.of(a.columns() / depth, b.columns() / depth).size());
        c.requireApartFrom(a);
        c.requireApartFrom(b);
        arena.run(
                new Operation.GemmEach(product, depth, a.repeated(b.rows(), a.columns()), b.view, c.view),
                () -> new Composed(this).gemmEach(product, depth, a, b, c),
                a,
                b,
                c);
    }

    /** c = α aᵀa + β c, for a symmetric c. Both triangles are written. */
    public void syrk(double alpha, Matrix a, double beta, Matrix c) {
        c.requireShape(a.columns(), a.columns());
        c.requireApartFrom(a);
        arena.run(
                new Operation.Syrk(alpha, a.view, beta, c.view),
                () -> new Composed(this).syrk(alpha, a, beta, c),
                a,
                c);
    }

    /**
     * Replaces a symmetric matrix by the lower triangular L for which it equals L Lᵀ.
     *
     * @throws ArithmeticException if the matrix is not positive definite
     */
    public void cholesky(Matrix a) {
        a.requireShape(a.rows(), a.rows());
        arena.run(
                () -> {
                    if (!device.cholesky(a.view)) {
                        throw new ArithmeticException("the " + a + " matrix is not positive definite");
                    }
                },
                a);
    }

    /** Replaces b by the x that solves L Lᵀ x = b, for a factor L from {@link #cholesky}. */
    public void choleskySolve(Matrix factor, Matrix b) {
        factor.requireShape(b.rows(), b.rows());
        b.requireApartFrom(factor);
        arena.run(() -> device.choleskySolve(factor.view, b.view), factor, b);
    }

    /**
     * The eigenvalues of a symmetric matrix as a row, largest first, and its unit eigenvectors as rows. The entry of
     * largest magnitude in each vector is positive.
     *
     * @throws ArithmeticException if the matrix is not finite
     */
    public void eigen(Matrix a, Matrix values, Matrix vectors) {
        a.requireShape(a.rows(), a.rows());
        values.requireShape(1, a.rows());
        vectors.requireShape(a.rows(), a.rows());
        values.requireApartFrom(a);
        vectors.requireApartFrom(a);
        vectors.requireApartFrom(values);
        arena.run(() -> device.eigen(a.view, values.view, vectors.view), a, values, vectors);
    }

    /** The DFT of each row as a real (height, width) map: (height, width / 2 + 1) pairs of real and imaginary parts. */
    public void fft(int height, int width, Matrix maps, Matrix spectra) {
        requireSpectra(height, width, maps, spectra);
        arena.run(() -> device.fft(height, width, maps.view, spectra.view), maps, spectra);
    }

    /** The inverse of {@link #fft}, divided by height · width. */
    public void inverseFft(int height, int width, Matrix spectra, Matrix maps) {
        requireSpectra(height, width, maps, spectra);
        arena.run(() -> device.inverseFft(height, width, spectra.view, maps.view), maps, spectra);
    }

    private static void requireSpectra(int height, int width, Matrix maps, Matrix spectra) {
        maps.requireShape(spectra.rows(), Shape.of(height, width).size());
        spectra.requireShape(maps.rows(), Shape.of(height, width / 2 + 1, 2).size());
        maps.requireApartFrom(spectra);
    }

    /** A copy of a finite matrix that takes one byte a value. */
    public QuantizedMatrix quantize(Matrix source) {
        return new QuantizedMatrix(this, device, arena, source.rows(), source.columns()).round(source);
    }

    /** A matrix of this shape from {@link QuantizedMatrix#toBytes}. */
    public QuantizedMatrix quantized(ByteBuffer bytes, int rows, int columns) {
        return new QuantizedMatrix(this, device, arena, rows, columns).read(bytes);
    }

    /** Makes something that is released when this workspace is closed. */
    public <T> T own(Supplier<T> create, Consumer<T> release) {
        return arena.own(create, release).value();
    }

    /** Prepares to add input × weights to an output, for weights that will serve many products and stay as they are. */
    public Transform prepareProduct(Matrix weights) {
        return prepare(
                arena.fuse(new Operation.MultiplyBy(weights.view), weights),
                () -> (in, out) -> gemm(Product.A_B, 1, in, weights, 1, out),
                weights.rows(),
                weights.columns());
    }

    /** Prepares a convolution of matrices with one image in each row. */
    public Transform prepare(Convolution convolution) {
        return prepare(
                arena.fuse(new Operation.Convolve(convolution)),
                () -> new ComposedConvolution(this, convolution),
                convolution.input().size(),
                convolution.output().size());
    }

    private Transform prepare(
            Arena.Owned<Optional<Kernel.OnRows>> fused,
            Supplier<Transform> composition,
            int inputSize,
            int outputSize) {

        Transform unchecked = fused.value()
                .<Transform>map(kernel ->
                        (in, out) -> arena.run(fused.resource(), () -> kernel.run(in.view, out.view), in, out))
                .orElseGet(composition);
        return (in, out) -> {
            in.requireShape(in.rows(), inputSize);
            out.requireShape(in.rows(), outputSize);
            out.requireApartFrom(in);
            unchecked.apply(in, out);
        };
    }

    @Override
    public void close() {
        arena.close();
    }
}
