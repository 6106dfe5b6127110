package dev.sarm.learn.restore;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.PreparedCoder;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Omp;
import dev.sarm.ops.CodingProblem;
import dev.sarm.spi.ScratchPool;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.util.OptionalDouble;
import java.util.Random;

/**
 * Removes noise of one strength. Every patch is coded by pursuit until its residual is no more than noise would leave, and the
 * results are averaged. Immutable.
 */
public final class Denoiser {
    /** The squared residual may exceed that of noise by so many of its deviations. */
    private static final double SLACK = 1.5;

    /** Near a full set of atoms, pursuit can lose all precision. A patch that ends so many residuals away is kept as it was. */
    private static final double STRAY = 2;

    private static final int SIDE = 9;
    private static final int ATOMS = 128;
    private static final int SAMPLED_PATCHES = 60_000;
    private static final int ROUNDS = 50;
    private static final int BATCH = 2000;

    private final OptionalDouble sigma;

    private Denoiser(OptionalDouble sigma) {
        this.sigma = sigma;
    }

    /** For noise of this deviation, in the image's own units. */
    public static Denoiser withSigma(double sigma) {
        CodingProblem.requireNonNegative("sigma", sigma);
        return new Denoiser(OptionalDouble.of(sigma));
    }

    /** For noise whose deviation is estimated from each image. */
    public static Denoiser estimatingSigma() {
        return new Denoiser(OptionalDouble.empty());
    }

    /**
     * A denoised image.
     *
     * @param image in float32, of the shape that was given
     * @param sigma the deviation that was given or estimated
     */
    public record Result(Tensor image, double sigma) {}

    public Result denoise(Tensor image) {
        return denoise(image, Options.defaults());
    }

    /** Denoises an image of (height, width) or (height, width, channels). */
    public Result denoise(Tensor image, Options options) {
        Planes whole = Planes.of(image, SIDE);
        whole.requireFinite();
        Planes noisy = whole.informative(SIDE);
        if (noisy.values.length == 0) {
            return new Result(image.as(DType.FLOAT32), sigma.orElse(0));
        }
        try (Workspace workspace = options.backend().open()) {
            double deviation = sigma.orElseGet(() -> NoiseLevel.of(workspace, noisy, new Random(options.seed())));
            if (deviation == 0) {
                return new Result(image.as(DType.FLOAT32), 0);
            }
            noisy.rotateColours(false);
            noisy.assign(denoise(workspace, noisy, deviation, options));
            noisy.rotateColours(true);
            return new Result(whole.toTensor(image.shape()), deviation);
        }
    }

    private static Planes denoise(Workspace workspace, Planes noisy, double deviation, Options options) {
        int length = noisy.length();
        double residual = deviation * Math.sqrt(length + SLACK * Math.sqrt(2.0 * length));
        Omp pursuit = Omp.withResidual(residual).orderRecursive();
        Random random = new Random(options.seed());
        Matrix atoms = PatchDictionary.learn(
                workspace,
                noisy,
                ATOMS,
                noisy.patches(noisy.sample(SAMPLED_PATCHES, random), residual * residual),
                pursuit,
                ROUNDS,
                BATCH,
                random,
                options.progress());
        PreparedCoder coder = workspace.sparse().prepare(pursuit.problem(), atoms, (long) noisy.height * noisy.width);
        PatchAverage average = new PatchAverage(noisy);
        ScratchPool<Tile> tiles = new ScratchPool<>(() -> new Tile(workspace, noisy));
        float[] flat = new float[length];
        Tile.forEach(
                workspace,
                noisy,
                1,
                options.progress(),
                "denoise",
                corners -> tiles.use(tile -> {
                    int count = 0;
                    for (int corner : corners) {
                        if (noisy.cut(corner, count, tile.patches, tile.means) > residual * residual) {
                            corners[count++] = corner;
                        } else {
                            average.add(corner, flat, 0, tile.means, count);
                        }
                    }
                    if (count > 0) {
                        tile.approximateWithin(STRAY * residual, count, coder, atoms);
                        for (int slot = 0; slot < count; slot++) {
                            average.add(corners[slot], tile.patches, slot, tile.means, slot);
                        }
                    }
                }));
        return average.finish();
    }
}
