package dev.sarm.cpu;

import dev.sarm.ops.Extents;
import dev.sarm.ops.FilterBank;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Device;
import dev.sarm.spi.Kernel;
import dev.sarm.spi.Memory;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.View;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;

/**
 * The fused step on convolutional codes. A run of pixels is correlated with all filters and, while that is in cache,
 * added to its codes and shrunk; only the codes that survive are stamped. Each band of rows of each slice stamps on a
 * canvas of its own, and these are added in order, so the bands of one image can go to different threads.
 *
 * <p>A band's canvas is [row][slice of the filters][pixel], so that all the lines of a filter lie equally far apart.
 */
final class CpuCodeStep implements Kernel.OnCodes {
    /** In multiply-adds of the direct method, for one pixel and filter: two FFTs, and their products for a channel. */
    private static final int FOURIER_COST = 600;

    private static final int FOURIER_CHANNEL_COST = 80;

    private final Extents image;
    private final Extents window;
    private final CpuParts parts;
    private final int threads;
    private final Allocations memory;
    private final CanvasBands bands;
    private final SlabCorrelator correlator;
    private final Stamps stamps;
    private final ScratchPool<SlabCorrelator.Worker> workers;

    /** For one image: a row for each band of each slice, which holds its canvas and then its two measures. */
    private final ScratchPool<View> bandCanvases;

    CpuCodeStep(FilterBank bank, CpuParts parts, int threads, Allocations memory) {
        image = bank.image();
        window = bank.window();
        this.parts = parts;
        this.threads = threads;
        this.memory = memory;
        bands = CanvasBands.of(bank);
        correlator = new SlabCorrelator(bank, bands, parts, memory);
        stamps = stamps(bank);
        workers = new ScratchPool<>(() -> correlator.new Worker());
        bandCanvases = new ScratchPool<>(() -> memory.matrix(
                image.depth() * bands.count(),
                Shape.of(bands.coveredRows() * window.depth() + 1, stamps.canvasStride())
                        .size()));
    }

    private Stamps stamps(FilterBank bank) {
        int lanes = parts.tiles().lanes();
        int line = window.width() * bank.channels();
        int lines = window.depth() * window.height();
        int rowLength = Counts.roundUp(line, lanes);
        int filterStride = Counts.roundUp(lines * rowLength, SparseKernels.CHUNK_VECTORS * lanes);
        Memory weights = memory.zeros(bank.count(), filterStride);
        Tensor slices = bank.filters().reshape(bank.count() * window.depth(), window.height() * line);
        for (int slice = 0; slice < slices.shape().extent(0); slice++) {
            Memory first = weights.plus(slice / window.depth() * filterStride + slice % window.depth() * rowLength);
            parts.write(
                    slices.rows(slice, 1).values(), new View(first, window.height(), line, window.depth() * rowLength));
        }
        return new Stamps(
                bank.count(),
                correlator.responseStride(),
                bank.channels(),
                lines,
                rowLength,
                filterStride,
                Counts.roundUp(bands.pitch() * bank.channels() + lanes, 16) | 16,
                weights);
    }

    /** Whether FFTs are cheaper than this kernel, and their spectra fit in memory. */
    static boolean fourierIsCheaper(FilterBank bank, DType dtype) {
        double canvasPixels = bank.canvasExtents().size();
        double direct = bank.image().size() * SlabCorrelator.cost(bank);
        double bytes = canvasPixels * bank.count() * (bank.channels() + 8) * dtype.bytes();
        return canvasPixels * (FOURIER_COST + FOURIER_CHANNEL_COST * bank.channels()) < direct
                && bytes < Device.HEAP_BUDGET / 2.0;
    }

    @Override
    public void run(View drive, double threshold, boolean signed, View codes, View synthesis, View measures) {
        int slabs = Math.ceilDiv(image.depth(), correlator.slabDepth());
        ThreadBudget.run(
                threads,
                drive.rows(),
                row -> bandCanvases.use(canvases -> {
                    ThreadBudget.run(
                            threads,
                            slabs * bands.count(),
                            task -> workers.use(worker -> {
                                int front = task / bands.count() * correlator.slabDepth();
                                int band = task % bands.count();
                                worker.stage(drive.row(row).start(), front, band);
                                sweep(
                                        worker,
                                        front,
                                        band,
                                        threshold,
                                        signed,
                                        codes.row(row).start(),
                                        canvases);
                            }));
                    collect(canvases, synthesis.row(row), measures.row(row));
                }));
    }

    @Override
    public void close() {
        memory.close();
    }

    private void sweep(
            SlabCorrelator.Worker worker,
            int front,
            int band,
            double threshold,
            boolean signed,
            Memory codes,
            View canvases) {
        int slices = Math.min(correlator.slabDepth(), image.depth() - front);
        Memory[] stamped = new Memory[slices];
        Memory[] measures = new Memory[slices];
        for (int slice = 0; slice < slices; slice++) {
            View canvas = canvasOf(canvases, front + slice, band);
            parts.elements().fill(0, canvas);
            stamped[slice] = canvas.start();
            measures[slice] = measuresOf(canvas).start();
        }
        for (int row = 0, rows = bands.rows(band); row < rows; row++) {
            for (int x = 0; x < image.width(); x += correlator.runPixels()) {
                int pixels = Math.min(correlator.runPixels(), image.width() - x);
                Memory[] responses = worker.respond(row, x, pixels);
                for (int slice = 0; slice < slices; slice++) {
                    int pixel = ((front + slice) * image.height() + bands.top(band) + row) * image.width() + x;
                    parts.sparse()
                            .shrinkAndStamp(
                                    stamps,
                                    pixels,
                                    responses[slice],
                                    threshold,
                                    signed,
                                    codes.plus(pixel * stamps.filters()),
                                    stamped[slice].plus(row * rowStride() + x * stamps.channels()),
                                    measures[slice]);
                }
            }
        }
    }

    private int rowStride() {
        return window.depth() * stamps.canvasStride();
    }

    private View canvasOf(View canvases, int slice, int band) {
        return canvases.row(slice * bands.count() + band);
    }

    private static View measuresOf(View bandCanvas) {
        return bandCanvas.columns(bandCanvas.columns() - 2, 2);
    }

    private void collect(View canvases, View synthesis, View measures) {
        int depth = bands.canvas().depth();
        if (depth == 1) {
            collectSlice(canvases, synthesis, 0);
        } else {
            ThreadBudget.run(threads, depth, slice -> collectSlice(canvases, synthesis, slice));
        }
        for (int row = 0; row < canvases.rows(); row++) {
            parts.elements().addScaled(1, measuresOf(canvases.row(row)), row == 0 ? 0 : 1, measures);
        }
    }

    /** Adds up what all bands stamped on one slice of the canvas. */
    private void collectSlice(View canvases, View synthesis, int target) {
        int depth = bands.canvas().depth();
        int size = synthesis.columns() / depth;
        int channels = stamps.channels();
        parts.elements().fill(0, synthesis.columns(target * size, size));
        for (int behind = 0; behind < window.depth(); behind++) {
            int slice = Math.floorMod(target - behind, depth);
            for (int band = 0; slice < image.depth() && band < bands.count(); band++) {
                View stamped = new View(
                        canvasOf(canvases, slice, band).start().plus(behind * stamps.canvasStride()),
                        bands.coveredRows(),
                        bands.pitch() * channels,
                        rowStride());
                bands.forEachPiece(
                        synthesis.start(),
                        target,
                        band,
                        (row, pixel, piece) -> parts.elements()
                                .addScaled(
                                        1,
                                        stamped.block(row, piece.rows(), pixel * channels, piece.columns()),
                                        1,
                                        piece));
            }
        }
    }
}
