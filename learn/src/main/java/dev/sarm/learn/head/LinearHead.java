package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.confidence.HeldOut;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Affine;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Shard;
import dev.sarm.learn.flow.Shards;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Product;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.function.LongConsumer;

/**
 * Scores s = x Wᵀ + b that minimise Σ w loss(s) + ½ penalty · v · ‖W‖² over training samples of weight w. v is the total variance
 * of the features, so the penalty does not depend on their units.
 */
public final class LinearHead implements ShardedHead {
    /** Small data get more passes, since momentum needs this many steps. */
    private static final int LEAST_STEPS = 150;

    /** Those extra passes are grouped into so many rounds, since each round is a meeting of all parts. */
    private static final int FEW_ROUNDS = 16;

    private static final int MOST_ATTEMPTS = 10;

    private static final double PENALTY = 0.02;

    private final Loss loss;

    /** None lets {@link DualRidge} choose it. */
    private final OptionalDouble penalty;

    private final int passes;
    private final Precision cache;

    private LinearHead(Settings settings) {
        loss = settings.choice("loss", Loss.class);
        penalty = loss == Loss.RIDGE
                ? settings.optionalNumber("penalty", 1e-6, 1e6)
                : OptionalDouble.of(settings.withDefault("penalty", PENALTY).number("penalty", 1e-6, 1e6));
        passes = settings.withDefault("passes", 4).integer("passes", 1, 100_000);
        cache = settings.withDefault("cache", "exact").choice("cache", Precision.class);
    }

    static LinearHead read(Settings settings) {
        return new LinearHead(settings);
    }

    @Override
    public Shards.Worker open(Shard shard, Labels labels) {
        return Shards.Worker.of(
                LinearWorker.Job.class, new LinearWorker(shard, labels, loss, penalty.orElse(PENALTY), cache)::run);
    }

    @Override
    public Fit fit(Features features, Labels labels, Random random) {
        return loss == Loss.RIDGE && DualRidge.suits(features, labels)
                ? new DualRidge(features, labels, cache, random).fit(penalty)
                : ShardedHead.super.fit(features, labels, random);
    }

    @Override
    public Fit fit(Workspace workspace, Shards shards, int features, int classes, Random random, Progress progress) {
        Weights moments = shards.sum(LinearWorker.Measure.MEAN, Map.of());
        Tensor mean = moments.get(LinearWorker.MEAN, 1, features);
        double measured = shards.sum(LinearWorker.Measure.SPREAD, Map.of(LinearWorker.MEAN, mean))
                .number(LinearWorker.SPREAD);
        double spread = measured > 0 ? measured : 1;
        Map<String, Tensor> centring = Map.of(LinearWorker.MEAN, mean, LinearWorker.SPREAD, Weights.of(spread));
        // Uneven weights make a batch noisier, so it must be larger.
        long effective = Math.round(shards.samples() / moments.number(LinearWorker.DESIGN_EFFECT));
        int batches = Math.ceilDiv(Math.toIntExact(Math.max(1, effective / shards.parts())), FeatureCache.BATCH_ROWS);
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            Optional<Descended> found =
                    descend(shards, centring, Shape.of(classes, features + 1), attempt, batches, progress);
            if (found.isPresent()) {
                Matrix solution = workspace.upload(found.get().weights);
                Matrix weights = solution.columns(0, features);
                Matrix bias = workspace.multiply(Product.A_BT, weights, workspace.upload(mean));
                workspace.addScaled(spread, solution.columns(features, 1), -1, bias);
                return new Fit(
                        Map.of(
                                Affine.WEIGHTS,
                                workspace.download(weights),
                                Affine.BIAS,
                                workspace.download(bias).reshape(classes)),
                        found.get().heldOut);
            }
            // An extreme sample dominates its batch. Larger batches cure that without giving up convergence.
            batches = Math.ceilDiv(batches, 4);
        }
        throw new ArithmeticException("the head does not converge; put a normalize or standardize layer before it");
    }

    @Override
    public boolean holdsOut() {
        return true;
    }

    private record Descended(Tensor weights, Optional<HeldOut> heldOut) {}

    /** The end of all rounds of one attempt, or nothing if it diverges. */
    private Optional<Descended> descend(
            Shards shards, Map<String, Tensor> centring, Shape shape, int attempt, int batches, Progress progress) {
        int total = Math.max(passes, Math.ceilDiv(LEAST_STEPS, batches));
        int rounds = Math.max(passes, Math.min(total, FEW_ROUNDS));
        Tensor zeros = Tensor.of(new float[shape.size()], shape.extents());
        Map<String, Tensor> state = new HashMap<>(centring);
        state.putAll(Map.of("weights", zeros, "velocity", zeros));
        LongConsumer done = progress.begin("head", rounds);
        Optional<HeldOut> heldOut = Optional.empty();
        for (long round = 0; round < rounds; round++) {
            Weights result = shards.sum(
                    new Round(attempt, batches, total, (int) (round * total / rounds), (int)
                            ((round + 1) * total / rounds)),
                    state);
            if (result.has("diverged")) {
                return Optional.empty();
            }
            state.put("weights", result.get("weights", shape.extents()));
            state.put("velocity", result.get("velocity", shape.extents()));
            heldOut = heldOut.or(() -> HeldOut.in(result, shape.extent(0)));
            done.accept(1);
        }
        return Optional.of(new Descended(Objects.requireNonNull(state.get("weights")), heldOut));
    }

    @Override
    public Affine build(Shape input, int classes, Weights stored) {
        return Affine.of(stored, classes, input.size());
    }

    /** A new matrix with the gradient of the weighted loss at each row of scores, for the samples at some positions. */
    public Matrix lossGradient(Workspace scope, Matrix scores, Labels labels, int[] positions) {
        Matrix targets = scope.upload(Loss.targets(labels.at(positions)));
        Matrix gradient = scope.zeros(scores.rows(), scores.columns());
        scope.copy(scores, gradient);
        loss.link(scope, gradient, targets, scope.row(1), scope.zeros(scores.rows(), 1));
        scope.addScaled(-1, targets, 1, gradient);
        Rows.scale(
                scope,
                gradient,
                Arrays.stream(positions).mapToDouble(labels::weightOf).toArray());
        return gradient;
    }
}
