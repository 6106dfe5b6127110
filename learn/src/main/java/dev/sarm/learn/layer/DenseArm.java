package dev.sarm.learn.layer;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.coding.Arm;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.dictionary.KSvd;
import dev.sarm.learn.flow.ConvolutionNode;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Node;
import dev.sarm.learn.flow.Step;
import dev.sarm.learn.head.LabelConsistentKSvd;
import dev.sarm.learn.support.Budget;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.Pooling;
import dev.sarm.ops.Product;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Random;
import java.util.function.DoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;

/**
 * An {@link Arm} on whole samples, with a dictionary from K-SVD, label-consistent K-SVD or noise.
 *
 * @param rectifier whether it is one product and a ReLU: no iterations, and the non-negative form
 * @param form gives an ARM the recipe's iterations, sign and slope
 * @param reweight whether each atom's λ is in proportion to its typical correlation, so that none stays silent
 * @param samples how many to learn the dictionary from
 */
record DenseArm(
        int atoms,
        Source source,
        double consistency,
        boolean rectifier,
        UnaryOperator<Arm> form,
        OptionalInt keep,
        OptionalDouble lambda,
        double zeros,
        boolean reweight,
        int sparsity,
        int rounds,
        int samples)
        implements LayerSpec {

    private static final int MOST_SAMPLE_VALUES = 1 << 25;
    private static final int CALIBRATION_SAMPLES = 512;

    /** Where the atoms come from. */
    enum Source {
        KSVD,
        LC_KSVD,
        RANDOM
    }

    static DenseArm read(Settings settings) {
        int atoms = settings.integer("atoms", 1, 65_536);
        int iterations = settings.withDefault("iterations", 0).integer("iterations", 0, 10_000);
        boolean signed = settings.withDefault("signed", false).flag("signed");
        double slope = settings.withDefault("slope", 0).number("slope", 0, 1);
        settings.atMostOne("zeros", "lambda", "keep");
        OptionalInt keep = settings.optionalInteger("keep", 1, atoms);
        OptionalDouble lambda = settings.optionalNumber("lambda", 0, Double.MAX_VALUE);
        Source source = settings.withDefault("dictionary", "ksvd").choice("dictionary", Source.class);
        double zeros = keep.isPresent() || lambda.isPresent()
                ? 0
                : settings.withDefault("zeros", 0.8).number("zeros", 0, 0.999);
        boolean reweight = settings.withDefault("reweight", false).flag("reweight");
        settings.check(slope == 0 || (!signed && keep.isEmpty()), "'slope' goes with neither 'signed' nor 'keep'");
        settings.check(!reweight || keep.isEmpty(), "'reweight' does not go with 'keep'");
        UnaryOperator<Arm> form =
                arm -> (signed ? arm.signed() : slope > 0 ? arm.leaky(slope) : arm).iterations(iterations);
        return new DenseArm(
                atoms,
                source,
                source == Source.LC_KSVD
                        ? settings.withDefault("consistency", 0.02).number("consistency", 1e-3, 1e3)
                        : 0,
                iterations == 0 && !signed && slope == 0 && keep.isEmpty(),
                form,
                keep,
                lambda,
                zeros,
                reweight,
                settings.withDefault("sparsity", 8).integer("sparsity", 1, 65_536),
                settings.withDefault("rounds", 10).integer("rounds", 0, 10_000),
                settings.withDefault("samples", 20_000).integer("samples", 1, 10_000_000));
    }

    @Override
    public boolean readsManySamples() {
        return source != Source.RANDOM;
    }

    @Override
    public Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        int size = input.shape().size();
        Budget.reserve(
                input.workspace(),
                2L * atoms * size,
                "a dictionary of " + atoms + " atoms for samples of " + input.shape());
        int count = Math.min(
                Math.min(input.count(), source == Source.RANDOM ? CALIBRATION_SAMPLES : samples),
                Math.max(1, Budget.sampleValues(input.workspace(), MOST_SAMPLE_VALUES) / size));
        int[] positions = source == Source.LC_KSVD
                ? labels.drawByClass(count, random)
                : Sampling.distinct(input.count(), count, random);
        try (Workspace scope = input.workspace().scope()) {
            Tensor kept;
            try (Workspace reading = scope.scope()) {
                kept = reading.download(input.select(reading, positions))
                        .reshape(input.shape().times(positions.length).extents());
            }
            Features sample = Features.of(scope, kept, input.progress());
            Dictionary dictionary = learn(
                    scope, kept, Arrays.stream(positions).map(labels::classOf).toArray(), random, input.progress());
            double[] lambdas = reweight
                    ? relativeStrengths(scope, sample.sample(scope, CALIBRATION_SAMPLES, random), dictionary)
                    : DoubleStream.generate(() -> 1).limit(atoms).toArray();
            if (lambda.isPresent()) {
                lambdas = Arrays.stream(lambdas)
                        .map(share -> share * lambda.getAsDouble())
                        .toArray();
            } else if (keep.isEmpty()) {
                lambdas = form.apply(Arm.withLambda(lambdas))
                        .withShareOfZeros(zeros, dictionary, sample, random)
                        .lambda();
            }
            return Map.of("atoms", dictionary.atoms(), "lambda", Tensor.of(lambdas, atoms));
        }
    }

    private Dictionary learn(Workspace workspace, Tensor signals, int[] classes, Random random, Progress progress) {
        Shape shape = signals.shape().rowShape();
        try (Workspace scope = workspace.scope()) {
            Tensor learned = switch (source) {
                case KSVD ->
                    KSvd.builder()
                            .atoms(atoms)
                            .sparsity(sparsity)
                            .rounds(rounds)
                            .seed(random.nextLong())
                            .build()
                            .fit(Features.of(scope, signals, progress))
                            .atoms();
                case LC_KSVD ->
                    new LabelConsistentKSvd(atoms, sparsity, rounds, consistency, 0)
                            .fit(scope, scope.upload(signals), classes, random, progress)
                            .atoms();
                case RANDOM -> Sampling.directions(atoms, shape.size(), random);
            };
            return Dictionary.of(learned.reshape(shape.times(atoms).extents()));
        }
    }

    /** The norm of each atom's correlations over their mean, and at least a hundredth. */
    private static double[] relativeStrengths(Workspace scope, Matrix sample, Dictionary dictionary) {
        double[] norms = Rows.norms(scope, scope.multiply(Product.A_BT, dictionary.upload(scope), sample));
        double mean = Arrays.stream(norms).average().orElseThrow();
        return Arrays.stream(norms)
                .map(norm -> mean > 0 ? Math.max(0.01, norm / mean) : 1)
                .toArray();
    }

    @Override
    public Role role() {
        return rectifier ? Role.TUNABLE : Role.UNTUNABLE;
    }

    private Dictionary dictionary(Shape input, Weights weights) {
        return Dictionary.of(weights.get("atoms", input.times(atoms).extents()));
    }

    /** relu((x Dᵀ − λ) step), on an image of one pixel. */
    private ConvolutionNode convolution(Shape input, Weights weights, double step) {
        UnaryOperator<Tensor> scaled = array -> step == 1
                ? array
                : Tensor.of(
                        array.dtype(),
                        Arrays.stream(array.toDoubleArray())
                                .map(value -> value * step)
                                .toArray(),
                        array.shape().extents());
        Tensor filters = scaled.apply(dictionary(input, weights).atoms()).reshape(atoms, 1, 1, input.size());
        return ConvolutionNode.of(
                weights,
                new Convolution(
                        Shape.of(1, 1, input.size()),
                        filters,
                        scaled.apply(weights.get("lambda", atoms)),
                        filters.rows(0, 0),
                        0,
                        Pooling.none(1, 1),
                        OptionalDouble.empty()),
                Shape.of(atoms));
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        if (ConvolutionNode.isTuned(weights)) {
            return convolution(input, weights, 1);
        }
        Arm arm = keep.isPresent()
                ? Arm.keepingLargest(keep.getAsInt())
                : Arm.withLambda(weights.get("lambda", atoms).toDoubleArray());
        Dictionary dictionary = dictionary(input, weights);
        Layer codes = form.apply(arm).asLayer(dictionary);
        return rectifier ? new Rectifier(codes, dictionary, step -> convolution(input, weights, step)) : codes;
    }

    /** Tuning starts from the ARM as a convolution. Its step size, 1 / ‖D‖², is known only once there is a workspace. */
    private record Rectifier(Layer arm, Dictionary dictionary, DoubleFunction<ConvolutionNode> convolution)
            implements Node {
        @Override
        public Shape output() {
            return arm.output();
        }

        @Override
        public int leastBlockRows() {
            return arm.leastBlockRows();
        }

        @Override
        public Transform prepare(Workspace workspace) {
            return arm.prepare(workspace);
        }

        @Override
        public boolean isTunable() {
            return true;
        }

        @Override
        public Optional<Step> step(Workspace workspace) {
            double norm = dictionary.spectralNorm(workspace);
            return convolution.apply(norm > 0 ? 1 / norm / norm : 0).step(workspace);
        }
    }
}
