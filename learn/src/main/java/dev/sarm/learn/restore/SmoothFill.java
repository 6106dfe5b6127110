package dev.sarm.learn.restore;

import java.util.stream.IntStream;

/**
 * Fills in missing pixels with the least curvature, which is ∇⁴x = 0. They start from a picture of half the size, in
 * which fewer are missing, so that a few sweeps of Gauss and Seidel suffice.
 */
final class SmoothFill {
    private static final int SWEEPS = 6;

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
        int[] missing = new int[width];
        for (int sweep = 0; sweep < SWEEPS; sweep++) {
            for (int y = 0; y < height; y++) {
                int count = 0;
                for (int x = 0; x < width; x++) {
                    missing[count] = x;
                    count += known[y * width + x] ? 0 : 1; // A branch would be mispredicted on scattered pixels.
                }
                relax(plane, height, width, y, missing, count);
            }
        }
    }

    /** Solves the 13-point equation at so many columns of a row, with the edges repeated. */
    private static void relax(float[] plane, int height, int width, int y, int[] columns, int count) {
        int row = y * width;
        int up = Math.max(0, y - 1) * width;
        int down = Math.min(height - 1, y + 1) * width;
        int farUp = Math.max(0, y - 2) * width;
        int farDown = Math.min(height - 1, y + 2) * width;
        for (int i = 0; i < count; i++) {
            int x = columns[i];
            int left = Math.max(0, x - 1);
            int right = Math.min(width - 1, x + 1);
            float near = plane[up + x] + plane[down + x] + plane[row + right] + plane[row + left];
            float diagonal = plane[up + left] + plane[up + right] + plane[down + left] + plane[down + right];
            float far = plane[farUp + x]
                    + plane[farDown + x]
                    + plane[row + Math.min(width - 1, x + 2)]
                    + plane[row + Math.max(0, x - 2)];
            plane[row + x] = 0.4f * near - (0.1f * diagonal + 0.05f * far);
        }
    }

    /** The second nearest coarse cell, for bilinear weights of 3 to 1. */
    private static int neighbour(int position, int cells) {
        return Math.max(0, Math.min(cells - 1, position / 2 + 2 * (position % 2) - 1));
    }
}
