package dev.sarm.learn.restore;

import java.util.stream.IntStream;

/** A first guess at missing pixels: each comes from a picture of half the size, in which fewer are missing. */
final class SmoothFill {
    private SmoothFill() {}

    /** Overwrites the pixels that are not known, of which there must be fewer than all. */
    static void fill(float[] plane, boolean[] known, int height, int width) {
        int coarseHeight = (height + 1) / 2;
        int coarseWidth = (width + 1) / 2;
        if (height * width == 1) {
            return;
        }
        float[] coarse = new float[coarseHeight * coarseWidth];
        byte[] counts = new byte[coarse.length];
        for (int at = 0; at < plane.length; at++) {
            if (known[at]) {
                int cell = at / width / 2 * coarseWidth + at % width / 2;
                counts[cell]++;
                coarse[cell] += (plane[at] - coarse[cell]) / counts[cell];
            }
        }
        boolean[] covered = new boolean[coarse.length];
        IntStream.range(0, covered.length).forEach(cell -> covered[cell] = counts[cell] > 0);
        fill(coarse, covered, coarseHeight, coarseWidth);
        for (int at = 0; at < plane.length; at++) {
            if (!known[at]) {
                int y = at / width;
                int x = at % width;
                int near = y / 2 * coarseWidth;
                int far = neighbour(y, coarseHeight) * coarseWidth;
                int beside = neighbour(x, coarseWidth);
                plane[at] = 0.5625f * coarse[near + x / 2]
                        + 0.1875f * (coarse[near + beside] + coarse[far + x / 2])
                        + 0.0625f * coarse[far + beside];
            }
        }
    }

    /** The second nearest coarse cell, for bilinear weights of 3 to 1. */
    private static int neighbour(int position, int cells) {
        return Math.max(0, Math.min(cells - 1, position / 2 + 2 * (position % 2) - 1));
    }
}
