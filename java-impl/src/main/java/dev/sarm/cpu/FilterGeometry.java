package dev.sarm.cpu;

import dev.sarm.ops.Convolution;
import dev.sarm.spi.Counts;
import dev.sarm.tensor.Shape;

/**
 * The sizes that decide how a convolution is best run.
 *
 * @param filters how many there are, norm filters included
 * @param panelWidth the filters in one panel
 */
record FilterGeometry(int height, int width, int channels, int side, int filters, int lanes, int panelWidth) {
    static FilterGeometry of(Convolution convolution, int lanes) {
        Shape input = convolution.input();
        int filters = convolution.filters().shape().extent(0);
        return new FilterGeometry(
                input.extent(0),
                input.extent(1),
                input.extent(2),
                convolution.side(),
                filters + convolution.normFilters().shape().extent(0),
                lanes,
                filters <= lanes ? lanes : 2 * lanes);
    }

    int planes() {
        return Counts.pieces(channels, lanes);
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
        return channel / lanes * planeStride + channel % lanes;
    }
}
