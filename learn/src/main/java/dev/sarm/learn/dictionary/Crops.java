package dev.sarm.learn.dictionary;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.flow.Features;
import dev.sarm.tensor.Shape;
import java.util.Arrays;
import java.util.Random;

/** Random rectangles of random images, no larger than a given side. */
final class Crops {
    private static final int HEAP_VALUES = 1 << 22;

    private final Features images;
    private final int height;
    private final int width;
    private final int channels;
    private final int fullWidth;
    private final BlockPool scratch;

    /** With one axis the samples are (time, channels), and count as one pixel wide. */
    Crops(Features images, int axes, int side) {
        this.images = images;
        fullWidth = axes == 1 ? 1 : images.shape().extent(1);
        height = Math.min(side, images.shape().extent(0));
        width = Math.min(side, fullWidth);
        channels = images.shape().size() / images.shape().extent(0) / fullWidth;
        scratch = new BlockPool(images.workspace(), images.shape().size());
    }

    Shape shape() {
        return Shape.of(height, width, channels);
    }

    /** Writes one crop into each row. */
    void draw(Matrix out, Random random) {
        int fullHeight = images.shape().extent(0);
        int[] chosen = random.ints(out.rows(), 0, images.count()).toArray();
        int[] tops = random.ints(out.rows(), 0, fullHeight - height + 1).toArray();
        int[] lefts = random.ints(out.rows(), 0, fullWidth - width + 1).toArray();
        Workspace workspace = images.workspace();
        // A block passes through the heap, and a few large images would fill it.
        int together = Math.min(
                workspace.blockRows(8L * images.shape().size()),
                HEAP_VALUES / images.shape().size());
        scratch.forEachBlock(out.rows(), Math.max(1, together), (first, block) -> {
            images.compute(Arrays.copyOfRange(chosen, first, first + block[0].rows()), block[0]);
            for (int row = first; row < first + block[0].rows(); row++) {
                Matrix crop = block[0].row(row - first)
                        .reshape(fullHeight, fullWidth * channels)
                        .rows(tops[row], height)
                        .columns(lefts[row] * channels, width * channels);
                workspace.copy(crop, out.row(row).reshape(height, width * channels));
            }
        });
    }
}
