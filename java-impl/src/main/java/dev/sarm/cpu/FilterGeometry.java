package dev.sarm.cpu;

import dev.sarm.spi.Counts;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.Tensor;
import java.util.stream.IntStream;

/**
 * The sizes that decide how a convolution is best run.
 *
 * @param filters how many there are, norm filters included
 * @param panelWidth the filters in one panel
 */
record FilterGeometry(int height, int width, int channels, int side, int filters, int lanes, int panelWidth) {
    /** For (count, side, side, channels) filters, and so many more that only give norms. */
    static FilterGeometry of(int height, int width, Tensor bank, int normFilters, int lanes) {
        int filters = bank.shape().extent(0);
        return new FilterGeometry(
                height,
                width,
                bank.shape().extent(3),
                bank.shape().extent(1),
                filters + normFilters,
                lanes,
                Panels.width(filters, lanes));
    }

    /** For direct correlation: where each value under a filter lies, from the filter's top left corner. */
    int[] tapOffsets(int pitch, int planeStride) {
        return IntStream.range(0, filterSize())
                .map(k -> Panels.offset(
                        k / channels / side * pitch + k / channels % side, k % channels, lanes, planeStride))
                .toArray();
    }

    /** Stages image rows pixel by pixel. The margins at the sides are never written. */
    void spread(TileKernels kernels, View rows, Memory target, PlaneLayout layout) {
        kernels.spread(rows, channels, target.plus(margin() * lanes), layout.pitch(), layout.stride());
    }

    int planes() {
        return Math.ceilDiv(channels, lanes);
    }

    /** The zeros before the first pixel along each axis. */
    int margin() {
        return (side - 1) / 2;
    }

    int filterSize() {
        return side * side * channels;
    }

    /** The vectors that hold one pixel's responses. */
    int responseVectors() {
        return Counts.roundUp(filters, panelWidth) / lanes;
    }

    /** Where a channel lies within planes that are so many values apart. */
    int channelOffset(int channel, int planeStride) {
        return Panels.offset(0, channel, lanes, planeStride);
    }
}
