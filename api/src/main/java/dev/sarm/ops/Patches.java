package dev.sarm.ops;

import dev.sarm.tensor.Shape;

/** Finds patches of images or volumes for {@code Workspace.gather}. */
public final class Patches {
    private Patches() {}

    /**
     * For each patch, the rows that it covers in a matrix with one pixel in each row: side² entries, -1 outside the
     * image.
     *
     * @param centres the row of each patch's central pixel, counted on through consecutive images
     */
    public static int[] pixels(Shape image, int side, int[] centres) {
        return pixels(Extents.of(image, 2), new Extents(1, side, side), centres);
    }

    /** As for square patches, with an entry for each pixel of a window. */
    public static int[] pixels(Extents image, Extents window, int[] centres) {
        Extents before = window.map(side -> (side - 1) / 2);
        int size = image.size();
        int[] pixels = new int[Shape.of(centres.length, window.size()).size()];
        int next = 0;
        for (int centre : centres) {
            Extents corner = image.offset(centre % size).zip(before, Math::subtractExact);
            int first = centre - centre % size;
            for (int z = corner.depth(); z < corner.depth() + window.depth(); z++) {
                for (int y = corner.height(); y < corner.height() + window.height(); y++) {
                    boolean lineInside = z >= 0 && z < image.depth() && y >= 0 && y < image.height();
                    for (int x = corner.width(); x < corner.width() + window.width(); x++) {
                        boolean inside = lineInside && x >= 0 && x < image.width();
                        pixels[next++] = inside ? first + (z * image.height() + y) * image.width() + x : -1;
                    }
                }
            }
        }
        return pixels;
    }
}
