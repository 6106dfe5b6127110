package dev.sarm.learn.restore;

import java.util.Arrays;

/** The mean of overlapping patches. */
final class PatchAverage {
    private final Planes sums;
    private final float[] weights;

    /** Starts from an image, at the given weight. */
    PatchAverage(Planes image, float weight) {
        sums = image.blank();
        weights = new float[image.height * image.width];
        Arrays.fill(weights, weight);
        for (int plane = 0; plane < sums.values.length; plane++) {
            for (int at = 0; at < weights.length; at++) {
                sums.values[plane][at] = weight * image.values[plane][at];
            }
        }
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
                weights[row + x]++;
            }
        }
    }

    /** The mean. Nothing may be added after this. */
    Planes finish() {
        for (float[] plane : sums.values) {
            for (int at = 0; at < plane.length; at++) {
                plane[at] /= weights[at];
            }
        }
        return sums;
    }
}
