package dev.sarm.backend;

import dev.sarm.ops.Binary;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.tensor.Shape;
import java.util.List;
import java.util.Optional;

/**
 * A {@link Convolution} made of primitives on blocks of images. It is the default for a backend with no fused kernel,
 * and the form that has a gradient.
 */
public final class ComposedConvolution implements Transform {
    private final Workspace workspace;
    private final Shape image;
    private final int side;
    private final double normShare;
    private final boolean rectified;
    private final Matrix filters;
    private final Matrix thresholds;
    private final Optional<Matrix> normFilters;
    private final Matrix zero;
    private final MapPooling pooling;

    ComposedConvolution(Workspace workspace, Convolution convolution) {
        this.workspace = workspace;
        image = convolution.input();
        side = convolution.side();
        normShare = convolution.normShare();
        rectified = convolution.rectified();
        filters = workspace.upload(convolution.filters());
        thresholds = workspace.row(convolution.thresholds().toDoubleArray());
        normFilters = Optional.of(convolution.normFilters())
                .filter(bank -> bank.shape().size() > 0)
                .map(workspace::upload);
        zero = workspace.row(0);
        pooling = new MapPooling(
                Shape.of(image.extent(0), image.extent(1), filters.rows()),
                convolution.pooling(),
                convolution.rootOffset());
    }

    /** The resident filters, one in each row, and the row of thresholds. Changes to them take effect at once. */
    public List<Matrix> parameters() {
        return List.of(filters, thresholds);
    }

    @Override
    public void apply(Matrix input, Matrix output) {
        workspace.mapBlocks(
                Math.max(pooling.maps().size(), image.size()),
                input,
                output,
                (scope, block) -> trace(scope, block).output());
    }

    /** Convolves the image in each row, and keeps what the gradient needs. */
    public Traced trace(Workspace scope, Matrix input) {
        PatchRows patches = new PatchRows(scope, image, side, input);
        Matrix codes = patches.correlate(filters);
        scope.zip(Binary.SUBTRACT, codes, thresholds, codes);
        Optional<Matrix> projected = normFilters.map(patches::correlate);
        Matrix norms = scope.zeros(codes.rows(), 1);
        projected.ifPresent(rows -> {
            Matrix shares = scope.zeros(codes.rows(), 1);
            scope.reduceRows(Reduction.NORM, rows, norms);
            scope.addScaled(normShare, norms, 0, shares);
            scope.zip(Binary.SUBTRACT, codes, shares, codes);
        });
        if (rectified) {
            scope.zip(Binary.MAX, codes, zero, codes);
        }
        Traced pooled =
                pooling.apply(scope, codes.reshape(input.rows(), pooling.maps().size()));
        return new Traced(pooled.output(), (gradient, sums) -> {
            Matrix slopes = pooled.backward().from(gradient, List.of()).get().reshape(codes.rows(), codes.columns());
            if (rectified) {
                scope.map(Unary.STEP, codes, codes);
                scope.zip(Binary.MULTIPLY, slopes, codes, slopes);
            }
            patches.addFilterGradient(slopes, sums.get(0));
            Matrix ones = scope.zeros(1, slopes.rows());
            scope.fill(1, ones);
            scope.gemm(Product.A_B, -1, ones, slopes, 1, sums.get(1));
            return () -> {
                Matrix images = scope.zeros(input.rows(), input.columns());
                patches.addImageGradient(slopes, filters, images);
                projected.ifPresent(rows -> {
                    weighByNorm(scope, rows, norms, slopes);
                    patches.addImageGradient(rows, normFilters.orElseThrow(), images);
                });
                return images;
            };
        });
    }

    /** Turns each pixel's q into the gradient at it: −normShare · Σ slopes · q / ‖q‖. */
    private void weighByNorm(Workspace scope, Matrix projected, Matrix norms, Matrix slopes) {
        scope.map(Unary.RECIPROCAL_OR_ZERO, norms, norms);
        scope.zip(Binary.MULTIPLY, projected, norms, projected);
        scope.reduceRows(Reduction.SUM, slopes, norms);
        scope.addScaled(-normShare, norms, 0, norms);
        scope.zip(Binary.MULTIPLY, projected, norms, projected);
    }
}
