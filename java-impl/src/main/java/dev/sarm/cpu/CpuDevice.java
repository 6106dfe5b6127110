package dev.sarm.cpu;

import dev.sarm.ops.Binary;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Device;
import dev.sarm.spi.Kernel;
import dev.sarm.spi.Memory;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.View;
import dev.sarm.tensor.DType;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** A {@link Device} made of single-threaded {@link CpuParts}. Operations off the hot paths are plain loops here. */
public final class CpuDevice implements Device {
    /** A block of this many values stays within a core's share of the cache. */
    private static final int BLOCK_VALUES = 1 << 19;

    private static final int MOST_BLOCK_ROWS = 256;

    /** Less element-wise work than this is not worth waking a thread. */
    private static final int TASK_VALUES = 1 << 17;

    private final CpuParts parts;
    private final ElementKernels elements;
    private final int threads;
    private final TiledProducts products;
    private final Factorizations factorizations;

    public CpuDevice(CpuParts parts, int threads) {
        this.parts = parts;
        this.threads = threads;
        elements = parts.elements();
        products = new TiledProducts(parts, threads);
        factorizations = new Factorizations(parts);
    }

    @Override
    public int threads() {
        return threads;
    }

    @Override
    public int blockRows(int columns) {
        return Integer.highestOneBit(Math.max(1, Math.min(MOST_BLOCK_ROWS, BLOCK_VALUES / Math.max(1, columns))));
    }

    /** The heap limit is the user's word on memory, so it also bounds a backend that allocates outside the heap. */
    @Override
    public long memoryBudget() {
        return Runtime.getRuntime().maxMemory() / 2;
    }

    @Override
    public Memory allocate(int count) {
        return parts.allocator().values(count);
    }

    @Override
    public Memory allocateBytes(int count) {
        return parts.allocator().bytes(count);
    }

    @Override
    public void free(Memory memory) {
        parts.allocator().free(memory);
    }

    @Override
    public void upload(Buffer source, View target) {
        parts.write(source, target);
    }

    @Override
    public void download(View source, Buffer target) {
        parts.read(source, target);
    }

    @Override
    public void fill(double value, View out) {
        byRows(out, (first, count) -> elements.fill(value, out.rows(first, count)));
    }

    @Override
    public void map(Unary function, View in, View out) {
        byRows(out, (first, count) -> {
            double[] values = parts.read(in.rows(first, count));
            for (int i = 0; i < values.length; i++) {
                values[i] = switch (function) {
                    case SQRT -> Math.sqrt(values[i]);
                    case EXP -> StrictMath.exp(values[i]); // Math.exp may round differently once it is compiled.
                    case RECIPROCAL_OR_ZERO -> Math.abs(values[i]) < smallestNormal() ? 0 : 1 / values[i];
                };
            }
            parts.write(values, out.rows(first, count));
        });
    }

    private double smallestNormal() {
        return parts.dtype() == DType.FLOAT32 ? Float.MIN_NORMAL : Double.MIN_NORMAL;
    }

    @Override
    public void zip(Binary function, View a, View b, View out) {
        byRows(
                out,
                (first, count) ->
                        elements.zip(function, a.rows(first, count), b.rows(first, count), out.rows(first, count)));
    }

    @Override
    public void addScaled(double alpha, View a, double beta, View out) {
        byRows(out, (first, count) -> elements.addScaled(alpha, a.rows(first, count), beta, out.rows(first, count)));
    }

    @Override
    public void reduceRows(Reduction function, View in, View out) {
        byRows(in, (first, count) -> elements.reduceRows(function, in.rows(first, count), out.rows(first, count)));
    }

    @Override
    public void reduceColumns(Reduction function, View in, View out) {
        if (function == Reduction.MAX || function == Reduction.MIN) {
            elements.addScaled(1, in.row(0), 0, out);
            View running = new View(out.start(), in.rows(), in.columns(), 0);
            elements.zip(function == Reduction.MAX ? Binary.MAX : Binary.MIN, running, in, running);
            return;
        }
        int columns = in.columns();
        double[] totals = new double[columns];
        for (int first = 0, count; first < in.rows(); first += count) {
            count = Math.min(taskRows(in), in.rows() - first);
            double[] values = parts.read(in.rows(first, count));
            for (int row = 0; row < count; row++) {
                for (int j = 0; j < columns; j++) {
                    double value = values[row * columns + j];
                    totals[j] = function == Reduction.PEAK
                            ? Math.max(totals[j], Math.abs(value))
                            : totals[j] + (function == Reduction.NORM ? value * value : value);
                }
            }
        }
        parts.write(
                function == Reduction.NORM
                        ? Arrays.stream(totals).map(Math::sqrt).toArray()
                        : totals,
                out);
    }

    @Override
    public int[] argMax(View in) {
        int[] best = new int[in.rows()];
        int columns = in.columns();
        byRows(in, (first, count) -> {
            double[] values = parts.read(in.rows(first, count));
            for (int row = 0; row < count; row++) {
                double largest = Double.NEGATIVE_INFINITY;
                for (int j = 0; j < columns; j++) {
                    if (values[row * columns + j] > largest) {
                        largest = values[row * columns + j];
                        best[first + row] = j;
                    }
                }
            }
        });
        return best;
    }

    @Override
    public void gather(View source, int[] rows, View out) {
        byRows(out, (first, count) -> {
            for (int i = first; i < first + count; i++) {
                if (rows[i] < 0) {
                    elements.fill(0, out.row(i));
                } else {
                    elements.addScaled(1, source.row(rows[i]), 0, out.row(i));
                }
            }
        });
    }

    @Override
    public void scatterAdd(View source, int[] rows, View out) {
        for (int i = 0; i < rows.length; i++) {
            if (rows[i] >= 0) {
                elements.addScaled(1, source.row(i), 1, out.row(rows[i]));
            }
        }
    }

    @Override
    public void quantize(View in, View low, View inverseStep, Memory bytes) {
        byRows(
                in,
                (first, count) ->
                        elements.quantize(in.rows(first, count), low, inverseStep, bytes.plus(first * in.columns())));
    }

    @Override
    public void dequantize(Memory bytes, View low, View step, View out) {
        byRows(
                out,
                (first, count) ->
                        elements.dequantize(bytes.plus(first * out.columns()), low, step, out.rows(first, count)));
    }

    @Override
    public void gemm(Product product, double alpha, View a, View b, double beta, View c) {
        products.gemm(product, alpha, a, b, beta, c);
    }

    @Override
    public void syrk(double alpha, View a, double beta, View c) {
        products.syrk(alpha, a, beta, c);
    }

    @Override
    public boolean cholesky(View a) {
        AtomicBoolean definite = new AtomicBoolean();
        onOneCore(() -> definite.set(factorizations.cholesky(a)));
        return definite.get();
    }

    @Override
    public void choleskySolve(View factor, View b) {
        onOneCore(() -> factorizations.choleskySolve(factor, b));
    }

    @Override
    public void eigen(View a, View values, View vectors) {
        onOneCore(() -> factorizations.eigen(a, values, vectors));
    }

    @Override
    public void fft(int height, int width, View maps, View spectra) {
        byRows(
                maps,
                (first, count) ->
                        parts.fourier().forward(height, width, maps.rows(first, count), spectra.rows(first, count)));
    }

    @Override
    public void inverseFft(int height, int width, View spectra, View maps) {
        byRows(maps, (first, count) -> {
            View part = maps.rows(first, count);
            parts.fourier().inverse(height, width, spectra.rows(first, count), part);
            elements.addScaled(1.0 / part.columns(), part, 0, part);
        });
    }

    @Override
    public Optional<Kernel> prepare(Convolution convolution) {
        return Optional.of(CpuConvolution.prepare(convolution, parts, threads));
    }

    @Override
    public void close() {
        parts.fourier().close();
    }

    private interface RowTask {
        void run(int first, int count);
    }

    private static int taskRows(View view) {
        return Counts.evenSize(view.rows(), TASK_VALUES / view.columns());
    }

    private void byRows(View view, RowTask task) {
        int rows = taskRows(view);
        if (rows == view.rows()) {
            task.run(0, rows);
        } else {
            ThreadBudget.run(
                    threads,
                    Counts.pieces(view.rows(), rows),
                    index -> task.run(index * rows, Math.min(rows, view.rows() - index * rows)));
        }
    }

    private static void onOneCore(Runnable work) {
        ThreadBudget.run(1, 1, only -> work.run());
    }
}
