package dev.sarm.cpu;

import dev.sarm.spi.Counts;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.Shape;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Correlation by {@link Winograd} tiles: one small product over the channels at each point of the transformed tile. */
final class WinogradCorrelator implements Correlator {
    /** Enough tiles to reuse each weight, and few enough that their products stay near the first-level cache. */
    private static final int BAND_TILES = 36;

    private final FilterGeometry geometry;
    private final TileKernels kernels;
    private final int points;
    private final int step;
    private final int tileColumns;
    private final int tileRows;
    private final int tileSlots;
    private final PlaneLayout layout;
    private final Memory offsets;

    WinogradCorrelator(FilterGeometry geometry, int points, TileKernels kernels, Allocations memory) {
        this.geometry = geometry;
        this.kernels = kernels;
        this.points = points;
        step = step(geometry, points);
        tileColumns = Math.ceilDiv(geometry.width(), step);
        tileRows = Counts.evenSize(Math.ceilDiv(geometry.height(), step), BAND_TILES / tileColumns);
        // An odd count keeps the planes off each other's cache sets.
        tileSlots = (tileRows * tileColumns + TileKernels.ROW_SLACK) | 1;
        int pitch = (tileColumns - 1) * step + points;
        layout = new PlaneLayout(
                geometry.planes(),
                pitch,
                Shape.of((tileRows - 1) * step + points, pitch, geometry.lanes())
                        .size());
        offsets = memory.copyOf(IntStream.range(0, geometry.channels())
                .map(channel -> geometry.channelOffset(channel, tileSlots * geometry.lanes()))
                .toArray());
    }

    /** The outputs along a tile. A filter of even side counts as the next odd one, with zeros at its end. */
    private static int step(FilterGeometry geometry, int points) {
        return points + 1 - (geometry.side() | 1);
    }

    /** Vector operations for one image, counting a transform's loads and stores; infinite if the filter does not fit. */
    static double cost(FilterGeometry geometry, int points) {
        int step = step(geometry, points);
        if (step < 2 || step > 4) {
            return Double.POSITIVE_INFINITY;
        }
        double tiles = (double) Math.ceilDiv(geometry.height(), step) * Math.ceilDiv(geometry.width(), step);
        double perPoint = 12.0 * geometry.planes() + (geometry.channels() + 8.0) * geometry.responseVectors();
        return tiles * points * points * perPoint;
    }

    @Override
    public int bandRows() {
        return tileRows * step;
    }

    @Override
    public PlaneLayout layout() {
        return layout;
    }

    @Override
    public int outputPitch() {
        return tileColumns * step;
    }

    /** G g Gᵀ for each filter and channel, as [point][channel][filter]. */
    @Override
    public double[] pack(double[] filters) {
        int side = geometry.side();
        int channels = geometry.channels();
        int width = geometry.panelWidth();
        double[][] g = Winograd.filter(points, side | 1);
        double[] packed = new double[points * points * channels * width];
        double[] line = new double[side * channels];
        for (int filter = 0; filter < filters.length / geometry.filterSize(); filter++) {
            for (int i = 0; i < points; i++) {
                Arrays.fill(line, 0);
                for (int y = 0; y < side; y++) {
                    for (int at = 0; at < line.length; at++) {
                        line[at] += g[i][y] * filters[(filter * side + y) * line.length + at];
                    }
                }
                for (int j = 0; j < points; j++) {
                    for (int x = 0; x < side; x++) {
                        for (int channel = 0; channel < channels; channel++) {
                            packed[((i * points + j) * channels + channel) * width + filter] +=
                                    g[j][x] * line[x * channels + channel];
                        }
                    }
                }
            }
        }
        return packed;
    }

    private TileGrid grid(int rows) {
        // One spare point keeps the rows of a product off each other's cache sets.
        int productStride = (points * points + 1) * geometry.panelWidth();
        return new TileGrid(
                points,
                step,
                Math.ceilDiv(rows, step),
                tileColumns,
                geometry.planes(),
                layout.pitch(),
                layout.stride(),
                tileSlots * geometry.lanes(),
                productStride);
    }

    @Override
    public Band newBand(Allocations memory, Memory planes) {
        TileGrid full = grid(bandRows());
        Memory transformed = memory.zeros(points, points, geometry.planes(), full.transformedStride());
        Memory products = memory.zeros(tileSlots, full.productStride());
        return new Band() {
            private TileGrid grid = full;

            @Override
            public void stage(View rows, Memory target) {
                geometry.spread(kernels, rows, target, layout);
            }

            @Override
            public void begin(int rows) {
                grid = grid(rows);
                kernels.transformInput(grid, planes, transformed);
            }

            @Override
            public void respond(Memory weights, Memory panel) {
                int width = geometry.panelWidth();
                PanelProduct product = new PanelProduct(
                        points * points,
                        grid.pointStride(),
                        grid.rows() * tileColumns,
                        geometry.channels(),
                        offsets,
                        width,
                        grid.productStride());
                kernels.multiply(product, transformed, weights, products);
                kernels.transformOutput(grid, width, products, panel);
            }
        };
    }
}
