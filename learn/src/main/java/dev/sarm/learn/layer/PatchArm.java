package dev.sarm.learn.layer;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.ConvolutionNode;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Fold;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The ARM on every patch p of an image, followed by pooling. With no iterations it is one convolution:
 *
 * <pre>
 * q = p P      z = relu(q Dᵀ − τ ‖q‖)
 * </pre>
 *
 * @param stride the pixels from one patch to the next
 * @param zeros the share of zeros that sets τ
 * @param lambda τ itself; with neither, τ is 0 and no norm is computed
 * @param spread two shares of zeros, or none; the atoms get thresholds of their own, for shares evenly between them
 * @param active whether to pool the share of the codes that are not zero, and not their values
 * @param root whether to take the square root after pooling
 * @param patches how many to learn from
 */
record PatchArm(
        int size,
        int stride,
        int atoms,
        OptionalDouble zeros,
        OptionalDouble lambda,
        List<Double> spread,
        int iterations,
        PatchLearner learner,
        PoolSpec pool,
        boolean active,
        boolean root,
        int patches)
        implements LayerSpec {
    /** The patches whose codes set τ and the offset under the root. */
    private static final int CALIBRATION_VALUES = 1 << 18;

    /** Thresholds that are spread, or that codes only have to pass, need no more patches than this. */
    private static final int ROUGH_CALIBRATION = 400;

    /** The offset under the root, as a share of the mean code. */
    private static final double ROOT_OFFSET = 0.01;

    /** The size from which a code is fully active, as a share of the typical correlation. */
    private static final double RAMP = 0.03;

    static LayerSpec read(Settings settings) {
        int size = settings.integer("size", 1, 63);
        int atoms = settings.integer("atoms", 1, 65_536);
        settings.atMostOne("zeros", "lambda", "spread");
        int stride = settings.withDefault("stride", 1).integer("stride", 1, size);
        return settings.optionalInteger("axes", 1, 2).orElse(2) == 1
                ? AlongTime.read(settings, size, stride, read(settings, 1, 1, atoms))
                : read(settings, size, stride, atoms);
    }

    private static PatchArm read(Settings settings, int size, int stride, int atoms) {
        PatchArm arm = new PatchArm(
                size,
                stride,
                atoms,
                settings.optionalNumber("zeros", 0, 0.999),
                settings.optionalNumber("lambda", 0, 1),
                settings.has("spread") ? readSpread(settings) : List.of(),
                settings.withDefault("iterations", 0).integer("iterations", 0, 10_000),
                PatchLearner.read(settings, atoms),
                settings.optionalObject("pool", PoolSpec::read).orElse(PoolSpec.NONE),
                settings.isSet("active"),
                settings.withDefault("root", false).flag("root"),
                settings.withDefault("patches", 40_000).integer("patches", 1, 10_000_000));
        settings.check(
                arm.iterations == 0 || (arm.spread.isEmpty() && !arm.active),
                "'spread' and 'active' take no iterations");
        settings.check(
                !arm.active || (!arm.root && arm.pool.method() != PoolSpec.Method.MAX),
                "'active' goes with neither 'root' nor pooling by the maximum");
        return arm;
    }

    private static List<Double> readSpread(Settings settings) {
        List<Double> shares = settings.list("spread", Number.class, "numbers").stream()
                .map(Number::doubleValue)
                .toList();
        settings.check(
                shares.size() == 2 && shares.stream().allMatch(share -> share >= 0 && share <= 0.999),
                "'spread' must be two shares of zeros from 0 to 0.999");
        return shares;
    }

    @Override
    public int leastSide() {
        return size;
    }

    @Override
    public Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        try (Workspace scope = input.workspace().scope()) {
            PatchSample drawn = PatchSampler.sample(scope, input, labels, size, patches, learner.source(), random);
            int channels = input.shape().extent(2);
            PatchLearner.Learned learned = learner.learn(scope, drawn, channels, random, input.progress());
            Map<String, Tensor> arrays = calibrate(scope, learned, random);
            arrays.put(
                    "filters",
                    scope.download(scope.multiply(Product.A_B, learned.dictionary(), learned.projection()))
                            .reshape(atoms, size, size, channels));
            if (needsNorms()) {
                arrays.put(
                        "projection",
                        scope.download(learned.projection())
                                .reshape(learned.projection().rows(), size, size, channels));
            }
            if (iterations > 0) {
                arrays.put("dictionary", scope.download(learned.dictionary()));
            }
            return arrays;
        }
    }

    private Map<String, Tensor> calibrate(Workspace scope, PatchLearner.Learned learned, Random random) {
        int count = learned.sample().rows();
        int wanted = (spread.isEmpty() && !active) ? Math.max(64, CALIBRATION_VALUES / atoms) : ROUGH_CALIBRATION;
        Matrix sample = scope.select(learned.sample(), Sampling.distinct(count, Math.min(count, wanted), random));
        double[] norms = Rows.norms(scope, sample);
        Rows.divideBy(scope, Reduction.NORM, sample, sample);
        double[] correlations = scope.download(scope.multiply(Product.A_BT, sample, learned.dictionary()))
                .toDoubleArray();
        double threshold = zeros.isPresent() ? quantile(correlations, zeros.getAsDouble()) : lambda.orElse(0);
        double meanCode = IntStream.range(0, correlations.length)
                .mapToDouble(i -> norms[i / atoms] * Math.max(0, correlations[i] - threshold))
                .average()
                .orElseThrow();
        Map<String, Tensor> arrays = new HashMap<>(
                Map.of("threshold", Weights.of(threshold), "root_offset", Weights.of(ROOT_OFFSET * meanCode)));
        Arrays.setAll(correlations, i -> norms[i / atoms] * correlations[i]);
        if (!spread.isEmpty()) {
            arrays.put("thresholds", spreadThresholds(correlations));
        }
        if (active) {
            double meanSize = Arrays.stream(correlations).map(Math::abs).sum() / correlations.length;
            arrays.put("ramp", Weights.of(RAMP * meanSize));
        }
        return arrays;
    }

    /** @param correlations a row for each patch */
    private Tensor spreadThresholds(double[] correlations) {
        double[] thresholds = new double[atoms];
        Arrays.setAll(
                thresholds,
                atom -> quantile(
                        IntStream.range(0, correlations.length / atoms)
                                .mapToDouble(patch -> correlations[patch * atoms + atom])
                                .toArray(),
                        spread.getFirst() + (spread.getLast() - spread.getFirst()) * (atom + 0.5) / atoms));
        return Tensor.of(thresholds, atoms);
    }

    private static double quantile(double[] values, double share) {
        double[] sorted = values.clone();
        Arrays.sort(sorted);
        return sorted[(int) (share * sorted.length)];
    }

    private boolean needsNorms() {
        return zeros.isPresent() || lambda.isPresent() || iterations > 0;
    }

    /** The convolution on folded images, for which the stride is 1. */
    private Convolution convolution(Fold fold, Weights weights) {
        int length = PatchSampler.length(fold.input(), size);
        int channels = fold.input().extent(2);
        UnaryOperator<Tensor> folded = bank -> stride == 1 ? bank : fold.filters(bank);
        Tensor filters = folded.apply(weights.get("filters", atoms, size, size, channels));
        Shape input = fold.output();
        return new Convolution(
                input,
                filters,
                spread.isEmpty() ? Tensor.of(new double[atoms], atoms) : weights.get("thresholds", atoms),
                needsNorms()
                        ? folded.apply(
                                weights.get("projection", learner.dimension(length, channels), size, size, channels))
                        : filters.rows(0, 0),
                weights.number("threshold"),
                pool.windows(input.extent(0), input.extent(1)),
                root ? OptionalDouble.of(weights.number("root_offset")) : OptionalDouble.empty());
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        require(input.rank() == 3, "a layer with filters needs images, but each sample is %s", input);
        Fold fold = new Fold(input, stride);
        Convolution first = convolution(fold, weights);
        Layer coder = active
                ? ActiveShare.layer(first, weights.number("ramp"))
                : iterations == 0
                        ? ConvolutionNode.of(weights, first, first.output())
                        : PatchRecursion.layer(
                                first,
                                Dictionary.of(weights.get(
                                        "dictionary",
                                        atoms,
                                        first.normFilters().shape().extent(0))),
                                iterations);
        return stride == 1 ? coder : fold.then(coder);
    }

    @Override
    public Role role() {
        return iterations == 0 && stride == 1 && !active ? Role.TUNABLE : Role.UNTUNABLE;
    }
}
