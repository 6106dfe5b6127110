package dev.sarm.cpu;

import dev.sarm.ops.Binary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.FilterBank;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Device;
import dev.sarm.spi.Element;
import dev.sarm.spi.Fusions;
import dev.sarm.spi.Kernel;
import dev.sarm.spi.Memory;
import dev.sarm.spi.Operation;
import dev.sarm.spi.RangeTask;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.SparseView;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.TreeSum;
import dev.sarm.spi.View;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** A {@link Device} made of single-threaded {@link CpuParts}.  */
public final class CpuDevice implements Device {

    /** Less element-wise work than this is not worth waking a thread. */
    private static final int TASK_VALUES = 1 << 17;

    /** The codes in one term of a filter gradient. */
    private static final int GRADIENT_CODES = 1 << 14;

    /** A DFT takes about this many times as long as an element-wise pass. */
    private static final int FOURIER_COST = 16;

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
    public Fusions fusions() {
        AtomSweeps sweeps = new AtomSweeps(parts, threads);
        SparseLoops loops = new SparseLoops(parts, threads);
        return new Fusions()
                .offer(
                        Operation.Convolve.class,
                        op -> !CpuConvolution.productsAreCheaper(op.convolution()),
                        op -> owning(memory -> new CpuConvolution(op.convolution(), parts, threads, memory)))
                .offer(
                        Operation.MultiplyBy.class,
                        op -> owning(
                                memory -> new PackedWeights(op.weights(), parts, memory).accumulating(threads, memory)))
                .offer(Operation.Syrk.class, op -> () -> products.syrk(op))
                .offer(
                        Operation.Encode.class,
                        op -> !(op.problem() instanceof CodingProblem.GroupLasso),
                        op -> owning(memory -> new CpuCoder(op, this, parts, memory)))
                .offer(
                        Operation.KeepLargest.class,
                        op -> () -> byRows(
                                op.rows(),
                                (first, size) ->
                                        hosted.keepLargest(op.count(), op.rows().rows(first, size))))
                .offer(Operation.AddSkippingZeros.class, op -> () -> sparse.addProduct(op.a(), op.b(), op.c()))
                .offer(
                        Operation.TransposeSparse.class,
                        op -> SparseLoops.suit(op.in()),
                        op -> () -> loops.transpose(op.in(), op.out()))
                .offer(Operation.AddSparseGram.class, op -> SparseLoops.suit(op.codes()), op -> () -> loops.addGram(op))
                .offer(Operation.MatchPatches.class, op -> () -> onOneCore(() -> new CpuGroups(parts).match(op)))
                .offer(Operation.FilterGroups.class, op -> () -> onOneCore(() -> new CpuGroups(parts).filter(op)))
                .offer(Operation.RefitAtoms.class, op -> () -> sweeps.refit(op))
                .offer(Operation.DescendAtoms.class, op -> () -> sweeps.descend(op))
                .offer(Operation.DescendCodes.class, op -> () -> sweeps.descendCodes(op))
                .offer(
                        Operation.StepCodes.class,
                        op -> !CpuCodeStep.fourierIsCheaper(op.bank(), parts.dtype()),
                        op -> owning(memory -> new CpuCodeStep(op.bank(), parts, threads, memory)))
                .offer(
                        Operation.FilterGradient.class,
                        op -> () -> filterGradient(op.bank(), op.codes(), op.canvases(), op.out()));
    }

    private <K extends Kernel> K owning(Function<Allocations, K> kernel) {
        return Allocations.handOver(parts, kernel);
    }

    @Override
    public Memory allocate(Element element, int count) {
        return switch (element) {
            case VALUE -> parts.allocator().values(count);
            case INT -> parts.allocator().ints(count);
            case BYTE -> parts.allocator().bytes(count);
        };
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
        byMaps(
                maps,
                (first, count) ->
                        parts.fourier().forward(height, width, maps.rows(first, count), spectra.rows(first, count)));
    }

    @Override
    public void inverseFft(int height, int width, View spectra, View maps) {
        byMaps(maps, (first, count) -> {
            View part = maps.rows(first, count);
            parts.fourier().inverse(height, width, spectra.rows(first, count), part);
            elements.addScaled(1.0 / part.columns(), part, 0, part);
        });
    }

    @Override
    public void addProduct(double alpha, SparseView a, View b, View c) {
        sparse.addProduct(alpha, a, b, c);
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

    private void filterGradient(FilterBank bank, View codes, View canvases, View out) {
        int line = bank.width() * bank.count();
        CanvasBands bands = CanvasBands.of(bank, GRADIENT_CODES / line);
        int terms = bank.image().depth() * bands.count();
        double[] gradient = new double[out.size()];
        new TreeSum<>(
                        threads,
                        new ScratchPool<>(() -> new double[out.size()]),
                        (part, total) -> Arrays.setAll(total, i -> total[i] + part[i]))
                .run(
                        codes.rows() * terms,
                        (sum, term) -> {
                            int slice = term % terms / bands.count();
                            int band = term % bands.count();
                            Memory first = codes.row(term / terms)
                                    .start()
                                    .plus((slice * bank.height() + bands.top(band)) * line);
                            Arrays.fill(sum, 0);
                            hosted.addFilterGradient(
                                    bands,
                                    slice,
                                    band,
                                    View.dense(first, bands.rows(band), line),
                                    canvases.row(term / terms).start(),
                                    sum);
                        },
                        gradient);
        parts.write(gradient, out);
    }

    @Override
    public void close() {
        parts.fourier().close();
        lasting.close();
    }

    private void byRows(View view, RangeTask task) {
        byRows(view, TASK_VALUES, task);
    }

    private void byMaps(View maps, RangeTask task) {
        byRows(maps, TASK_VALUES / FOURIER_COST, task);
    }

    private void byRows(View view, int taskValues, RangeTask task) {
        int rows = Counts.evenSize(view.rows(), taskValues / view.columns());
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
