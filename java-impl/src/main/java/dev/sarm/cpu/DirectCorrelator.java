package dev.sarm.cpu;

import dev.sarm.spi.Counts;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.Shape;

/**
 * Correlation as one product for each panel. A band is treated as one long row of pixels, in which each image row
 * shares its right padding with the left padding of the next; the responses at padding pixels are ignored.
 */
final class DirectCorrelator implements Correlator {
    /** Keeps a panel within the second-level cache. */
    private static final int BAND_PIXELS = 1024;

    private final FilterGeometry geometry;
    private final TileKernels kernels;
    private final int bandRows;
    private final PlaneLayout layout;
    private final Memory offsets;

    DirectCorrelator(FilterGeometry geometry, TileKernels kernels, Allocations memory) {
        this.geometry = geometry;
        this.kernels = kernels;
        int side = geometry.side();
        int pitch = pitch(geometry);
        bandRows = bandRows(geometry, pitch);
        int planeStride = Shape.of(bandRows + side, pitch + TileKernels.ROW_SLACK, geometry.lanes())
                .size();
        layout = new PlaneLayout(geometry.planes(), pitch, planeStride);
        offsets = memory.copyOf(geometry.tapOffsets(pitch, planeStride));
    }

    /** The rows in a band, where each takes so many slots. */
    static int bandRows(FilterGeometry geometry, int slots) {
        return Counts.evenSize(geometry.height(), Math.max(geometry.side(), BAND_PIXELS / slots));
    }

    private static int pitch(FilterGeometry geometry) {
        return geometry.width() + geometry.side() / 2;
    }

    /** Vector operations for one image. */
    static double cost(FilterGeometry geometry) {
        return (double) geometry.height() * pitch(geometry) * geometry.filterSize() * geometry.responseVectors();
    }

    @Override
    public int bandRows() {
        return bandRows;
    }

    @Override
    public PlaneLayout layout() {
        return layout;
    }

    @Override
    public int outputPitch() {
        return layout.pitch();
    }

    @Override
    public double[] pack(double[] filters) {
        return Panels.pack(filters, geometry.filterSize(), geometry.panelWidth());
    }

    @Override
    public Band newBand(Allocations memory, Memory planes) {
        return new Band() {
            private int pixels;

            @Override
            public void stage(View rows, Memory target) {
                geometry.spread(kernels, rows, target, layout);
            }

            @Override
            public void begin(int rows) {
                pixels = (rows - 1) * layout.pitch() + geometry.width();
            }

            @Override
            public void respond(Memory weights, Memory panel) {
                int width = geometry.panelWidth();
                kernels.multiply(
                        new PanelProduct(1, 0, pixels, geometry.filterSize(), offsets, width, width),
                        planes,
                        weights,
                        panel);
            }
        };
    }
}
