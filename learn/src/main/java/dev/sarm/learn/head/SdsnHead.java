package dev.sarm.learn.head;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Routine;
import dev.sarm.learn.flow.Shard;
import dev.sarm.learn.flow.Shards;
import dev.sarm.learn.formula.Term;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Binary;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/**
 * The sparse deep stacking network: modules of one hidden layer, each fitted alone on the features and the scores of
 * the module before. With a sigmoid and no group penalty it is the plain DSN.
 */
record SdsnHead(int modules, int units, SdsnObjective objective, SdsnDescent descent, Precision cache)
        implements ShardedHead {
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
                        settings.withDefault("alpha", units / (activation == Activation.RELU ? 16.0 : 200.0))
                                .number("alpha", 1e-6, 1e6),
                        settings.withDefault("beta", 0).number("beta", 0, 1e6),
                        settings.withDefault("groups", Math.min(units, 4)).integer("groups", 1, units)),
                new SdsnDescent(
                        settings.withDefault("epochs", 15).integer("epochs", 0, 100_000),
                        settings.withDefault("scheme", "joint").choice("scheme", Scheme.class) == Scheme.JOINT
                                ? 1
                                : settings.withDefault("steps", 3).integer("steps", 1, 10_000),
                        settings.optionalNumber("step", 1e-12, 1e6)),
                settings.withDefault("cache", "exact").choice("cache", Precision.class));
    }

    static String module(int index) {
        return "module" + (index + 1);
    }

    @Override
    public Shards.Worker open(Shard shard, Labels labels) {
        return Shards.Worker.of(SdsnWorker.Job.class, new SdsnWorker(shard, labels, objective, units, cache)::run);
    }

    @Override
    public Fit fit(Workspace workspace, Shards shards, int features, int classes, Random random, Progress progress) {
        // The paper's fixed step takes the features as they are, with no constant.
        boolean asGiven = descent.fixedStep().isPresent();
        Tensor mean = asGiven
                ? Tensor.of(new float[features], 1, features)
                : shards.sum(SdsnWorker.Job.MEAN, Map.of()).get(SdsnWorker.MEAN, 1, features);
        double spread = asGiven
                ? 1
                : shards.sum(SdsnWorker.Job.SPREAD, Map.of(SdsnWorker.MEAN, mean))
                        .number(SdsnWorker.SPREAD);
        double scale = spread > 0 ? 1 / spread : 0;
        // A larger constant would be the strongest direction of the inputs, and take most of each step.
        double constant = asGiven ? 0 : 2 / Math.sqrt(features + 3);
        Map<String, Tensor> known = new HashMap<>(
                Map.of(SdsnWorker.MEAN, mean, "scale", Weights.of(scale), "constant", Weights.of(constant)));
        BiFunction<SdsnWorker.Job, Map<String, Tensor>, Weights> sums = (job, own) -> {
            Map<String, Tensor> arguments = new HashMap<>(known);
            arguments.putAll(own);
            return shards.sum(job, arguments);
        };
        Map<String, Tensor> arrays = new HashMap<>(Map.of("mean", mean.as(workspace.dtype())));
        LongConsumer done = progress.begin("head", modules * (descent.epochs() + 1L));
        for (int index = 0; index < modules; index++) {
            String prefix = module(index) + "/";
            int width = features + 1 + (index > 0 ? classes : 0);
            try (Workspace scope = workspace.scope()) {
                Matrix lower = scope.upload(Sampling.directions(units, width, random));
                scope.addScaled((asGiven ? PAPER_START : START) * Math.sqrt(width), lower, 0, lower);
                SdsnModule module = new SdsnModule(scope, objective, lower, classes, shards.samples(), sums);
                descent.run(scope, module, done);
                module.arrays().forEach((name, array) -> known.put(prefix + name, array));
                arrays.put(
                        prefix + "sparseness",
                        Weights.of(
                                sums.apply(SdsnWorker.Job.SPARSENESS, Map.of()).number(SdsnWorker.SPARSENESS)));
                // The stored weights apply to centred features and a constant of 1.
                scope.addScaled(scale, lower.columns(0, features), 0, lower.columns(0, features));
                scope.addScaled(constant, lower.columns(features, 1), 0, lower.columns(features, 1));
                module.arrays().forEach((name, array) -> arrays.put(prefix + name, array));
            }
        }
        return new Fit(arrays);
    }

    @Override
    public Layer build(Shape input, int classes, Weights stored) {
        int size = input.size();
        Tensor mean = stored.get("mean", 1, size);
        List<Module> fitted = IntStream.range(0, modules)
                .mapToObj(index -> {
                    Weights own = stored.within(module(index));
                    return new Module(
                            own.get("lower", units, size + 1 + (index > 0 ? classes : 0)),
                            own.get("upper", units, classes),
                            own.get("offsets", 1, classes));
                })
                .toList();
        return new Routine(Shape.of(classes), Layer.PRODUCT_ROWS, workspace -> {
                    Matrix centre = workspace.upload(mean);
                    List<Transform> chain = fitted.stream()
                            .map(module -> module.prepare(workspace, objective.activation()))
                            .toList();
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
                })
                .withFormula(rows -> {
                    Term inputs = rows.minus(Term.of(mean)).apply("Pad", Term.indices(0, 0, 0, 1), Term.of(1));
                    Term scores = fitted.getFirst().formula(inputs, objective.activation());
                    for (Module module : fitted.subList(1, fitted.size())) {
                        scores = module.formula(Term.concat(List.of(inputs, scores), 1), objective.activation());
                    }
                    return scores;
                });
    }

    private record Module(Tensor lower, Tensor upper, Tensor offsets) {
        Term formula(Term inputs, Activation activation) {
            Term hidden = inputs.project(lower)
                    .apply(
                            switch (activation) {
                                case SIGMOID -> "Sigmoid";
                                case RELU -> "Relu";
                            });
            return hidden.matMul(Term.of(upper)).plus(Term.of(offsets));
        }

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
        return IntStream.range(0, modules)
                .mapToObj(index -> stored.within(module(index)).number("sparseness"))
                .toList();
    }
}
