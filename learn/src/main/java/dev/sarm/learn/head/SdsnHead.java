package dev.sarm.learn.head;

import java.util.concurrent.atomic.DoubleAdder;
import dev.sarm.ops.Binary;
import dev.sarm.backend.BlockPool;
import dev.sarm.learn.support.Budget;
import dev.sarm.learn.flow.Features;
import java.util.HashMap;
import java.util.stream.IntStream;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Layer;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.Map;
import dev.sarm.backend.Matrix;
import java.util.Random;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Settings;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import dev.sarm.backend.Transform;
import dev.sarm.learn.support.Weights;
import dev.sarm.backend.Workspace;
import static dev.sarm.tensor.InvalidInputException.require;
/**
 * The sparse deep stacking network: modules of one hidden layer, each fitted alone on the features and the scores of
 * the module before. With a sigmoid and no group penalty it is the plain DSN.
 */
record SdsnHead(int modules, int units, SdsnObjective objective, SdsnDescent descent, FeatureCache.Precision cache) implements Head {
    /** The deviation of the first weights: the paper's, and that for inputs of unit norm. */
    private static final double PAPER_START = 0.01;

    private static final double START = 0.2;

    /** The paper's two algorithms. */
    enum Scheme {
        /** U is solved again for every step. */
        JOINT,
        /** U stays fixed for several steps. */
        ALTERNATING
    }

    static SdsnHead read(Settings settings) {
        int units = settings.withDefault("hidden", 1000).integer("hidden", 1, 32_768);
        Activation activation = settings.withDefault("activation", "sigmoid").choice("activation", Activation.class);
        return new SdsnHead(
                settings.withDefault("modules", 2).integer("modules", 1, 1000),
                units,
                new SdsnObjective(
                        activation,
                        settings.withDefault("alpha", units / (activation == Activation.RELU ? 16.0 : 200.0)).number("alpha", 1e-6, 1e6),
                        settings.withDefault("beta", 0).number("beta", 0, 1e6),
                        settings.withDefault("groups", Math.min(units, 4)).integer("groups", 1, units)),
                new SdsnDescent(
                        settings.withDefault("epochs", 15).integer("epochs", 0, 100_000),
                        settings.withDefault("scheme", "joint").choice("scheme", Scheme.class) == Scheme.JOINT ? 1 : settings.withDefault("steps", 3).integer("steps", 1, 10_000),
                        settings.optionalNumber("step", 1e-12, 1e6)),
                settings.withDefault("cache", "exact").choice("cache", FeatureCache.Precision.class));
    }

    private static String module(int index) {
        return "module" + (index + 1);
    }

    @Override
    public Map<String, Tensor> fit(Features features, Labels labels, Random random) {
        int classes = labels.classes().size();
        long size = features.shape().size();
        try (Workspace workspace = features.workspace().scope()) {
            long budget = Budget.reserve(workspace, units * (6L * units + 4 * (size + classes)) + (long) features.count() * classes,
                    "an S-DSN of " + units + " units for " + classes + " classes and " + size + " features");
            SdsnInputs inputs = new SdsnInputs(workspace, new FeatureCache(workspace, features, labels, cache, budget, random), units, descent.fixedStep().isPresent());
            Map<String, Tensor> arrays = new HashMap<>(Map.of("mean", workspace.download(inputs.mean())));
            LongConsumer done = features.progress().begin("head", modules * (descent.epochs() + 1L));
            for (int index = 0; index < modules; index++) {
                String prefix = module(index) + "/";
                try (Workspace scope = workspace.scope()) {
                    fitModule(scope, inputs, labels, random, done).forEach((name, array) -> arrays.put(prefix + name, array));
                }
            }
            require(arrays.values().stream().allMatch(array -> array.firstNonFinite() < 0), "the S-DSN diverged; lower its 'step'");
            return arrays;
        }
    }

    private Map<String, Tensor> fitModule(Workspace scope, SdsnInputs inputs, Labels labels, Random random, LongConsumer done) {
        int classes = labels.classes().size();
        Matrix lower = scope.upload(Sampling.directions(units, inputs.width(), random));
        scope.addScaled((descent.fixedStep().isPresent() ? PAPER_START : START) * Math.sqrt(inputs.width()), lower, 0, lower);
        SdsnObjective.Readout readout = new SdsnObjective.Readout(scope.zeros(units, classes), scope.zeros(1, classes));
        descent.run(scope, objective, inputs, inputs.probe(scope), lower, readout, done);
        DoubleAdder sparseness = new DoubleAdder();
        inputs.advance((inner, batch) -> {
            Matrix hidden = objective.hidden(inner, batch, lower);
            sparseness.add(SdsnObjective.sparseness(inner, hidden));
            return readout.scores(inner, hidden);
        });
        inputs.foldInto(lower);
        return Map.of(
                "lower", scope.download(lower),
                "upper", scope.download(readout.weights()),
                "offsets", scope.download(readout.offsets()),
                "sparseness", Weights.of(sparseness.sum() / labels.count()));
    }

    @Override
    public Layer build(Shape input, int classes, Weights stored) {
        int size = input.size();
        Tensor mean = stored.get("mean", 1, size);
        List<Module> fitted = IntStream.range(0, modules)
                .mapToObj(index -> {
                    Weights own = stored.within(module(index));
                    return new Module(own.get("lower", units, size + 1 + (index > 0 ? classes : 0)), own.get("upper", units, classes), own.get("offsets", 1, classes));
                })
                .toList();
        return new Layer(Shape.of(classes), Layer.PRODUCT_ROWS, workspace -> {
            Matrix centre = workspace.upload(mean);
            List<Transform> chain = fitted.stream().map(module -> module.prepare(workspace, objective.activation())).toList();
            BlockPool scratch = new BlockPool(workspace, size + 1 + classes);
            return (features, scores) -> scratch.use(features.rows(), buffers -> {
                Matrix inputs = buffers[0];
                workspace.zip(Binary.SUBTRACT, features, centre, inputs.columns(0, size));
                workspace.fill(1, inputs.columns(size, 1));
                for (Transform module : chain) {
                    module.apply(inputs, scores);
                    workspace.copy(scores, inputs.columns(size + 1, classes));
                }
            });
        });
    }

    private record Module(Tensor lower, Tensor upper, Tensor offsets) {
        /** From as many of the inputs as it has weights for, to its scores. */
        Transform prepare(Workspace workspace, Activation activation) {
            Transform toHidden = workspace.prepareProduct(Rows.transposed(workspace, lower));
            Transform toScores = workspace.prepareProduct(workspace.upload(upper));
            Matrix bias = workspace.upload(offsets);
            Matrix zero = workspace.row(0);
            BlockPool scratch = new BlockPool(workspace, lower.shape().extent(0));
            return (inputs, scores) -> scratch.use(inputs.rows(), hidden -> {
                workspace.fill(0, hidden[0]);
                toHidden.apply(inputs.columns(0, lower.shape().extent(1)), hidden[0]);
                activation.apply(workspace, hidden[0], zero);
                workspace.fill(0, scores);
                toScores.apply(hidden[0], scores);
                workspace.zip(Binary.ADD, scores, bias, scores);
            });
        }
    }

    @Override
    public List<Double> sparseness(Weights stored) {
        return IntStream.range(0, modules).mapToObj(index -> stored.within(module(index)).number("sparseness")).toList();
    }
}
