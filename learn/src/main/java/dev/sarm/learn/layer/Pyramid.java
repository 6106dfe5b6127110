package dev.sarm.learn.layer;

import dev.sarm.tensor.Tensor;
import java.util.Collections;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * The Gaussian windows of a spatial pyramid over a map, made of tiles within which a window's weight is constant. Whatever
 * is summed once for each tile then serves every window. A window's deviation is half the side of its cell.
 *
 * @param grids the number of cells along each side, for each level
 */
record Pyramid(int height, int width, List<Integer> grids) {
    private static final int TILES_PER_CELL = 2;

    private int tilesAlong(int extent) {
        return Math.min(extent, TILES_PER_CELL * Collections.max(grids));
    }

    int tiles() {
        return tilesAlong(height) * tilesAlong(width);
    }

    int cells() {
        return grids.stream().mapToInt(side -> side * side).sum();
    }

    /** The positions of a tile's pixels in the map. */
    int[] pixels(int tile) {
        int across = tilesAlong(width);
        return span(tile / across, height)
                .flatMap(y -> span(tile % across, width).map(x -> y * width + x))
                .toArray();
    }

    private IntStream span(long tile, int extent) {
        int tiles = tilesAlong(extent);
        return IntStream.range((int) (tile * extent / tiles), (int) ((tile + 1) * extent / tiles));
    }

    /** (cells, tiles), level after level, and each level row by row. */
    Tensor windows() {
        int across = tilesAlong(width);
        int down = tilesAlong(height);
        return Tensor.of(
                grids.stream()
                        .flatMapToDouble(side -> IntStream.range(0, side * side * tiles())
                                .mapToDouble(at -> bell(at / tiles() / side, side, at % tiles() / across, down)
                                        * bell(at / tiles() % side, side, at % across, across)))
                        .toArray(),
                cells(),
                tiles());
    }

    private static double bell(int cell, int cells, int tile, int tiles) {
        double deviations = 2 * ((tile + 0.5) * cells / tiles - (cell + 0.5));
        return Math.abs(deviations) > PoolSpec.REACH ? 0 : StrictMath.exp(-0.5 * deviations * deviations);
    }

    /** A column of factors for cells of unit norm, with which the levels count equally and the whole has unit norm. */
    Tensor shares() {
        return Tensor.of(
                grids.stream()
                        .flatMapToDouble(side -> DoubleStream.generate(() -> 1 / (side * Math.sqrt(grids.size())))
                                .limit((long) side * side))
                        .toArray(),
                cells(),
                1);
    }
}
