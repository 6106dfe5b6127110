package dev.sarm.learn.layer;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.Patches;
import dev.sarm.spi.Counts;
import dev.sarm.tensor.Shape;
import java.util.Random;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Draws random patches from a random share of the images, so that only those have to pass through earlier layers. */
final class PatchSampler {
    /** Neighbouring patches say much the same, so at most about one pixel in this many is used. */
    private static final int PIXELS_PER_PATCH = 8;

    private static final int LEAST_IMAGES = 200;
    private static final int MOST_VALUES = 1 << 25;

    private PatchSampler() {}

    /** About {@code wanted} patches of (side, side, channels) as rows, with zeros where they reach past the border. */
    static Matrix sample(Workspace scope, Features maps, int side, int wanted, Random random) {
        Shape shape = maps.shape();
        int pixels = shape.extent(0) * shape.extent(1);
        int channels = shape.extent(2);
        int length = side * side * channels;
        int count = Math.min(wanted, MOST_VALUES / length);
        int images = Math.min(
                Math.min(maps.count(), count), Math.max(LEAST_IMAGES, Counts.pieces(count * PIXELS_PER_PATCH, pixels)));
        int perImage = Math.min(pixels, count / images);
        int[] chosen = Sampling.distinct(maps.count(), images, random);
        int[] centres = IntStream.range(0, images * perImage)
                .map(i -> random.nextInt(pixels))
                .toArray();

        Matrix patches = scope.zeros(centres.length, length);
        LongConsumer done = maps.progress().begin("patches", images);
        maps.forEachBlock(chosen, (first, block) -> {
            int[] inBlock = IntStream.range(0, block.rows() * perImage)
                    .map(i -> i / perImage * pixels + centres[first * perImage + i])
                    .toArray();
            int[] rows = Patches.pixels(shape, side, inBlock);
            scope.gather(
                    block.reshape(block.rows() * pixels, channels),
                    rows,
                    patches.rows(first * perImage, inBlock.length).reshape(rows.length, channels));
            done.accept(block.rows());
        });
        return patches;
    }
}
