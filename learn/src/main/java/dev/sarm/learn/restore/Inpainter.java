package dev.sarm.learn.restore;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.PreparedCoder;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Omp;
import dev.sarm.spi.ScratchPool;
import dev.sarm.tensor.Tensor;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Fills in missing pixels. Each patch that has some is coded on its known pixels alone, and the results are averaged.
 * The first pass uses a DCT, and each later one a dictionary learned from the pass before.
 */
public final class Inpainter {
    private static final int PASSES = 3;
    private static final int SIDE = 10;
    private static final int STRIDE = 2;

    /** An earlier pass only gives the next dictionary something to learn from. */
    private static final int EARLY_STRIDE = 3;

    private static final int ATOMS = 256;
    private static final int SAMPLED_PATCHES = 30_000;
    private static final int ROUNDS = 25;
    private static final Omp LEARNING = Omp.withSparsity(5).orderRecursive();

    /** The order-recursive rule would pick atoms that are nearly alike on the known pixels, and that differ wildly on the rest. */
    private static final Omp FILLING = Omp.withSparsity(8);

    /** A patch with a smaller share of known pixels says too little to be coded. */
    private static final float LEAST_KNOWN = 0.1f;

    /** The weight of the earlier guess, which decides only where no patch is coded. */
    private static final float GUESS_WEIGHT = 1e-6f;

    private final Workspace workspace;
    private final boolean[] known;
    private final Options options;
    private final Random random;

    private Inpainter(Workspace workspace, boolean[] known, Options options) {
        this.workspace = workspace;
        this.known = known;
        this.options = options;
        random = new Random(options.seed());
    }

    public static Tensor inpaint(Tensor image, Tensor missing) {
        return inpaint(image, missing, Options.defaults());
    }

    /**
     * An image of (height, width) or (height, width, channels) with its missing pixels filled in, in float32.
     *
     * @param missing (height, width), not zero where a pixel is missing; the image may hold anything there, even NaN
     */
    public static Tensor inpaint(Tensor image, Tensor missing, Options options) {
        Planes estimate = Planes.of(image, SIDE);
        require(
                missing.shape().rank() >= 2
                        && missing.shape().extent(0) == estimate.height
                        && missing.shape().size() == estimate.height * estimate.width,
                "the mask is %s, but the image is %s",
                missing.shape(),
                image.shape());
        boolean[] known = known(missing);
        require(
                IntStream.range(0, known.length).anyMatch(at -> known[at]),
                "the mask marks every pixel as missing; it must be white, or not zero, only where one is");
        for (float[] plane : estimate.values) {
            IntStream.range(0, known.length).filter(at -> !known[at]).forEach(at -> plane[at] = 0);
        }
        estimate.requireFinite();
        try (Workspace workspace = options.backend().open()) {
            Inpainter inpainter = new Inpainter(workspace, known, options);
            for (float[] plane : estimate.values) {
                SmoothFill.fill(plane, known, estimate.height, estimate.width);
            }
            for (int pass = 0; pass < PASSES; pass++) {
                inpainter.improve(estimate, pass);
            }
        }
        return estimate.toTensor(image.shape());
    }

    private static boolean[] known(Tensor missing) {
        float[] marks = missing.toFloatArray();
        boolean[] known = new boolean[marks.length];
        IntStream.range(0, marks.length).forEach(at -> known[at] = marks[at] == 0);
        return known;
    }

    private void improve(Planes estimate, int pass) {
        try (Workspace scope = workspace.scope()) {
            Tensor patches = estimate.patches(estimate.sample(pass == 0 ? 0 : SAMPLED_PATCHES, random), 0);
            Matrix atoms = PatchDictionary.learn(
                    scope, estimate, ATOMS, patches, LEARNING, ROUNDS, random, options.progress());
            PreparedCoder coder = scope.sparse().prepare(FILLING.problem(), atoms, known.length);
            PatchAverage average = new PatchAverage(estimate, GUESS_WEIGHT);
            ScratchPool<Tile> tiles = new ScratchPool<>(() -> new Tile(scope, estimate));
            BlockPool masks = new BlockPool(scope, estimate.length());
            int stride = pass == PASSES - 1 ? STRIDE : EARLY_STRIDE;
            average.forEachTile(scope, stride, options.progress(), "inpaint " + (pass + 1) + " of " + PASSES, all -> {
                float[] weights = new float[all.length];
                int count = 0;
                for (int corner : all) {
                    all[count] = corner;
                    weights[count] = weight(estimate, corner);
                    count += weights[count] > 0 ? 1 : 0;
                }
                int[] corners = Arrays.copyOf(all, count);
                if (corners.length > 0) {
                    tiles.use(tile -> masks.use(corners.length, observed -> {
                        scope.upload(cutKnown(estimate, corners, tile), observed[0]);
                        tile.approximate(corners.length, coder, atoms, Optional.of(observed[0]));
                        for (int slot = 0; slot < corners.length; slot++) {
                            average.add(corners[slot], weights[slot], tile.patches, slot, tile.means, slot);
                        }
                    }));
                }
            });
            Planes filled = average.finish();
            for (int plane = 0; plane < filled.values.length; plane++) {
                for (int at = 0; at < known.length; at++) {
                    estimate.values[plane][at] = known[at] ? estimate.values[plane][at] : filled.values[plane][at];
                }
            }
        }
    }

    private int knownIn(Planes image, int corner) {
        int count = 0;
        for (int row = corner; row < corner + image.side * image.width; row += image.width) {
            for (int at = row; at < row + image.side; at++) {
                count += known[at] ? 1 : 0;
            }
        }
        return count;
    }

    /** A patch counts for more the more of it is known. One that is whole, or says too little, gets 0 and is not coded. */
    private float weight(Planes image, int corner) {
        float share = (float) knownIn(image, corner) / (image.side * image.side);
        return (share < 1 && share >= LEAST_KNOWN) ? share * share * share * share : 0;
    }

    /** Cuts patches with zeros at their missing pixels, and returns 1 for each known value and 0 for each missing one. */
    private FloatBuffer cutKnown(Planes image, int[] corners, Tile tile) {
        float[] observed = new float[corners.length * image.length()];
        for (int slot = 0, at = 0; slot < corners.length; slot++) {
            image.cut(corners[slot], slot, tile.patches, tile.means);
            for (int line = 0; line < image.values.length * image.side; line++) {
                for (int x = 0, row = corners[slot] + line % image.side * image.width; x < image.side; x++, at++) {
                    observed[at] = known[row + x] ? 1 : 0;
                    tile.patches[at] *= observed[at];
                }
            }
        }
        return FloatBuffer.wrap(observed);
    }
}
