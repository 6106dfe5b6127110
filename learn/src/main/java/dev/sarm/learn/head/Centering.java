package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Binary;
import dev.sarm.spi.Counts;
import dev.sarm.spi.ScratchPool;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * The form in which the solver sees features: less their mean, with one more column of constants that carries the bias.
 *
 * @param mean measured on the first few thousand samples; the bias makes up for its error
 * @param spread the root of the features' total variance, and the value of that column
 * @param sketch a few thousand rows with about the second moment of all samples in this form. Each is a sum of samples
 *     with random signs, so a rare or extreme sample is in it, as it would not be in a subset.
 */
record Centering(Matrix mean, double spread, Matrix sketch) {
    private static final int SKETCH_ROWS = 4096;
    private static final int SKETCH_VALUES = 1 << 25;

    static Centering measure(Workspace workspace, FeatureCache cache, Random random) {
        int size = cache.columns();
        int blockRows = cache.blockRows();
        int blocks = Math.min(
                cache.blocks(), Counts.pieces(Math.max(1, Math.min(SKETCH_ROWS, SKETCH_VALUES / size)), blockRows));
        Matrix sketch =
                workspace.zeros(IntStream.range(0, blocks).map(cache::rows).sum(), size + 1);
        Matrix features = sketch.columns(0, size);
        Matrix constant = sketch.columns(size, 1);
        workspace.parallel(blocks, block -> cache.load(block, features.rows(block * blockRows, cache.rows(block))));
        Matrix mean = Rows.center(workspace, features);
        workspace.fill(1, constant);

        try (Workspace scope = workspace.scope()) {
            double[] drawn = IntStream.range(0, cache.samples())
                    .mapToDouble(i -> random.nextBoolean() ? 1 : -1)
                    .toArray();
            Matrix signs = scope.upload(Tensor.of(drawn, drawn.length, 1));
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
        double typical = Rows.typicalNorm(workspace, features);
        double spread = typical > 0 ? typical : 1;
        workspace.addScaled(spread, constant, 0, constant);
        return new Centering(mean, spread, sketch);
    }
}
