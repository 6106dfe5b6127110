package dev.sarm.cpu;

import dev.sarm.spi.Counts;

/** Where values lie in the layouts of {@link TileKernels}. */
final class Panels {
    private Panels() {}

    /** The filters in one panel. */
    static int width(int filters, int lanes) {
        return filters <= lanes ? lanes : 2 * lanes;
    }

    /** Filters of so many taps as [panel][tap][filter]. Missing filters are zero. */
    static double[] pack(double[] weights, int taps, int width) {
        double[] packed = new double[Counts.roundUp(weights.length / taps, width) * taps];
        for (int i = 0; i < weights.length; i++) {
            int filter = i / taps;
            packed[(filter / width * taps + i % taps) * width + filter % width] = weights[i];
        }
        return packed;
    }

    /** Where a pixel's channel lies within planes that are so many values apart. */
    static int offset(int pixel, int channel, int lanes, int planeStride) {
        return channel / lanes * planeStride + pixel * lanes + channel % lanes;
    }
}
