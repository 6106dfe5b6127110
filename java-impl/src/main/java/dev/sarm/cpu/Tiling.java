package dev.sarm.cpu;

import dev.sarm.spi.Counts;

/**
 * How a product is cut into tasks. It depends on the shapes alone, so threads change no bit.
 *
 * @param slabs the pieces of the depth, whose products are added up
 */
record Tiling(int height, int width, int slabs) {
    /** Each tile packs its own operands, which costs about 8% at this side and grows as the side shrinks. */
    static final int LARGEST_SIDE = 704;

    /** Adding up slabs of this depth costs less than packing does. */
    private static final int SLAB_DEPTH = 512;

    /** With so many tasks, cutting the depth further only adds sums. */
    private static final int AMPLE_TASKS = 128;

    /** A product with fewer tasks is cut further in spite of the packing, while a tile keeps its least work and side. */
    private static final int FEW_TASKS = 4;

    static final double LEAST_WORK = 2e6;
    static final int LEAST_SIDE = 48;

    static Tiling of(int rows, int columns, int depth) {
        int down = Math.ceilDiv(rows, LARGEST_SIDE);
        int across = Math.ceilDiv(columns, LARGEST_SIDE);
        double work = (double) rows * columns * depth;
        int slabs = slabs(down * across, work, depth);
        while (down * across * slabs < FEW_TASKS
                && work / (down * across * slabs) >= 2 * LEAST_WORK
                && Math.max(rows / down, columns / across) >= 2 * LEAST_SIDE) {
            if (rows / down >= columns / across) {
                down *= 2;
            } else {
                across *= 2;
            }
        }
        return new Tiling(
                Counts.roundUp(Math.ceilDiv(rows, down), 16), Counts.roundUp(Math.ceilDiv(columns, across), 16), slabs);
    }

    /** The slabs for so many tiles, which have so many multiply-adds in all. */
    static int slabs(int tiles, double work, int depth) {
        int wanted = Math.min(depth / SLAB_DEPTH, Math.ceilDiv(AMPLE_TASKS, tiles));
        return depth <= 2 * SLAB_DEPTH ? 1 : (int) Math.max(1, Math.min(wanted, work / tiles / LEAST_WORK));
    }
}
