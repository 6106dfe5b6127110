package dev.sarm.learn.layer;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Spectrum;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * The ARM with no iterations, on every patch p of an image, followed by pooling:
 *
 * <pre>
 * q = p P      z = relu(q Dᵀ − τ ‖q‖)
 * </pre>
 *
 * P removes the patch's mean or whitens, or both, and folds into the filters. D is learned on the unit-norm q.
 *
 * @param zeros the share of zeros that sets τ; with none, τ is 0 and no norm is computed
 * @param whiten the share of the mean eigenvalue that is added to each before whitening; with none, no whitening
 * @param root whether to take the square root after pooling
 * @param patches how many to learn from
 */
record PatchArm(
        int size,
        int atoms,
        OptionalDouble zeros,
        boolean center,
        OptionalDouble whiten,
        PoolSpec pool,
        boolean root,
        int patches,
        int rounds)
        implements LayerSpec {

    /** Whitening takes the cube of this in time. */
    private static final int LONGEST_PATCH = 8192;

    /** The patches whose codes set τ and the offset under the root. */
    private static final int CALIBRATION_VALUES = 1 << 18;

    /** The offset under the root, as a share of the mean code. */
    private static final double ROOT_OFFSET = 0.01;

    static PatchArm read(Settings settings) {
        return new PatchArm(
                settings.integer("size", 1, 63),
                settings.integer("atoms", 1, 65_536),
                settings.has("zeros") ? OptionalDouble.of(settings.number("zeros", 0, 0.999)) : OptionalDouble.empty(),
                settings.withDefault("center", false).flag("center"),
                settings.has("whiten")
                        ? OptionalDouble.of(settings.number("whiten", 1e-4, 1e4))
                        : OptionalDouble.empty(),
                settings.has("pool") ? settings.object("pool", PoolSpec::read) : PoolSpec.NONE,
                settings.withDefault("root", false).flag("root"),
                settings.withDefault("patches", 40_000).integer("patches", 1, 10_000_000),
                settings.withDefault("rounds", 8).integer("rounds", 0, 1000));
    }

    @Override
    public boolean usesLayout() {
        return true;
    }

    @Override
    public void checkSamples(Shape samples) {
        LayerSpec.requireImages(samples, size);
    }

    private int patchLength(Shape input) {
        require(input.rank() == 3, "a patch-arm layer needs images, but each sample is %s", input);
        long length = (long) size * size * input.extent(2);
        require(
                length <= LONGEST_PATCH,
                "patches of (%s, %s, %s) have more than the limit of %s values",
                size,
                size,
                input.extent(2),
                LONGEST_PATCH);
        return (int) length;
    }

    @Override
    public Map<String, Tensor> fit(Features input, Random random) {
        int length = patchLength(input.shape());
        int channels = input.shape().extent(2);
        try (Workspace scope = input.workspace().scope()) {
            Matrix projection = scope.upload(centering(length)); // Pᵀ: one row for each coordinate of q
            Matrix sample = withoutFlat(
                    scope,
                    scope.multiply(Product.A_BT, PatchSampler.sample(scope, input, size, patches, random), projection));
            if (whiten.isPresent()) {
                Matrix whitening = whitening(scope, sample, whiten.getAsDouble());
                projection = scope.multiply(Product.A_B, whitening, projection);
                sample = scope.multiply(Product.A_BT, sample, whitening);
            }
            double[] norms = Rows.norms(scope, sample);
            Rows.divideBy(scope, Reduction.NORM, sample, sample);
            Matrix dictionary = SphericalKMeans.learn(scope, sample, atoms, rounds, random, input.progress());

            int[] rows = Sampling.distinct(
                    sample.rows(), Math.min(sample.rows(), Math.max(64, CALIBRATION_VALUES / atoms)), random);
            double[] correlations = scope.download(
                            scope.multiply(Product.A_BT, Rows.select(scope, sample, rows), dictionary))
                    .toDoubleArray();
            double threshold = zeros.isPresent() ? quantile(correlations, zeros.getAsDouble()) : 0;
            double meanCode = IntStream.range(0, correlations.length)
                    .mapToDouble(i -> norms[rows[i / atoms]] * Math.max(0, correlations[i] - threshold))
                    .average()
                    .orElseThrow();
            return Map.of(
                    "filters",
                            scope.download(scope.multiply(Product.A_B, dictionary, projection))
                                    .reshape(atoms, size, size, channels),
                    "projection", scope.download(projection).reshape(length, size, size, channels),
                    "threshold", Tensor.of(new double[] {threshold}, 1),
                    "root_offset", Tensor.of(new double[] {ROOT_OFFSET * meanCode}, 1));
        }
    }

    private Tensor centering(int length) {
        double[] matrix = new double[length * length];
        Arrays.setAll(matrix, i -> (i / length == i % length ? 1 : 0) - (center ? 1.0 / length : 0));
        return Tensor.of(matrix, length, length);
    }

    /** Drops nearly flat patches, whose directions are mostly noise, unless there are no others. */
    private static Matrix withoutFlat(Workspace scope, Matrix sample) {
        double[] norms = Rows.norms(scope, sample);
        double least = 0.3 * Arrays.stream(norms).average().orElseThrow();
        int[] kept =
                IntStream.range(0, norms.length).filter(i -> norms[i] > least).toArray();
        return kept.length == 0 ? sample : Rows.select(scope, sample, kept);
    }

    private static Matrix whitening(Workspace scope, Matrix sample, double damping) {
        Matrix covariance = scope.zeros(sample.columns(), sample.columns());
        scope.syrk(1.0 / sample.rows(), sample, 0, covariance);
        Spectrum spectrum = Spectrum.of(scope, covariance);
        double floor = damping * Arrays.stream(spectrum.values()).average().orElseThrow();
        return spectrum.scaledVectors(scope, variance -> floor > 0 ? 1 / Math.sqrt(variance + floor) : 0);
    }

    private static double quantile(double[] values, double share) {
        double[] sorted = values.clone();
        Arrays.sort(sorted);
        return sorted[(int) (share * sorted.length)];
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        int length = patchLength(input);
        Tensor projection = weights.get("projection", length, size, size, input.extent(2));
        return Layer.of(new Convolution(
                input,
                weights.get("filters", atoms, size, size, input.extent(2)),
                Tensor.of(new double[atoms], atoms),
                projection.rows(0, zeros.isPresent() ? length : 0),
                weights.number("threshold"),
                pool.windows(input.extent(0), input.extent(1)),
                root ? OptionalDouble.of(weights.number("root_offset")) : OptionalDouble.empty()));
    }
}
