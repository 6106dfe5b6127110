package dev.sarm.cpu;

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

/**
 * The fused step on convolutional codes. A run of pixels is correlated with all filters and, while that is in cache,
 * added to its codes and shrunk; only the codes that survive are stamped. Each band of rows stamps on a canvas of its
 * own, and these are added in order, so the bands of one image can go to different threads.
 */
final class CpuCodeStep implements Kernel.OnCodes {
    /** A band has about so many multiply-adds, and enough rows to pay for the margin that it stamps beyond them. */
    private static final int BAND_WORK = 1 << 20;

    private static final int LEAST_BAND_ROWS = 4;

    /** The responses of a run stay in the first-level cache. */
    private static final int RUN_BYTES = 12_288;

    /** In multiply-adds of the direct method, for one pixel and filter: two FFTs, and their products for a channel. */
    private static final int FOURIER_COST = 600;

    private static final int FOURIER_CHANNEL_COST = 80;

    private final FilterBank bank;
    private final CpuParts parts;
    private final int threads;
    private final Allocations memory;
    private final FilterGeometry geometry;
    private final int canvasHeight;
    private final int canvasWidth;
    private final int bandRows;
    private final int bands;
    private final int pitch;
    private final int planeStride;
    private final int runPixels;
    private final Memory offsets;
    private final Memory panels;
    private final Stamps stamps;
    private final ScratchPool<Worker> workers = new ScratchPool<>(Worker::new);

    /** For one image: a row for each band, which holds its canvas and then its two measures. */
    private final ScratchPool<View> bandCanvases;

    CpuCodeStep(FilterBank bank, CpuParts parts, int threads, Allocations memory) {
        this.bank = bank;
        this.parts = parts;
        this.threads = threads;
        this.memory = memory;
        int lanes = parts.tiles().lanes();
        int side = bank.side();
        geometry = FilterGeometry.of(bank.height(), bank.width(), bank.filters(), 0, lanes);
        canvasHeight = bank.canvas().extent(0);
        canvasWidth = bank.canvas().extent(1);
        bandRows = Counts.evenSize(
                bank.height(),
                Math.max(
                        Math.max(LEAST_BAND_ROWS, side / 2),
                        BAND_WORK / bank.width() / bank.filters().shape().size()));
        bands = Math.ceilDiv(bank.height(), bandRows);
        pitch = bank.width() + side - 1;
        planeStride = Shape.of(bandRows + side - 1, pitch + TileKernels.ROW_SLACK, lanes)
                .size();
        offsets = memory.copyOf(geometry.tapOffsets(pitch, planeStride));
        panels = memory.copyOf(geometry.panels(bank.filters().toDoubleArray()));

        int responseStride = geometry.responseVectors() * lanes;
        runPixels = 12 * Math.max(1, RUN_BYTES / parts.dtype().bytes() / responseStride / 12);
        int rowLength = Counts.roundUp(side * bank.channels(), lanes);
        int filterStride = Counts.roundUp(side * rowLength, SparseKernels.CHUNK_VECTORS * lanes);
        Memory weights = memory.zeros(bank.count(), filterStride);
        for (int filter = 0; filter < bank.count(); filter++) {
            parts.write(
                    bank.filters().rows(filter, 1).values(),
                    new View(weights.plus(filter * filterStride), side, side * bank.channels(), rowLength));
        }
        stamps = new Stamps(
                bank.count(),
                responseStride,
                bank.channels(),
                side,
                rowLength,
                filterStride,
                Counts.roundUp(pitch * bank.channels() + lanes, 16) | 16,
                weights);
        bandCanvases = new ScratchPool<>(() -> memory.matrix(
                bands, Shape.of(bandRows + side, stamps.canvasStride()).size()));
    }

    /** Whether FFTs are cheaper than this kernel, and their spectra fit in memory. */
    static boolean fourierIsCheaper(FilterBank bank, DType dtype) {
        double canvasPixels = (double) bank.canvas().size() / bank.channels();
        double direct = (double) bank.height() * bank.width() * bank.side() * bank.side() * bank.channels();
        double bytes = canvasPixels * bank.count() * (bank.channels() + 8) * dtype.bytes();
        return canvasPixels * (FOURIER_COST + FOURIER_CHANNEL_COST * bank.channels()) < direct
                && bytes < Device.HEAP_BUDGET / 2.0;
    }

    @Override
    public void run(View drive, double threshold, boolean signed, View codes, View synthesis, View measures) {
        ThreadBudget.run(
                threads,
                drive.rows(),
                image -> bandCanvases.use(canvases -> {
                    ThreadBudget.run(
                            threads,
                            bands,
                            band -> workers.use(worker -> worker.sweep(
                                    band * bandRows,
                                    drive.row(image).start(),
                                    threshold,
                                    signed,
                                    codes.row(image).start(),
                                    canvases.row(band))));
                    collect(canvases, synthesis.row(image), measures.row(image));
                }));
    }

    @Override
    public void close() {
        memory.close();
    }

    private int rowsOf(int top) {
        return Math.min(bandRows, bank.height() - top);
    }

    private View measuresOf(View bandCanvas) {
        return bandCanvas.columns(bandCanvas.columns() - 2, 2);
    }

    private void collect(View canvases, View synthesis, View measures) {
        parts.elements().fill(0, synthesis);
        for (int band = 0; band < bands; band++) {
            View stamped = new View(
                    canvases.row(band).start(),
                    bandRows + bank.side() - 1,
                    pitch * bank.channels(),
                    stamps.canvasStride());
            forEachPiece(
                    band * bandRows,
                    synthesis.start(),
                    (row, pixel, piece) -> parts.elements()
                            .addScaled(
                                    1,
                                    stamped.block(row, piece.rows(), pixel * bank.channels(), piece.columns()),
                                    1,
                                    piece));
            parts.elements().addScaled(1, measuresOf(canvases.row(band)), band == 0 ? 0 : 1, measures);
        }
    }

    private interface PieceTask {
        void run(int rowInBand, int pixelInRow, View piece);
    }

    /** Visits the rectangles of a canvas that a band's filters cover: one, or up to four where they wrap around. */
    private void forEachPiece(int top, Memory canvas, PieceTask task) {
        View whole = View.dense(canvas, canvasHeight, canvasWidth * bank.channels());
        int covered = rowsOf(top) + bank.side() - 1;
        for (int row = 0, rows; row < covered; row += rows) {
            int y = (top + row) % canvasHeight;
            rows = Math.min(covered - row, canvasHeight - y);
            for (int pixel = 0; pixel < pitch; pixel += canvasWidth) {
                task.run(row, pixel, whole.block(y, rows, 0, Math.min(canvasWidth, pitch - pixel) * bank.channels()));
            }
        }
    }

    /** The working memory of one thread. */
    private final class Worker {
        private final Memory planes = memory.zeros(geometry.planes(), planeStride);
        private final Memory responses = memory.zeros(runPixels + TileKernels.ROW_SLACK, stamps.responseStride());

        void sweep(int top, Memory drive, double threshold, boolean signed, Memory codes, View canvas) {
            TileKernels tiles = parts.tiles();
            int lanes = geometry.lanes();
            int width = geometry.panelWidth();
            forEachPiece(
                    top,
                    drive,
                    (row, pixel, piece) -> tiles.spread(
                            piece, bank.channels(), planes.plus((row * pitch + pixel) * lanes), pitch, planeStride));
            parts.elements().fill(0, canvas);
            Memory measures = measuresOf(canvas).start();
            for (int row = 0; row < rowsOf(top); row++) {
                for (int x = 0; x < bank.width(); x += runPixels) {
                    int pixels = Math.min(runPixels, bank.width() - x);
                    PanelProduct product = new PanelProduct(
                            stamps.responseStride() / width,
                            0,
                            pixels,
                            geometry.filterSize(),
                            offsets,
                            width,
                            stamps.responseStride());
                    tiles.multiply(product, planes.plus((row * pitch + x) * lanes), panels, responses);
                    parts.sparse()
                            .shrinkAndStamp(
                                    stamps,
                                    pixels,
                                    responses,
                                    threshold,
                                    signed,
                                    codes.plus(((top + row) * bank.width() + x) * bank.count()),
                                    canvas.start().plus(row * stamps.canvasStride() + x * bank.channels()),
                                    measures);
                }
            }
        }
    }
}
