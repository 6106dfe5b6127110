package dev.sarm.cpu;

/**
 * Winograd tiles over a band of an image. Transformed inputs are [point][plane][tile][L], and products are
 * [tile][point][width].
 *
 * @param points the side of a tile of input: 6 or 8
 * @param step the side of a tile of output: 2 or 4
 * @param pitch the pixels from one row of a plane to the next
 * @param planeStride the values from one plane of input to the next
 * @param transformedStride the values from one transformed plane to the next
 * @param productStride the values from one tile of products to the next
 */
public record TileGrid(
        int points,
        int step,
        int rows,
        int columns,
        int planes,
        int pitch,
        int planeStride,
        int transformedStride,
        int productStride) {

    /** The values from one point of the transformed input to the next. */
    public int pointStride() {
        return planes * transformedStride;
    }
}
