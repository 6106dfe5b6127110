package dev.sarm.learn.restore;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Progress;
import dev.sarm.spi.Counts;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** The weighted mean of overlapping patches, which are worked on in tiles so that no more than a tile's are held. */
final class PatchAverage {
    private static final int TILE = 32;

    /** The most patches in a tile. */
    static final int TILE_PATCHES = TILE * TILE;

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

    /** Hands out the corners of each tile's patches, which lie a stride apart and reach every edge. Neighbouring tiles overlap, so they run in four turns, like a chessboard's. */
    void forEachTile(Workspace workspace, int stride, Progress progress, String stage, Consumer<int[]> task) {
        int lastRow = sums.height - sums.side;
        int lastColumn = sums.width - sums.side;
        int step = Math.min(stride, sums.side);
        int rows = Counts.pieces(lastRow, step) + 1;
        int columns = Counts.pieces(lastColumn, step) + 1;
        int down = Counts.pieces(rows, TILE);
        int across = Counts.pieces(columns, TILE);
        LongConsumer done = progress.begin(stage, (long) down * across);
        for (int turn = 0; turn < 4; turn++) {
            int parity = turn;
            int[] tiles = IntStream.range(0, down * across)
                    .filter(tile -> tile / across % 2 * 2 + tile % across % 2 == parity)
                    .toArray();
            workspace.parallel(tiles.length, index -> {
                int top = tiles[index] / across * TILE;
                int left = tiles[index] % across * TILE;
                int width = Math.min(TILE, columns - left);
                int[] corners = new int[Math.min(TILE, rows - top) * width];
                for (int at = 0; at < corners.length; at++) {
                    corners[at] = Math.min(lastRow, step * (top + at / width)) * sums.width
                            + Math.min(lastColumn, step * (left + at % width));
                }
                task.accept(corners);
                done.accept(1);
            });
        }
    }

    /** Adds the patch in one slot of an array, with the means in one slot of another put back. */
    void add(int corner, float weight, float[] patches, int slot, float[] means, int meanSlot) {
        int side = sums.side;
        int from = slot * sums.length();
        for (int plane = 0; plane < sums.values.length; plane++) {
            float mean = means[meanSlot * sums.values.length + plane];
            float[] target = sums.values[plane];
            for (int row = corner, end = corner + side * sums.width; row < end; row += sums.width, from += side) {
                for (int x = 0; x < side; x++) {
                    target[row + x] += weight * (patches[from + x] + mean);
                }
            }
        }
        for (int row = corner, end = corner + side * sums.width; row < end; row += sums.width) {
            for (int x = 0; x < side; x++) {
                weights[row + x] += weight;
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
