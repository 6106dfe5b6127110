package dev.sarm.learn.head;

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
public final class LinearHead {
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

    public static LinearHead read(Settings settings) {
        return new LinearHead(settings);
    }

    public Map<String, Tensor> fit(Features features, Labels labels, Random random) {
        int classes = labels.classes().size();
        int size = features.shape().size();
        try (Workspace scope = features.workspace().scope()) {
            long working =
                    (BatchGradient.SLOTS + 4L) * classes * size * scope.dtype().bytes();
            require(
                    working <= scope.memoryBudget(),
                    "a head for %s classes and %s features needs a heap of about %s MB; check the labels, or raise -Xmx",
                    classes,
                    size,
                    (2 * working) >> 20);
            FeatureCache blocks =
                    new FeatureCache(scope, features, labels, cache, scope.memoryBudget() - working, random);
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

    /** The layer that turns features into one score for each class. */
    public Layer build(Shape input, int classes, Weights stored) {
        Tensor weights = stored.get("weights", classes, input.size());
        Tensor bias = stored.get("bias", classes).reshape(1, classes);
        return new Layer(Shape.of(classes), workspace -> {
            Matrix residentWeights = workspace.upload(weights);
            Matrix residentBias = workspace.upload(bias);
            return (in, out) -> {
                workspace.gemm(Product.A_BT, 1, in, residentWeights, 0, out);
                workspace.zip(Binary.ADD, out, residentBias, out);
            };
        });
    }
}
