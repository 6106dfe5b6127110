package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Shard;
import dev.sarm.learn.flow.Shards;
import dev.sarm.learn.support.Budget;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Binary;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An {@link SdsnHead}'s work on one part of the samples. Every job but the first two names the modules fitted so far. */
final class SdsnWorker {
    enum Job implements Shards.Job {
        MEAN,
        SPREAD,
        PROBE,
        MOMENTS,
        GRADIENT,
        SPARSENESS
    }

    static final String MEAN = "mean";
    static final String SPREAD = "spread";
    static final String PROBE = "probe";
    static final String SPARSENESS = "sparseness";

    private final Workspace workspace;
    private final Shard shard;
    private final SdsnObjective objective;
    private final SdsnInputs inputs;
    private final SdsnHidden hidden;
    private final int units;
    private final int classes;
    private int modules = -1;
    private double sparseness;

    SdsnWorker(Shard shard, Labels labels, SdsnObjective objective, int units, Precision precision) {
        workspace = shard.features().workspace();
        this.shard = shard;
        this.objective = objective;
        this.units = units;
        classes = labels.classes().size();
        long size = shard.features().shape().size();
        long budget = Budget.reserve(
                workspace,
                units * (6L * units + 4 * (size + classes)) + (long) labels.count() * classes,
                "an S-DSN of " + units + " units for " + classes + " classes and " + size + " features");
        long hiddenValues = (long) labels.count() * units;
        int bytes = workspace.dtype().bytes();
        boolean keepsHidden =
                hiddenValues <= Shape.MAX_SIZE && (hiddenValues + labels.count() * size) * bytes <= budget / 2;
        inputs = new SdsnInputs(
                workspace,
                new FeatureCache(
                        shard.features(),
                        labels,
                        precision,
                        budget - (keepsHidden ? hiddenValues * bytes : 0),
                        shard.random().apply(0)),
                units);
        hidden = new SdsnHidden(
                objective.activation(),
                inputs,
                keepsHidden ? Optional.of(workspace.zeros(labels.count(), units)) : Optional.empty());
    }

    Map<String, Tensor> run(Job job, Weights arguments) {
        try (Workspace scope = workspace.scope()) {
            if (job != Job.MEAN && job != Job.SPREAD) {
                catchUp(scope, arguments);
            }
            return switch (job) {
                case MEAN -> Map.of(MEAN, shard.weighed(Rows.mean(scope, inputs.firstFeatures(scope))));
                case SPREAD -> Map.of(SPREAD, Weights.of(shard.share() * spread(scope, arguments)));
                case PROBE -> shard.first() ? Map.of(PROBE, scope.download(inputs.probe(scope))) : Map.of();
                case MOMENTS ->
                    objective.moments(
                            scope, hidden, lower(arguments), scope.upload(arguments.get("shift", 1, units)), classes);
                case GRADIENT -> objective.gradient(scope, hidden, lower(arguments), readout(scope, arguments));
                case SPARSENESS -> Map.of(SPARSENESS, Weights.of(sparseness / shard.total()));
            };
        }
    }

    private double spread(Workspace scope, Weights arguments) {
        Matrix features = inputs.firstFeatures(scope);
        scope.zip(Binary.SUBTRACT, features, scope.upload(arguments.get(MEAN, 1, features.columns())), features);
        return Rows.typicalNorm(scope, features);
    }

    /** Runs the finished modules that this part has not yet seen. */
    private void catchUp(Workspace scope, Weights arguments) {
        if (modules < 0) {
            inputs.scaleBy(
                    arguments.get(MEAN, 1, shard.features().shape().size()),
                    arguments.number("scale"),
                    arguments.number("constant"));
            modules = 0;
        }
        for (; arguments.within(SdsnHead.module(modules)).has("lower"); modules++) {
            Weights module = arguments.within(SdsnHead.module(modules));
            SdsnObjective.Readout readout = readout(scope, module);
            sparseness = hidden.sum(scope, lower(module), List.of(), (inner, batch, responses, sums) -> {
                inner.copy(readout.scores(inner, responses), inputs.scoresOf(batch));
                return SdsnObjective.sparseness(inner, responses);
            });
            hidden.forget();
            inputs.advance();
        }
    }

    private Tensor lower(Weights module) {
        return module.get("lower", units, inputs.width());
    }

    private SdsnObjective.Readout readout(Workspace scope, Weights module) {
        return new SdsnObjective.Readout(
                scope.upload(module.get("upper", units, classes)), scope.upload(module.get("offsets", 1, classes)));
    }
}
