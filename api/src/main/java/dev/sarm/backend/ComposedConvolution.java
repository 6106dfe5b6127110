package dev.sarm.backend;

import dev.sarm.ops.Binary;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.Patches;
import dev.sarm.ops.Pooling;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.tensor.Shape;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A {@link Convolution} made of primitives, one image at a time: the default for a backend with no fused kernel. */
final class ComposedConvolution implements Transform {
    private final Workspace workspace;
    private final Convolution convolution;
    private final Matrix filters;
    private final Matrix thresholds;
    private final Optional<Matrix> normFilters;
    private final Matrix zero;
    private final int[] patchPixels;

    ComposedConvolution(Workspace workspace, Convolution convolution) {
        this.workspace = workspace;
        this.convolution = convolution;
        filters = workspace.upload(convolution.filters());
        thresholds = workspace.row(convolution.thresholds().toDoubleArray());
        normFilters = Optional.of(convolution.normFilters())
                .filter(bank -> bank.shape().size() > 0)
                .map(workspace::upload);
        zero = workspace.row(0);
        Shape input = convolution.input();
        patchPixels = Patches.pixels(
                input,
                convolution.side(),
                IntStream.range(0, input.extent(0) * input.extent(1)).toArray());
    }

    @Override
    public void apply(Matrix input, Matrix output) {
        workspace.parallel(input.rows(), image -> {
            try (Workspace scope = workspace.scope()) {
                pool(scope, code(scope, input.row(image)), output.row(image));
            }
        });
        convolution.rootOffset().ifPresent(offset -> {
            try (Workspace scope = workspace.scope()) {
                scope.zip(Binary.ADD, output, scope.row(offset), output);
                scope.map(Unary.SQRT, output, output);
                Matrix floor = scope.row(offset);
                scope.map(Unary.SQRT, floor, floor);
                scope.zip(Binary.SUBTRACT, output, floor, output);
            }
        });
    }

    /** One row of thresholded responses for each pixel. */
    private Matrix code(Workspace scope, Matrix image) {
        int channels = convolution.input().extent(2);
        int pixels = image.columns() / channels;
        Matrix patches = scope.zeros(pixels, filters.columns());
        scope.gather(image.reshape(pixels, channels), patchPixels, patches.reshape(patchPixels.length, channels));
        Matrix codes = scope.multiply(Product.A_BT, patches, filters);
        scope.zip(Binary.SUBTRACT, codes, thresholds, codes);
        normFilters.ifPresent(bank -> {
            Matrix norms = scope.zeros(pixels, 1);
            scope.reduceRows(Reduction.NORM, scope.multiply(Product.A_BT, patches, bank), norms);
            scope.addScaled(convolution.normShare(), norms, 0, norms);
            scope.zip(Binary.SUBTRACT, codes, norms, codes);
        });
        scope.zip(Binary.MAX, codes, zero, codes);
        return codes;
    }

    private void pool(Workspace scope, Matrix codes, Matrix output) {
        Pooling pooling = convolution.pooling();
        int height = convolution.input().extent(0);
        int width = convolution.input().extent(1);
        int cells = pooling.columns().size();
        Matrix lines = scope.zeros(pooling.rows().size(), width * filters.rows());
        combine(scope, pooling.rows(), codes.reshape(height, lines.columns()), lines);
        Matrix pooled = output.reshape(lines.rows() * cells, filters.rows());
        for (int y = 0; y < lines.rows(); y++) {
            combine(
                    scope,
                    pooling.columns(),
                    lines.row(y).reshape(width, filters.rows()),
                    pooled.rows(y * cells, cells));
        }
    }

    /** Pools along the rows of a matrix. */
    private void combine(Workspace parent, List<Pooling.Window> windows, Matrix in, Matrix out) {
        try (Workspace scope = parent.scope()) {
            Matrix term = scope.zeros(1, in.columns());
            Binary join = convolution.pooling().maximum() ? Binary.MAX : Binary.ADD;
            scope.fill(0, out);
            for (int cell = 0; cell < windows.size(); cell++) {
                Pooling.Window window = windows.get(cell);
                for (int tap = 0; tap < window.weights().size(); tap++) {
                    scope.addScaled(window.weights().get(tap), in.row(window.start() + tap), 0, term);
                    scope.zip(join, out.row(cell), term, out.row(cell));
                }
            }
        }
    }
}
