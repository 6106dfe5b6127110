package dev.sarm.cpu;

import dev.sarm.ops.Extents;
import dev.sarm.ops.FilterBank;
import dev.sarm.ops.Product;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.Shape;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Correlates a band of a canvas with all filters, for a slab of consecutive slices. The slices under the filters are staged
 * as the channels of one image. Where it saves work, they first go through {@link Winograd}'s transform along the depth:
 * each point of that tile then takes one flat correlation, and the slab's responses are combinations of those.
 */
final class SlabCorrelator {
    private static final int POINTS = 8;

    /** What the transforms cost for each point of a tile, in taps. */
    private static final int TRANSFORM_TAPS = 12;

    /** The responses of a run stay in the first-level cache. */
    private static final int RUN_BYTES = 12_288;

    private final CanvasBands bands;
    private final CpuParts parts;
    private final Allocations memory;
    private final int lanes;
    private final int slabDepth;
    private final boolean tiled;

    /** The slices that a slab's filters cover. */
    private final int staged;

    /** The products for a run of pixels, and the taps in each. */
    private final int products;

    private final int taps;
    private final int panelWidth;
    private final int responseStride;
    private final int runPixels;
    private final int planeStride;
    private final Memory[] offsets;
    private final Memory[] panels;

    /** Bᵀ and Aᵀ of the tile. */
    private final View inward;

    private final View outward;

    SlabCorrelator(FilterBank bank, CanvasBands bands, CpuParts parts, Allocations memory) {
        this.bands = bands;
        this.parts = parts;
        this.memory = memory;
        lanes = parts.tiles().lanes();
        tiled = tiledTaps(bank) < directTaps(bank);
        staged = tiled ? POINTS : bank.window().depth();
        slabDepth = staged + 1 - bank.window().depth();
        products = tiled ? POINTS : 1;
        taps = tiled ? flatTaps(bank) : directTaps(bank);
        panelWidth = Panels.width(bank.count(), lanes);
        responseStride = Counts.roundUp(bank.count(), panelWidth);
        runPixels = 12 * Math.max(1, RUN_BYTES / parts.dtype().bytes() / responseStride / 12);
        planeStride = Shape.of(bands.coveredRows(), bands.pitch() + TileKernels.ROW_SLACK, lanes)
                .size();
        inward = constants(Winograd.input(POINTS));
        outward = constants(Winograd.output(POINTS, slabDepth));
        offsets = new Memory[products];
        panels = new Memory[products];
        double[] weights = bank.filters().toDoubleArray();
        for (int point = 0; point < products; point++) {
            offsets[point] = memory.copyOf(tapOffsets(point));
            panels[point] = memory.copyOf(Panels.pack(tiled ? atPoint(weights, point) : weights, taps, panelWidth));
        }
    }

    private View constants(double[][] rows) {
        return View.dense(
                memory.copyOf(
                        Arrays.stream(rows).flatMapToDouble(Arrays::stream).toArray()),
                rows.length,
                POINTS);
    }

    /** The multiply-adds for one pixel and filter. */
    static double cost(FilterBank bank) {
        return Math.min(directTaps(bank), tiledTaps(bank));
    }

    private static int directTaps(FilterBank bank) {
        return bank.filters().shape().rowShape().size();
    }

    private static int flatTaps(FilterBank bank) {
        return directTaps(bank) / bank.window().depth();
    }

    private static double tiledTaps(FilterBank bank) {
        int step = POINTS + 1 - bank.window().depth();
        int depth = bank.image().depth();
        return step < 2
                ? Double.POSITIVE_INFINITY
                : (double) Math.ceilDiv(depth, step) * POINTS * (flatTaps(bank) + TRANSFORM_TAPS) / depth;
    }

    /** Where each value under a filter lies, when the filter starts at a staged slice. */
    private int[] tapOffsets(int firstSlice) {
        int channels = bands.channels();
        return IntStream.range(0, taps)
                .map(tap -> {
                    Extents at = bands.window().offset(tap / channels);
                    return Panels.offset(
                            at.height() * bands.pitch() + at.width(),
                            tap % channels * staged + firstSlice + at.depth(),
                            lanes,
                            planeStride);
                })
                .toArray();
    }

    /** The flat filters of one point of the tile. */
    private double[] atPoint(double[] weights, int point) {
        int depth = bands.window().depth();
        double[] factors = Winograd.filter(POINTS, depth)[point];
        double[] flat = new double[weights.length / depth];
        for (int i = 0; i < weights.length; i++) {
            flat[i / taps / depth * taps + i % taps] += factors[i / taps % depth] * weights[i];
        }
        return flat;
    }

    /** The slices of codes in a full slab. */
    int slabDepth() {
        return slabDepth;
    }

    /** The most pixels in a run. */
    int runPixels() {
        return runPixels;
    }

    /** The values from one pixel's responses to the next. */
    int responseStride() {
        return responseStride;
    }

    private static Memory[] rowsOf(View matrix) {
        return IntStream.range(0, matrix.rows())
                .mapToObj(row -> matrix.row(row).start())
                .toArray(Memory[]::new);
    }

    /** The working memory of one thread. */
    final class Worker {
        private final Memory planes = memory.zeros(Math.ceilDiv(staged * bands.channels(), lanes), planeStride);
        private final int line = bands.pitch() * bands.channels();

        /** A row for each staged slice. An image needs none of these. */
        private final View slices = memory.matrix(staged, staged > 1 ? bands.coveredRows() * line : 0);

        private final View spare = memory.matrix(staged, slices.columns());
        private final View sums = memory.matrix(products, (runPixels + TileKernels.ROW_SLACK) * responseStride);
        private final View responses = tiled ? memory.matrix(slabDepth, sums.columns()) : sums;
        private final Memory[] sumRows = rowsOf(sums);
        private final Memory[] responseRows = rowsOf(responses);

        /** Takes in what the filters cover, for one band of the slab that starts at a slice. */
        void stage(Memory canvas, int front, int band) {
            int channels = bands.channels();
            int pitch = bands.pitch();
            if (staged == 1) {
                bands.forEachPiece(
                        canvas,
                        front,
                        band,
                        (row, pixel, piece) -> parts.tiles()
                                .spread(
                                        piece,
                                        channels,
                                        planes.plus((row * pitch + pixel) * lanes),
                                        pitch,
                                        planeStride));
                return;
            }
            for (int slice = 0; slice < staged; slice++) {
                View target = View.dense(slices.row(slice).start(), bands.coveredRows(), line);
                bands.forEachPiece(
                        canvas,
                        front + slice,
                        band,
                        (row, pixel, piece) -> parts.elements()
                                .addScaled(
                                        1,
                                        piece,
                                        0,
                                        target.block(row, piece.rows(), pixel * channels, piece.columns())));
            }
            int rows = bands.rows(band) + bands.window().height() - 1;
            if (tiled) {
                parts.algebra()
                        .gemm(Product.A_B, 1, inward, slices.columns(0, rows * line), 0, spare.columns(0, rows * line));
            }
            Memory interleaved = (tiled ? slices : spare).start();
            parts.elements()
                    .transpose(
                            (tiled ? spare : slices).columns(0, rows * line),
                            View.dense(interleaved, rows * line, staged));
            parts.tiles()
                    .spread(
                            View.dense(interleaved, rows, line * staged),
                            channels * staged,
                            planes,
                            pitch,
                            planeStride);
        }

        /** The responses of a run of pixels in a row of the staged band. There is one for each slice of the slab. */
        Memory[] respond(int row, int x, int pixels) {
            Memory corner = planes.plus((row * bands.pitch() + x) * lanes);
            for (int point = 0; point < products; point++) {
                PanelProduct product = new PanelProduct(
                        responseStride / panelWidth, 0, pixels, taps, offsets[point], panelWidth, responseStride);
                parts.tiles().multiply(product, corner, panels[point], sumRows[point]);
            }
            if (tiled) {
                int length = pixels * responseStride;
                parts.algebra().gemm(Product.A_B, 1, outward, sums.columns(0, length), 0, responses.columns(0, length));
            }
            return responseRows;
        }
    }
}
