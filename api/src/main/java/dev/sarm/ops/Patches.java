package dev.sarm.ops;

import dev.sarm.tensor.Shape;

/** Finds square patches of (height, width, channels) images for {@code Workspace.gather}. */
public final class Patches {
    private Patches() {}

    /**
     * For each patch, the rows that it covers in a matrix with one pixel in each row: side² entries, -1 outside the
     * image.
     *
     * @param centres the row of each patch's central pixel, counted on through consecutive images
     */
    public static int[] pixels(Shape image, int side, int[] centres) {
        int height = image.extent(0);
        int width = image.extent(1);
        int before = (side - 1) / 2;
        int[] pixels = new int[Shape.of(centres.length, side, side).size()];
        int next = 0;
        for (int centre : centres) {
            int y = centre / width % height;
            int x = centre % width;
            for (int dy = -before; dy < side - before; dy++) {
                for (int dx = -before; dx < side - before; dx++) {
                    boolean inside = y + dy >= 0 && y + dy < height && x + dx >= 0 && x + dx < width;
                    pixels[next++] = inside ? centre + dy * width + dx : -1;
                }
            }
        }
        return pixels;
    }
}
