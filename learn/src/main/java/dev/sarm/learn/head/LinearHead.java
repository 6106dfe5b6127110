package dev.sarm.learn.head;

import dev.sarm.learn.support.Budget;
import java.util.List;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.flow.Step;
import dev.sarm.backend.Traced;
import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.Random;

/**
 * Scores s = x Wᵀ + b that minimise Σ loss(s) + ½ penalty · v · ‖W‖² over the training samples. v is the total variance
 * of the features, so the penalty does not depend on their units.
 */
public final class LinearHead implements Head {
    private final Loss loss;
    private final double penalty;
    private final int passes;
    private final FeatureCache.Precision cache;

    private LinearHead(Settings settings) {
        loss = settings.choice("loss", Loss.class);
        penalty = settings.withDefault("penalty", 0.02).number("penalty", 1e-6, 1e6);
        passes = settings.withDefault("passes", 4).integer("passes", 1, 100_000);
        cache = settings.withDefault("cache", "exact").choice("cache", FeatureCache.Precision.class);
    }

    static LinearHead read(Settings settings) {
        return new LinearHead(settings);
    }

    @Override
    public Map<String, Tensor> fit(Features features, Labels labels, Random random) {
        int classes = labels.classes().size();
        int size = features.shape().size();
        try (Workspace scope = features.workspace().scope()) {
            long budget = Budget.reserve(scope, (BatchGradient.SLOTS + 4L) * classes * size, "a head for " + classes + " classes and " + size + " features");
            FeatureCache blocks = new FeatureCache(scope, features, labels, cache, budget, random);
            Centering centering = Centering.measure(scope, blocks, random);
            Matrix solution =
                    new HeadSolver(scope, blocks, centering, loss, penalty, random).solve(passes, features.progress());

            Matrix weights = solution.columns(0, size);
            Matrix bias = scope.multiply(Product.A_BT, weights, centering.mean());
            scope.addScaled(centering.spread(), solution.columns(size, 1), -1, bias);
            return Map.of(
                    "weights",
                    scope.download(weights),
                    "bias",
                    scope.download(bias).reshape(classes));
        }
    }

    @Override
    public Layer build(Shape input, int classes, Weights stored) {
        return Layer.affine(stored.get("weights", classes, input.size()), stored.get("bias", classes));
    }

    /** The scores as a step of joint tuning. */
    public Step step(Workspace workspace, Shape input, int classes, Weights stored) {
        Matrix weights = workspace.upload(stored.get("weights", classes, input.size()));
        Matrix bias = workspace.row(stored.get("bias", classes).toDoubleArray());
        return new Step() {
            @Override
            public Traced apply(Workspace scope, Matrix features) {
                Matrix scores = scope.multiply(Product.A_BT, features, weights);
                scope.zip(Binary.ADD, scores, bias, scores);
                return new Traced(scores, (gradient, sums) -> {
                    scope.gemm(Product.AT_B, 1, gradient, features, 1, sums.get(0));
                    Rows.addSum(scope, 1, gradient, sums.get(1));
                    return () -> scope.multiply(Product.A_B, gradient, weights);
                });
            }

            @Override
            public List<Matrix> parameters() {
                return List.of(weights, bias);
            }

            @Override
            public Map<String, Tensor> arrays() {
                return Map.of("weights", workspace.download(weights), "bias", workspace.download(bias).reshape(classes));
            }
        };
    }

    /** A new matrix with the gradient of the loss at each row of scores, for samples of the given classes. */
    public Matrix lossGradient(Workspace scope, Matrix scores, int[] classes) {
        Matrix targets = scope.upload(Loss.targets(classes, scores.columns()));
        Matrix gradient = scope.zeros(scores.rows(), scores.columns());
        scope.copy(scores, gradient);
        loss.link(scope, gradient, targets, scope.row(1), scope.zeros(scores.rows(), 1));
        scope.addScaled(-1, targets, 1, gradient);
        return gradient;
    }
}
