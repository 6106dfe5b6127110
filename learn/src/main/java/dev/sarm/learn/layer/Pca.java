package dev.sarm.learn.layer;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Affine;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Budget;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Subspace;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Product;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/**
 * Replaces each flattened sample, less the mean, by its leading principal components. They come from the samples' Gram
 * matrix, since samples are often far fewer than features: an eigenvector e of X Xᵀ with value v gives the direction e X / √v.
 *
 * @param size the most components that are kept; there are fewer if the samples span less
 * @param samples the most that they are found from
 */
record Pca(int size, int samples) implements LayerSpec {
    static Pca read(Settings settings) {
        return new Pca(
                settings.integer("size", 1, 8192),
                settings.withDefault("samples", 4096).integer("samples", 2, 8192));
    }

    @Override
    public Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        int length = input.shape().size();
        long count = Math.min(samples, input.count());
        Budget.reserve(
                input.workspace(),
                (count + Math.min(size, count)) * length + 4 * count * count,
                "finding the principal components of " + count + " samples of " + input.shape());
        try (Workspace scope = input.workspace().scope()) {
            Matrix rows = input.sample(scope, samples, random);
            Matrix mean = Rows.center(scope, rows);
            Matrix directions = scope.zeros(Math.min(size, Math.min(length, rows.rows())), length);
            long spanned = Arrays.stream(Subspace.orthonormalize(scope, rows, directions))
                    .filter(value -> value > 0)
                    .count();
            directions = directions.rows(0, (int) Math.max(1, spanned));
            Matrix bias = scope.zeros(1, directions.rows());
            scope.gemm(Product.A_BT, -1, mean, directions, 0, bias);
            return Map.of(
                    "directions",
                    scope.download(directions),
                    "bias",
                    scope.download(bias).reshape(bias.columns()));
        }
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        int kept = weights.rows("directions");
        return new Affine(weights.get("directions", kept, input.size()), weights.get("bias", kept), Optional.empty());
    }
}
