package dev.sarm.learn.restore;

import java.util.Arrays;

/** The mean of overlapping patches. */
final class PatchAverage {
    private final Planes sums;
    private final float[] counts;

    /** Starts from an image, which counts as one patch at every pixel. */
    PatchAverage(Planes image) {
        sums = image.copy();
        counts = new float[image.height * image.width];
        Arrays.fill(counts, 1);
    }

    /** Adds the patch in one slot of an array, with the means in one slot of another put back. */
    void add(int corner, float[] patches, int slot, float[] means, int meanSlot) {
        int side = sums.side;
        int from = slot * sums.length();
        for (int plane = 0; plane < sums.values.length; plane++) {
            float mean = means[meanSlot * sums.values.length + plane];
            float[] target = sums.values[plane];
            for (int row = corner, end = corner + side * sums.width; row < end; row += sums.width, from += side) {
                for (int x = 0; x < side; x++) {
                    target[row + x] += patches[from + x] + mean;
                }
            }
        }
        for (int row = corner, end = corner + side * sums.width; row < end; row += sums.width) {
            for (int x = 0; x < side; x++) {
                counts[row + x]++;
            }
        }
    }

    /** The mean. Nothing may be added after this. */
    Planes finish() {
        for (float[] plane : sums.values) {
            for (int at = 0; at < plane.length; at++) {
                plane[at] /= counts[at];
            }
        }
        return sums;
    }
}
