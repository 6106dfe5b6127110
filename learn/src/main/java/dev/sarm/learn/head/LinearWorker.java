package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Shard;
import dev.sarm.learn.flow.Shards;
import dev.sarm.learn.support.Budget;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link LinearHead}'s work on one part of the samples. */
final class LinearWorker {
    /** A measurement of the features, or a round of descent. */
    sealed interface Job extends Shards.Job permits Measure, Round {}

    enum Measure implements Job {
        MEAN,
        SPREAD
    }

    static final String MEAN = "mean";
    static final String SPREAD = "spread";
    static final String DESIGN_EFFECT = "design_effect";

    /** The pieces of work with random choices, besides the solver's passes. */
    static final long SHUFFLING = -1;

    static final long SKETCHING = -2;
    static final long PRECONDITIONING = -3;

    private final Workspace workspace;
    private final Shard shard;
    private final FeatureCache cache;
    private final Matrix firstRows;
    private final Tensor mean;
    private final Loss loss;
    private final double penalty;
    private @Nullable Centering centering;
    private @Nullable HeadSolver solver;

    LinearWorker(Shard shard, Labels labels, Loss loss, double penalty, Precision precision) {
        workspace = shard.features().workspace();
        this.shard = shard;
        this.loss = loss;
        this.penalty = penalty;
        int classes = labels.classes().size();
        int size = shard.features().shape().size();
        long budget = Budget.reserve(
                workspace,
                (BatchGradient.PARTIAL_SUMS + 4L) * classes * size,
                "a head for " + classes + " classes and " + size + " features");
        cache = new FeatureCache(
                shard.features(), labels, precision, budget, shard.random().apply(SHUFFLING));
        firstRows = Centering.firstRows(workspace, cache, shard.share());
        mean = shard.weighed(Centering.mean(workspace, cache, firstRows));
    }

    Map<String, Tensor> run(Job job, Weights arguments) {
        if (job == Measure.MEAN) {
            return Map.of(MEAN, mean, DESIGN_EFFECT, Weights.of(shard.share() * cache.designEffect()));
        }
        if (centering == null) {
            centering = Centering.about(
                    workspace,
                    cache,
                    firstRows,
                    workspace.upload(arguments.get(MEAN, 1, cache.columns())),
                    shard.random().apply(SKETCHING));
        }
        if (job == Measure.SPREAD) {
            return Map.of(SPREAD, Weights.of(shard.share() * centering.spread()));
        }
        if (solver == null) {
            solver = new HeadSolver(
                    shard, cache, centering.withSpread(workspace, arguments.number(SPREAD)), loss, penalty);
        }
        return solver.descend((Round) job, arguments);
    }
}
