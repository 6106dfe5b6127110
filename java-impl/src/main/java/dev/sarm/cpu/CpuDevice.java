package dev.sarm.cpu;

import dev.sarm.ops.Binary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.FilterBank;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.spi.CodeStepKernel;
import dev.sarm.spi.CodingKernel;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Device;
import dev.sarm.spi.Kernel;
import dev.sarm.spi.Memory;
import dev.sarm.spi.RangeTask;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.TreeSum;
import dev.sarm.spi.View;
import dev.sarm.tensor.SparseMatrix;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** A {@link Device} made of single-threaded {@link CpuParts}.  */
public final class CpuDevice implements Device {
    /** A block of this many values stays within a core's share of the cache. */
    private static final int BLOCK_VALUES = 1 << 19;

    private static final int MOST_BLOCK_ROWS = 256;

    /** Less element-wise work than this is not worth waking a thread. */
    private static final int TASK_VALUES = 1 << 17;

    /** The codes in one term of a filter gradient. */
    private static final int GRADIENT_CODES = 1 << 14;

    private final CpuParts parts;
    private final ElementKernels elements;
    private final int threads;
    private final TiledProducts products;
    private final Factorizations factorizations;
    private final HostedLoops hosted;
    private final Allocations lasting;
    private final SparseProducts sparse;

    public CpuDevice(CpuParts parts, int threads) {
        this.parts = parts;
        this.threads = threads;
        elements = parts.elements();
        products = new TiledProducts(parts, threads);
        factorizations = new Factorizations(parts);
        hosted = new HostedLoops(parts);
        lasting = new Allocations(parts);
        sparse = new SparseProducts(parts, threads, lasting);
    }

    @Override
    public int threads() {
        return threads;
    }

    @Override
    public int blockRows(int columns) {
        return Integer.highestOneBit(Math.max(1, Math.min(MOST_BLOCK_ROWS, BLOCK_VALUES / Math.max(1, columns))));
    }

    @Override
    public long memoryBudget() {
        return HEAP_BUDGET; // It bounds a backend that allocates outside the heap too.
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
    public void uploadBytes(ByteBuffer source, Memory target) {
        parts.allocator().byteBuffer(target, source.limit()).put(0, source, 0, source.limit());
    }

    @Override
    public void downloadBytes(Memory source, ByteBuffer target) {
        target.put(0, parts.allocator().byteBuffer(source, target.limit()), 0, target.limit());
    }

    @Override
    public void fill(double value, View out) {
        byRows(out, (first, count) -> elements.fill(value, out.rows(first, count)));
    }

    @Override
    public void map(Unary function, View in, View out) {
        byRows(out, (first, count) -> elements.map(function, in.rows(first, count), out.rows(first, count)));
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
    public void transpose(View in, View out) {
        byRows(in, (first, count) -> elements.transpose(in.rows(first, count), out.columns(first, count)));
    }

    @Override
    public void reduceRows(Reduction function, View in, View out) {
        byRows(in, (first, count) -> elements.reduceRows(function, in.rows(first, count), out.rows(first, count)));
    }

    @Override
    public void reduceColumns(Reduction function, View in, View out) {
        new ColumnReductions(parts, threads).reduce(function, in, out);
    }

    @Override
    public int[] argMax(View in) {
        int[] best = new int[in.rows()];
        byRows(in, (first, count) -> hosted.argMax(in.rows(first, count), best, first));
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
    public void addProduct(double alpha, SparseMatrix a, View b, View c) {
        sparse.addProduct(alpha, a, b, c);
    }

    @Override
    public void addProduct(View a, View b, View c) {
        sparse.addProduct(a, b, c);
    }

    @Override
    public void refitAtoms(SparseMatrix users, View residuals, View atoms) {
        onOneCore(() -> sparse.refitAtoms(users, residuals, atoms));
    }

    @Override
    public void descendAtoms(View codeGram, View codeSignals, View atoms) {
        onOneCore(() -> sparse.descendAtoms(codeGram, codeSignals, atoms));
    }

    @Override
    public void keepLargest(int count, View rows) {
        byRows(rows, (first, size) -> hosted.keepLargest(count, rows.rows(first, size)));
    }

    @Override
    public void addSpectralProduct(boolean conjugate, View a, View b, View out) {
        if (out.stride() == 0) {
            elements.addSpectralProduct(conjugate, a, b, out);
        } else {
            byRows(
                    out,
                    (first, count) -> elements.addSpectralProduct(
                            conjugate, a.rows(first, count), b.rows(first, count), out.rows(first, count)));
        }
    }

    @Override
    public void filterGradient(FilterBank bank, View codes, View canvases, View out) {
        int line = bank.width() * bank.count();
        int bandRows = Counts.evenSize(bank.height(), GRADIENT_CODES / line);
        int bands = Counts.pieces(bank.height(), bandRows);
        double[] gradient = new double[out.size()];
        new TreeSum<>(
                        threads,
                        new ScratchPool<>(() -> new double[out.size()]),
                        (part, total) -> Arrays.setAll(total, i -> total[i] + part[i]))
                .run(
                        codes.rows() * bands,
                        (sum, term) -> {
                            int top = term % bands * bandRows;
                            View image = View.dense(codes.row(term / bands).start(), bank.height(), line);
                            Arrays.fill(sum, 0);
                            hosted.addFilterGradient(
                                    bank,
                                    image.rows(top, Math.min(bandRows, bank.height() - top)),
                                    top,
                                    canvases.row(term / bands),
                                    sum);
                        },
                        gradient);
        parts.write(gradient, out);
    }

    @Override
    public Optional<CodeStepKernel> prepare(FilterBank bank) {
        return CpuCodeStep.fourierIsCheaper(bank, parts.dtype())
                ? Optional.empty()
                : Optional.of(Allocations.handOver(parts, memory -> new CpuCodeStep(bank, parts, threads, memory)));
    }

    @Override
    public Optional<Kernel> prepareProduct(View weights) {
        return Optional.of(Allocations.handOver(
                parts, memory -> new PackedWeights(weights, parts, memory).accumulating(threads, memory)));
    }

    @Override
    public CodingKernel prepare(CodingProblem problem, View dictionary, long expectedSignals) {
        return Allocations.handOver(
                parts, memory -> new CpuCoder(problem, dictionary, expectedSignals, parts, threads, memory));
    }

    @Override
    public Optional<Kernel> prepare(Convolution convolution) {
        return CpuConvolution.productsAreCheaper(convolution)
                ? Optional.empty()
                : Optional.of(
                        Allocations.handOver(parts, memory -> new CpuConvolution(convolution, parts, threads, memory)));
    }

    @Override
    public void close() {
        parts.fourier().close();
        lasting.close();
    }

    private static int taskRows(View view) {
        return Counts.evenSize(view.rows(), TASK_VALUES / view.columns());
    }

    private void byRows(View view, RangeTask task) {
        int rows = taskRows(view);
        if (rows == view.rows()) {
            task.run(0, rows);
        } else {
            ThreadBudget.runPieces(threads, view.rows(), rows, task);
        }
    }

    private static void onOneCore(Runnable work) {
        ThreadBudget.run(1, 1, only -> work.run());
    }
}
