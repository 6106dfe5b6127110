package dev.sarm.learn.layer;

import dev.sarm.backend.MapPooling;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.PatchRows;
import dev.sarm.backend.Transform;
import dev.sarm.learn.coding.Arm;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Shape;

/**
 * A patch ARM with iterations: the dense recursion on each q with λ = τ ‖q‖, times L. Both sides scale with q, so it
 * runs on q / ‖q‖ with λ = τ.
 */
final class PatchRecursion {
    private PatchRecursion() {}

    /** The layer whose form with no iterations is the given convolution. */
    static Layer layer(Convolution first, Dictionary dictionary, int iterations) {
        Shape image = first.input();
        MapPooling pooling = new MapPooling(
                Shape.of(image.extent(0), image.extent(1), dictionary.size()), first.pooling(), first.rootOffset());
        Layer arm = Arm.withLambda(Math.max(0, first.normShare()))
                .iterations(iterations)
                .asLayer(dictionary);
        return Layer.inBlocks(pooling.output(), pooling.maps().size(), workspace -> {
            Matrix projection = workspace.upload(first.normFilters());
            Transform recursion = arm.prepare(workspace);
            double lipschitz = Math.pow(dictionary.spectralNorm(workspace), 2);
            return (scope, images) -> {
                Matrix patches = new PatchRows(scope, image, first.side(), images).correlate(projection);
                Matrix norms = scope.zeros(patches.rows(), 1);
                scope.reduceRows(Reduction.NORM, patches, norms);
                scope.addScaled(lipschitz, norms, 0, norms);
                Rows.divideBy(scope, Reduction.NORM, patches, patches);
                Matrix codes = scope.zeros(patches.rows(), dictionary.size());
                int size = scope.blockRows(4L * codes.columns());
                for (int row = 0; row < codes.rows(); row += size) {
                    int count = Math.min(size, codes.rows() - row);
                    recursion.apply(patches.rows(row, count), codes.rows(row, count));
                }
                scope.zip(Binary.MULTIPLY, codes, norms, codes);
                return pooling.apply(
                                scope,
                                codes.reshape(images.rows(), pooling.maps().size()))
                        .output();
            };
        });
    }
}
