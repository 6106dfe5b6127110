package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.support.Budget;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.spi.ScratchPool;
import dev.sarm.tensor.Tensor;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * The form in which the solver sees features: less their mean, with one more column of constants that carries the bias.
 *
 * @param mean measured on the first few thousand samples; the bias makes up for its error
 * @param spread the root of the features' total variance, and the value of that column
 * @param sketch a few thousand rows with about the weighted second moment of all samples in this form. Each is a sum of samples
 *     with random signs, so a rare or extreme sample is in it, as it would not be in a subset.
 */
record Centering(Matrix mean, double spread, Matrix sketch) {
    private static final int SKETCH_ROWS = 4096;
    private static final int SKETCH_VALUES = 1 << 25;
    private static final double LEAST_SKETCH = 0.5;

    /** A part of the samples takes a smaller sketch, since every part pays for its own. */
    private static int sketchBlocks(Workspace workspace, FeatureCache cache, double share) {
        int rows = (int) (Math.max(LEAST_SKETCH, share)
                * Math.min(SKETCH_ROWS, Budget.sampleValues(workspace, SKETCH_VALUES) / cache.columns()));
        return Math.min(cache.blocks(), Math.ceilDiv(Math.max(1, rows), cache.blockRows()));
    }

    /** The first samples, with a spare column. */
    static Matrix firstRows(Workspace workspace, FeatureCache cache, double share) {
        int blocks = sketchBlocks(workspace, cache, share);
        Matrix rows =
                workspace.zeros(IntStream.range(0, blocks).map(cache::rows).sum(), cache.columns() + 1);
        cache.loadFirst(blocks, rows.columns(0, cache.columns()));
        return rows;
    }

    /** A new matrix with the weighted mean of the {@link #firstRows}. */
    static Matrix mean(Workspace workspace, FeatureCache cache, Matrix firstRows) {
        Labels first = cache.labels().at(IntStream.range(0, firstRows.rows()).toArray());
        Matrix shares = workspace.upload(
                Tensor.table(1, first.count(), (row, sample) -> first.weightOf(sample) / first.count()));
        return workspace.multiply(Product.A_B, shares, firstRows.columns(0, cache.columns()));
    }

    /**
     * With the spread of these samples about the given mean, and constants of 1 until {@link #withSpread}.
     *
     * @param sketch the {@link #firstRows}, which become the sketch
     */
    static Centering about(Workspace workspace, FeatureCache cache, Matrix sketch, Matrix mean, Random random) {
        int size = cache.columns();
        int blockRows = cache.blockRows();
        int blocks = Math.ceilDiv(sketch.rows(), blockRows);
        Matrix features = sketch.columns(0, size);
        Matrix constant = sketch.columns(size, 1);
        workspace.zip(Binary.SUBTRACT, features, mean, features);
        try (Workspace scope = workspace.scope()) {
            Matrix roots = cache.weights(scope, Math::sqrt);
            scope.copy(roots.rows(0, sketch.rows()), constant);
            if (cache.labels().areUneven()) {
                scope.zip(Binary.MULTIPLY, features, roots.rows(0, sketch.rows()), features);
            }
            double[] drawn = IntStream.range(0, cache.samples())
                    .mapToDouble(i -> random.nextBoolean() ? 1 : -1)
                    .toArray();
            Matrix signs = scope.upload(Tensor.of(drawn, drawn.length, 1));
            scope.zip(Binary.MULTIPLY, signs, roots, signs);
            ScratchPool<Matrix> scratch = new ScratchPool<>(() -> scope.zeros(blockRows, size));
            scope.parallel(
                    blocks,
                    target -> scratch.use(buffer -> {
                        for (int block = target + blocks; block < cache.blocks(); block += blocks) {
                            Matrix loaded = buffer.rows(0, cache.rows(block));
                            Matrix sign = signs.rows(block * blockRows, loaded.rows());
                            cache.load(block, loaded);
                            scope.zip(Binary.SUBTRACT, loaded, mean, loaded);
                            scope.zip(Binary.MULTIPLY, loaded, sign, loaded);
                            scope.addScaled(1, loaded, 1, features.rows(target * blockRows, loaded.rows()));
                            scope.addScaled(1, sign, 1, constant.rows(target * blockRows, loaded.rows()));
                        }
                    }));
        }
        workspace.addScaled(Math.sqrt((double) sketch.rows() / cache.samples()), sketch, 0, sketch);
        return new Centering(mean, Rows.typicalNorm(workspace, features), sketch);
    }

    /** The form with the spread of all parts of the samples. It takes this one's sketch. */
    Centering withSpread(Workspace workspace, double all) {
        Matrix constant = sketch.columns(sketch.columns() - 1, 1);
        workspace.addScaled(all, constant, 0, constant);
        return new Centering(mean, all, sketch);
    }
}
