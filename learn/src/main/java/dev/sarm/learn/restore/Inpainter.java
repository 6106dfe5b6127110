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
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Fills in missing pixels, starting from a smooth fill. Each patch that has some is coded on its known pixels alone, and
 * the picture follows the patches as far as they agree. A first pass uses a DCT, and a second a dictionary learned from
 * the result.
 */
public final class Inpainter {
    private static final int SIDE = 12;
    private static final int STRIDE = 3;

    /** The first pass only gives the dictionary something to learn from. */
    private static final int EARLY_STRIDE = 5;

    private static final int ATOMS = 128;
    private static final int ROUNDS = 16;
    private static final int BATCH = 1000;
    private static final Omp LEARNING = Omp.withSparsity(3).orderRecursive();

    /** The order-recursive rule would pick atoms that are nearly alike on the known pixels, and that differ wildly on the rest. */
    private static final Omp FILLING = Omp.withSparsity(10);

    /** A patch with a smaller share of known pixels says too little to be coded. */
    private static final float LEAST_KNOWN = 0.1f;

    private final Workspace workspace;
    private final Planes estimate;
    private final Planes smooth;
    private final boolean[] known;
    private final Options options;
    private final Random random;

    private Inpainter(Workspace workspace, Planes estimate, boolean[] known, Options options) {
        this.workspace = workspace;
        this.estimate = estimate;
        this.known = known;
        this.options = options;
        random = new Random(options.seed());
        workspace.parallel(
                estimate.values.length,
                plane -> SmoothFill.fill(estimate.values[plane], known, estimate.height, estimate.width));
        smooth = estimate.copy();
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
            Inpainter inpainter = new Inpainter(workspace, estimate, known, options);
            inpainter.improve(0, EARLY_STRIDE, "inpaint 1 of 2");
            inpainter.improve(ROUNDS * BATCH, STRIDE, "inpaint 2 of 2");
        }
        return estimate.toTensor(image.shape());
    }

    private static boolean[] known(Tensor missing) {
        float[] marks = missing.toFloatArray();
        boolean[] known = new boolean[marks.length];
        IntStream.range(0, marks.length).forEach(at -> known[at] = marks[at] == 0);
        return known;
    }

    /** One pass, with a dictionary learned from so many patches of the estimate. */
    private void improve(int sampled, int stride, String stage) {
        try (Workspace scope = workspace.scope()) {
            Tensor patches = estimate.patches(estimate.sample(sampled, random));
            Matrix atoms = PatchDictionary.learn(
                    scope, estimate, ATOMS, patches, LEARNING, ROUNDS, BATCH, random, options.progress());
            PreparedCoder coder = scope.sparse().prepare(FILLING.problem(), atoms, known.length);
            Votes votes = new Votes(estimate);
            ScratchPool<Tile> tiles = new ScratchPool<>(() -> new Tile(scope, estimate));
            BlockPool masks = new BlockPool(scope, estimate.length());
            Tile.forEach(scope, estimate, stride, options.progress(), stage, all -> {
                float[] weights = new float[all.length];
                int count = 0;
                for (int corner : all) {
                    all[count] = corner;
                    weights[count] = weight(corner);
                    count += weights[count] > 0 ? 1 : 0;
                }
                int[] corners = Arrays.copyOf(all, count);
                if (corners.length > 0) {
                    tiles.use(tile -> masks.use(corners.length, observed -> {
                        scope.upload(cutKnown(corners, tile), observed[0]);
                        tile.approximate(corners.length, coder, atoms, observed[0]);
                        for (int slot = 0; slot < corners.length; slot++) {
                            votes.add(corners[slot], weights[slot], tile, slot);
                        }
                    }));
                }
            });
            scope.parallel(estimate.values.length, plane -> votes.settle(plane, smooth.values[plane], known));
        }
    }

    private int knownIn(int corner) {
        int count = 0;
        for (int row = corner; row < corner + estimate.side * estimate.width; row += estimate.width) {
            for (int at = row; at < row + estimate.side; at++) {
                count += known[at] ? 1 : 0;
            }
        }
        return count;
    }

    /** A patch counts for more the more of it is known. One that is whole, or says too little, gets 0 and is not coded. */
    private float weight(int corner) {
        float share = (float) knownIn(corner) / (estimate.side * estimate.side);
        return (share < 1 && share >= LEAST_KNOWN) ? share * share : 0;
    }

    /** Cuts patches with zeros at their missing pixels, and returns 1 for each known value and 0 for each missing one. */
    private FloatBuffer cutKnown(int[] corners, Tile tile) {
        int side = estimate.side;
        float[] observed = new float[corners.length * estimate.length()];
        for (int slot = 0, at = 0; slot < corners.length; slot++) {
            estimate.cut(corners[slot], slot, tile.patches, tile.means);
            for (int plane = 0; plane < estimate.values.length; plane++) {
                for (int y = 0; y < side; y++) {
                    for (int x = 0, row = corners[slot] + y * estimate.width; x < side; x++) {
                        int flag = known[row + x] ? 1 : 0; // As a number, since a choice of floats becomes a branch.
                        observed[at++] = flag;
                    }
                }
            }
        }
        for (int at = 0; at < observed.length; at++) {
            tile.patches[at] *= observed[at];
        }
        return FloatBuffer.wrap(observed);
    }
}
