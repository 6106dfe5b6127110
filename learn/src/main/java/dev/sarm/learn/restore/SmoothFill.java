package dev.sarm.learn.restore;

/**
 * Fills in missing pixels with the least curvature, which is ∇⁴x = 0. They start from a picture of half the size, in
 * which fewer are missing, so that a few sweeps of Gauss and Seidel suffice.
 */
final class SmoothFill {
    private static final int SWEEPS = 6;

    private final float[] plane;
    private final boolean[] known;
    private final int height;
    private final int width;
    private final int coarseHeight;
    private final int coarseWidth;

    /** The columns that {@link #listMissing} last found. */
    private final int[] columns;

    private SmoothFill(float[] plane, boolean[] known, int height, int width) {
        this.plane = plane;
        this.known = known;
        this.height = height;
        this.width = width;
        coarseHeight = (height + 1) / 2;
        coarseWidth = (width + 1) / 2;
        columns = new int[width];
    }

    /** Overwrites the pixels that are not known, which must be finite and fewer than all. */
    static void fill(float[] plane, boolean[] known, int height, int width) {
        if (height * width == 1) {
            return;
        }
        SmoothFill level = new SmoothFill(plane, known, height, width);
        float[] coarse = level.filledHalf();
        for (int y = 0; y < height; y++) {
            level.enlarge(coarse, y);
        }
        for (int sweep = 0; sweep < SWEEPS; sweep++) {
            for (int y = 0; y < height; y++) {
                level.relax(y);
            }
        }
    }

    private float[] filledHalf() {
        float[] coarse = new float[coarseHeight * coarseWidth];
        byte[] counts = new byte[coarse.length];
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                int cell = y / 2 * coarseWidth + x / 2;
                int count = known[y * width + x] ? 1 : 0;
                counts[cell] += (byte) count;
                coarse[cell] += count * plane[y * width + x];
            }
        }
        boolean[] covered = new boolean[coarse.length];
        for (int cell = 0; cell < coarse.length; cell++) {
            covered[cell] = counts[cell] > 0;
            coarse[cell] /= Math.max(1, counts[cell]);
        }
        fill(coarse, covered, coarseHeight, coarseWidth);
        return coarse;
    }

    /** Returns their number. A branch for each pixel would be mispredicted where they are scattered. */
    private int listMissing(int y) {
        int count = 0;
        for (int x = 0; x < width; x++) {
            columns[count] = x;
            count += known[y * width + x] ? 0 : 1;
        }
        return count;
    }

    private void enlarge(float[] coarse, int y) {
        int near = y / 2 * coarseWidth;
        int far = neighbour(y, coarseHeight) * coarseWidth;
        for (int i = 0, count = listMissing(y); i < count; i++) {
            int x = columns[i];
            int beside = neighbour(x, coarseWidth);
            plane[y * width + x] = 0.5625f * coarse[near + x / 2]
                    + 0.1875f * (coarse[near + beside] + coarse[far + x / 2])
                    + 0.0625f * coarse[far + beside];
        }
    }

    /** Solves the 13-point equation at the missing pixels of a row, with the edges repeated. */
    private void relax(int y) {
        int row = y * width;
        int up = Math.max(0, y - 1) * width;
        int down = Math.min(height - 1, y + 1) * width;
        int farUp = Math.max(0, y - 2) * width;
        int farDown = Math.min(height - 1, y + 2) * width;
        for (int i = 0, count = listMissing(y); i < count; i++) {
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
