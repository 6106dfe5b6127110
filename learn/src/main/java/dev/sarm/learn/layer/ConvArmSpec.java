package dev.sarm.learn.layer;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.admm.ConvWhitening;
import dev.sarm.learn.coding.ConvArm;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.dictionary.ConvLearner;
import dev.sarm.learn.flow.ConvolutionNode;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Boundary;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.FilterBank;
import dev.sarm.ops.Pooling;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Random;

/**
 * A {@link ConvArm}, followed by pooling.
 *
 * @param lambda with none, it is set from the share of zeros
 * @param rounds of the convolutional learner
 */
record ConvArmSpec(
        int size,
        int atoms,
        FilterSource source,
        int iterations,
        double rho,
        boolean signed,
        Boundary boundary,
        OptionalDouble lambda,
        double zeros,
        Optional<PoolSpec> pool,
        int rounds)
        implements LayerSpec {
    private static final int PATCHES = 100_000;

    static ConvArmSpec read(Settings settings) {
        settings.atMostOne("zeros", "lambda");
        ConvArmSpec spec = new ConvArmSpec(
                settings.integer("size", 1, 63),
                settings.integer("atoms", 1, 4096),
                settings.withDefault("filters", "learned").choice("filters", FilterSource.class),
                settings.withDefault("iterations", 0).integer("iterations", 0, 10_000),
                settings.withDefault("rho", ConvArm.DEFAULT_RHO).number("rho", 1e-6, 1e6),
                settings.withDefault("signed", false).flag("signed"),
                settings.withDefault("boundary", "padded").choice("boundary", Boundary.class),
                settings.optionalNumber("lambda", 0, Double.MAX_VALUE),
                settings.has("lambda") ? 0 : settings.withDefault("zeros", 0.8).number("zeros", 0, 0.999),
                settings.optionalObject("pool", PoolSpec::read),
                settings.withDefault("rounds", 100).integer("rounds", 0, 100_000));
        settings.check(
                !spec.signed || spec.pool.isEmpty(),
                "signed codes would cancel when pooled; leave out 'signed' or 'pool'");
        return spec;
    }

    private ConvArm arm(double threshold) {
        ConvArm arm =
                ConvArm.withLambda(threshold).iterations(iterations).rho(rho).boundary(boundary);
        return signed ? arm.signed() : arm;
    }

    @Override
    public int leastSide() {
        return size;
    }

    @Override
    public Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        Dictionary filters = source == FilterSource.LEARNED ? learn(input, random) : fromPatches(input, labels, random);
        double found = lambda.orElseGet(
                () -> arm(0).withShareOfZeros(zeros, filters, input, random).lambda());
        return Map.of("filters", filters.atoms(), "lambda", Weights.of(found));
    }

    private Dictionary learn(Features input, Random random) {
        ConvLearner.Builder learner =
                ConvLearner.builder().atoms(atoms).size(size).rounds(rounds).seed(random.nextLong());
        return (signed ? learner : learner.nonNegative()).build().fit(input);
    }

    private Dictionary fromPatches(Features input, Labels labels, Random random) {
        try (Workspace scope = input.workspace().scope()) {
            PatchSample patches = PatchSampler.sample(scope, input, labels, size, PATCHES, source, random)
                    .centred(scope);
            Matrix filters = source.filters(scope, patches, atoms, SphericalKMeans.ROUNDS, random, input.progress());
            return Dictionary.of(scope.download(filters)
                    .reshape(atoms, size, size, input.shape().extent(2)));
        }
    }

    private Tensor filters(Shape input, Weights weights) {
        require(input.rank() == 3, "a conv-arm layer needs images, but each sample is %s", input);
        return weights.get("filters", atoms, size, size, input.extent(2));
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        if (role() == Role.TUNABLE) {
            ConvWhitening whitening = whitening(input, weights);
            // The whitening keeps the filters that were fitted, and the correlation after it is tuned.
            return whitening.then(afterWhitening(whitening, weights));
        }
        Layer codes = arm(weights.number("lambda")).asLayer(Dictionary.of(filters(input, weights)), input);
        return pool.map(spec -> codes.then(spec.build(codes.output(), weights))).orElse(codes);
    }

    @Override
    public Role role() {
        return (iterations == 0 && !signed && boundary == Boundary.PADDED) ? Role.TUNABLE : Role.UNTUNABLE;
    }

    private ConvWhitening whitening(Shape input, Weights weights) {
        return new ConvWhitening(FilterBank.of(filters(input, weights), input, Boundary.PADDED), rho);
    }

    private Layer afterWhitening(ConvWhitening whitening, Weights weights) {
        FilterBank bank = whitening.bank();
        Pooling windows = pool.orElse(PoolSpec.NONE)
                .windows(bank.height(), bank.width())
                .shifted(bank.margins().height());
        Convolution fitted =
                Convolution.of(whitening.output(), bank.filters(), weights.number("lambda") / rho, windows);
        return ConvolutionNode.of(weights, fitted, fitted.output());
    }
}
