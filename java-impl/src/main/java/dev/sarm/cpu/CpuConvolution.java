package dev.sarm.cpu;

import dev.sarm.ops.Convolution;
import dev.sarm.spi.Kernel;
import dev.sarm.spi.Memory;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.View;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The fused convolution. An image goes through in bands of rows and panels of filters, and each panel is thresholded
 * and pooled while it is still in cache, so the full map of responses never exists.
 */
final class CpuConvolution implements Kernel.OnRows {
    private static final int FEW_PIXELS = 16;
    private static final int LARGE_BANK = 1 << 17;

    /** Small images share a task up to so many values, since threads contend for the workers. */
    private static final int MOST_PIECE_VALUES = 1 << 14;

    private final Convolution convolution;
    private final CpuParts parts;
    private final int threads;
    private final Allocations memory;
    private final FilterGeometry geometry;
    private final Correlator correlator;
    private final List<Memory> panels;
    private final List<Memory> normPanels;
    private final Memory thresholds;
    private final int cellStride;
    private final List<Optional<BandPooling>> poolings;
    private final ScratchPool<Worker> workers = new ScratchPool<>(Worker::new);

    CpuConvolution(Convolution convolution, CpuParts parts, int threads, Allocations memory) {
        this.convolution = convolution;
        this.parts = parts;
        this.threads = threads;
        this.memory = memory;
        geometry = FilterGeometry.of(
                convolution.input().extent(0),
                convolution.input().extent(1),
                convolution.filters(),
                convolution.normFilters().shape().extent(0),
                parts.tiles().lanes());
        correlator = cheapest();
        panels = pack(convolution.filters());
        normPanels = convolution.normShare() == 0 ? List.of() : pack(convolution.normFilters());
        cellStride = panels.size() * geometry.panelWidth();
        thresholds = memory.copyOf(thresholdsOfSlot());
        poolings = BandPooling.plan(convolution.pooling(), geometry, correlator, cellStride, memory);
    }

    /** Each small image would read all of a large bank for a few pixels. Products over many images read it once. */
    static boolean productsAreCheaper(Convolution convolution) {
        return convolution.input().extent(0) * convolution.input().extent(1) <= FEW_PIXELS
                && convolution.filters().shape().size() >= LARGE_BANK;
    }

    private Correlator cheapest() {
        int points = WinogradCorrelator.cost(geometry, 6) <= WinogradCorrelator.cost(geometry, 8) ? 6 : 8;
        double winograd = WinogradCorrelator.cost(geometry, points);
        double direct = DirectCorrelator.cost(geometry);
        // A norm belongs to a whole slot, so pixels that have norms cannot share one.
        int group = convolution.normShare() == 0 ? Integer.highestOneBit(geometry.lanes() / geometry.filters()) : 1;
        if (group > 1 && WindowCorrelator.cost(geometry, group) < Math.min(winograd, direct)) {
            return new WindowCorrelator(geometry, group, parts, memory);
        }
        return winograd < direct
                ? new WinogradCorrelator(geometry, points, parts.tiles(), memory)
                : new DirectCorrelator(geometry, parts.tiles(), memory);
    }

    private double[] thresholdsOfSlot() {
        double[] ofPixel = Arrays.copyOf(convolution.thresholds().toDoubleArray(), cellStride / correlator.group());
        return IntStream.range(0, cellStride)
                .mapToDouble(index -> ofPixel[index % ofPixel.length])
                .toArray();
    }

    private List<Memory> pack(Tensor filters) {
        int count = filters.shape().extent(0);
        List<Memory> packed = new ArrayList<>();
        for (int first = 0; first < count; first += geometry.panelWidth()) {
            Tensor panel = filters.rows(first, Math.min(geometry.panelWidth(), count - first));
            packed.add(memory.copyOf(correlator.pack(panel.toDoubleArray())));
        }
        return packed;
    }

    @Override
    public void run(View input, View output) {
        int piece = Math.max(
                1, Math.min(MOST_PIECE_VALUES / input.columns(), input.rows() / ThreadBudget.available(threads)));
        ThreadBudget.runPieces(
                threads,
                input.rows(),
                piece,
                (first, count) -> workers.use(worker -> {
                    for (int image = first; image < first + count; image++) {
                        worker.convolve(
                                input.row(image).start(), output.row(image).start());
                    }
                }));
    }

    @Override
    public void close() {
        memory.close();
    }

    /** The working memory of one thread. */
    private final class Worker {
        private final TileKernels kernels = parts.tiles();
        private final int width = geometry.panelWidth();
        private final int pixelSlots = correlator.bandRows() * correlator.outputPitch() + TileKernels.ROW_SLACK;
        private final int cells = convolution.pooling().rows().size()
                * convolution.pooling().columns().size();
        private final int filters = convolution.filters().shape().extent(0);
        private final int rowSlots = Math.ceilDiv(geometry.width(), correlator.group());
        private final PlaneLayout layout = correlator.layout();
        private final Memory planes = memory.zeros(layout.count(), layout.stride());
        private final Correlator.Band band = correlator.newBand(memory, planes);
        private final Memory panel = memory.zeros(pixelSlots, width);
        private final Memory squares = memory.zeros(pixelSlots, geometry.lanes());
        private final Memory norms = memory.zeros(pixelSlots);
        private final Memory lines = memory.zeros(
                poolings.stream()
                        .flatMap(Optional::stream)
                        .mapToInt(pooling -> pooling.down().windows())
                        .max()
                        .orElse(0),
                rowSlots + 1, // The vector at a line's last pixel may reach past it.
                width);
        private final Memory pooled = memory.zeros(cells, cellStride);

        void convolve(Memory image, Memory out) {
            View rows = View.dense(image, geometry.height(), geometry.width() * geometry.channels());
            for (int index = 0; index < poolings.size(); index++) {
                Optional<BandPooling> pooling = poolings.get(index);
                if (pooling.isPresent()) {
                    convolveBand(rows, index * correlator.bandRows(), pooling.get());
                }
            }
            kernels.finish(
                    new View(pooled, cells, filters, cellStride),
                    convolution.rootOffset().orElse(-1),
                    View.dense(out, cells, filters));
        }

        private void convolveBand(View image, int top, BandPooling pooling) {
            int rows = Math.min(correlator.bandRows(), geometry.height() - top);
            int pixels = (rows - 1) * correlator.outputPitch() + rowSlots;
            stage(image, top);
            band.begin(rows);
            for (Memory weights : normPanels) {
                band.respond(weights, panel);
                kernels.addSquares(panel, pixels, width, squares);
            }
            if (!normPanels.isEmpty()) {
                kernels.takeNorms(squares, pixels, convolution.normShare(), norms);
            }
            Memory target = pooled.plus(pooling.firstCell() * pooling.across().targetBatch());
            for (int index = 0; index < panels.size(); index++) {
                band.respond(panels.get(index), panel);
                if (convolution.rectified()) {
                    kernels.threshold(panel, pixels, width, thresholds.plus(index * width), norms);
                }
                kernels.pool(pooling.down(), panel, lines);
                kernels.pool(pooling.across(), lines, target.plus(index * width));
            }
        }

        /** Copies the rows that a band reads into the planes. */
        private void stage(View image, int top) {
            int first = top - geometry.margin();
            int count = correlator.bandRows() + geometry.side() - 1;
            int from = Math.max(0, -first);
            int to = Math.min(count, geometry.height() - first);
            if (poolings.size() > 1) {
                clearRows(0, from);
                clearRows(to, count);
            }
            band.stage(image.rows(first + from, to - from), planes.plus(from * layout.pitch() * geometry.lanes()));
        }

        private void clearRows(int from, int to) {
            int row = layout.pitch() * geometry.lanes();
            if (to > from) {
                parts.elements()
                        .fill(0, new View(planes.plus(from * row), layout.count(), (to - from) * row, layout.stride()));
            }
        }
    }
}
