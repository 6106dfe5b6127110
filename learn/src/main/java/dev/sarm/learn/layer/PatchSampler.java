package dev.sarm.learn.layer;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.support.Budget;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.Patches;
import dev.sarm.tensor.Shape;
import java.util.Random;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Draws random patches from a random share of the images, so that only those have to pass through earlier layers. */
final class PatchSampler {
    /** Whitening and PCA take the cube of this in time. */
    private static final int LONGEST_PATCH = 8192;

    /** Neighbouring patches say much the same, so at most about one pixel in this many is used. */
    private static final int PIXELS_PER_PATCH = 8;

    private static final int LEAST_IMAGES = 200;
    private static final int LEAST_IMAGES_PER_CLASS = 16;
    private static final int MOST_VALUES = 1 << 25;

    private PatchSampler() {}

    /** The values in one patch of these maps. */
    static int length(Shape maps, int side) {
        require(maps.rank() == 3, "a layer with filters needs images, but each sample is %s", maps);
        long length = (long) side * side * maps.extent(2);
        require(
                length <= LONGEST_PATCH,
                "patches of (%s, %s, %s) have more than the limit of %s values",
                side,
                side,
                maps.extent(2),
                LONGEST_PATCH);
        return (int) length;
    }

    /**
     * About {@code wanted} patches of (side, side, channels), with zeros where they reach past the border. For filters
     * that compare classes, all images give theirs from the same positions.
     */
    static PatchSample sample(
            Workspace scope, Features maps, Labels labels, int side, int wanted, FilterSource use, Random random) {
        Shape shape = maps.shape();
        int length = length(shape, side);
        int pixels = shape.extent(0) * shape.extent(1);
        int channels = shape.extent(2);
        int count = Math.clamp(Budget.sampleValues(scope, MOST_VALUES) / length, 1, wanted);
        boolean aligned = use == FilterSource.LDA;
        int least = Math.max(
                LEAST_IMAGES,
                aligned ? LEAST_IMAGES_PER_CLASS * labels.classes().size() : 0);
        int images = Math.min(
                Math.min(maps.count(), count), Math.max(least, Math.ceilDiv(count * PIXELS_PER_PATCH, pixels)));
        int perImage = Math.min(pixels, count / images);
        int[] chosen = Sampling.distinct(maps.count(), images, random);
        int[] shared = aligned ? Sampling.distinct(pixels, perImage, random) : new int[0];
        int[] centres = IntStream.range(0, images * perImage)
                .map(i -> aligned ? shared[i % perImage] : random.nextInt(pixels))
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
        return new PatchSample(
                patches,
                centres,
                IntStream.range(0, centres.length)
                        .map(i -> labels.classOf(chosen[i / perImage]))
                        .toArray());
    }
}
