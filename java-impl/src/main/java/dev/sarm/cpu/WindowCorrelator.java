package dev.sarm.cpu;

import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.Shape;
import java.util.stream.IntStream;

/**
 * Correlation for banks too narrow to fill a vector. A group of neighbouring pixels shares one, as if each had filters
 * of its own, shifted along. Every group is staged with the whole window of the row that it reads, so no response is
 * computed at padding.
 */
final class WindowCorrelator implements Correlator {
    /** Windows overlap, so they can be many times their image. This bounds those that one row of output reads. */
    private static final int MOST_STAGED_VALUES = 1 << 20;

    private final FilterGeometry geometry;
    private final CpuParts parts;
    private final int group;
    private final int groups;
    private final int window;
    private final int bandRows;
    private final PlaneLayout layout;
    private final Memory offsets;

    WindowCorrelator(FilterGeometry geometry, int group, CpuParts parts, Allocations memory) {
        this.geometry = geometry;
        this.parts = parts;
        this.group = group;
        int lanes = geometry.lanes();
        groups = Math.ceilDiv(geometry.width(), group);
        window = (int) window(geometry, group);
        bandRows = DirectCorrelator.bandRows(geometry, groups * Math.ceilDiv(window, lanes));
        // An odd count keeps the planes off each other's cache sets.
        int slots = Shape.of(bandRows + geometry.side() - 1, groups).size() + TileKernels.ROW_SLACK;
        layout = new PlaneLayout(
                Math.ceilDiv(window, lanes), groups, Shape.of(slots | 1, lanes).size());
        offsets = memory.copyOf(IntStream.range(0, geometry.side() * window)
                .map(k -> k / window * groups * lanes + geometry.channelOffset(k % window, layout.stride()))
                .toArray());
    }

    /** The values of one image row under a group's filters. */
    private static long window(FilterGeometry geometry, int group) {
        return (geometry.side() + group - 1L) * geometry.channels();
    }

    /** Vector operations for one image, counting the staging; infinite if that would take too much memory. */
    static double cost(FilterGeometry geometry, int group) {
        double rowValues = (double) window(geometry, group) * Math.ceilDiv(geometry.width(), group);
        return geometry.side() * rowValues > MOST_STAGED_VALUES
                ? Double.POSITIVE_INFINITY
                : geometry.height() * rowValues * (geometry.side() + 4.0 / geometry.lanes());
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
    public int group() {
        return group;
    }

    @Override
    public int outputPitch() {
        return groups;
    }

    /** As [row][value of the window][pixel of the group][filter]. */
    @Override
    public double[] pack(double[] filters) {
        int width = geometry.panelWidth();
        int line = geometry.side() * geometry.channels();
        double[] packed = new double[geometry.side() * window * width];
        for (int i = 0; i < filters.length; i++) {
            int tap = i % geometry.filterSize();
            for (int pixel = 0; pixel < group; pixel++) {
                int k = tap / line * window + tap % line + pixel * geometry.channels();
                packed[k * width + pixel * (width / group) + i / geometry.filterSize()] = filters[i];
            }
        }
        return packed;
    }

    @Override
    public Band newBand(Allocations memory, Memory planes) {
        int step = group * geometry.channels();
        int staged = layout.count() * geometry.lanes();
        View padded = memory.matrix(bandRows + geometry.side() - 1, (groups - 1) * step + staged);
        return new Band() {
            private int slots;

            @Override
            public void stage(View rows, Memory target) {
                int margin = geometry.margin() * geometry.channels();
                parts.elements().addScaled(1, rows, 0, padded.block(0, rows.rows(), margin, rows.columns()));
                // Each call takes a line of windows, along the longer axis.
                if (groups >= rows.rows()) {
                    for (int y = 0; y < rows.rows(); y++) {
                        spread(new View(padded.row(y).start(), groups, staged, step), target, y * groups, 1);
                    }
                } else {
                    for (int x = 0; x < groups; x++) {
                        spread(padded.block(0, rows.rows(), x * step, staged), target, x, groups);
                    }
                }
            }

            private void spread(View windows, Memory target, int firstSlot, int slotStep) {
                Memory first = target.plus(firstSlot * geometry.lanes());
                parts.tiles().spread(windows, staged, first, slotStep, layout.stride());
            }

            @Override
            public void begin(int rows) {
                slots = rows * groups;
            }

            @Override
            public void respond(Memory weights, Memory panel) {
                int width = geometry.panelWidth();
                PanelProduct product = new PanelProduct(1, 0, slots, geometry.side() * window, offsets, width, width);
                parts.tiles().multiply(product, planes, weights, panel);
            }
        };
    }
}
