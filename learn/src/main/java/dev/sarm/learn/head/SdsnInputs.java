package dev.sarm.learn.head;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import dev.sarm.ops.Binary;
import dev.sarm.spi.Counts;
import java.util.stream.IntStream;
import dev.sarm.learn.flow.Layer;
import dev.sarm.backend.Matrix;
import dev.sarm.learn.support.Rows;
import dev.sarm.tensor.Tensor;
import dev.sarm.backend.Workspace;
/**
 * The inputs of the module that is being fitted, a batch at a time: the features less their mean and over their spread,
 * a constant, and the scores of the module before.
 */
final class SdsnInputs implements SdsnObjective.Batches {
    private static final int BATCH_VALUES = 1 << 22;
    private static final int PROBE_ROWS = 256;

    private final Workspace workspace;
    private final FeatureCache cache;
    private final int blocksPerBatch;
    private final Matrix mean;
    private final double scale;
    private final double constant;
    private final Matrix batch;
    private final Matrix targets;
    private final Matrix earlierScores;
    private int width;

    /** The batch that the buffers hold, which for small data is the only one. */
    private int loaded = -1;

    /** @param asGiven whether to leave the features as they are, with no constant, as the paper does */
    SdsnInputs(Workspace workspace, FeatureCache cache, int units, boolean asGiven) {
        this.workspace = workspace;
        this.cache = cache;
        int size = cache.columns();
        blocksPerBatch = Counts.evenSize(cache.blocks(), Math.max(FeatureCache.BATCH_ROWS, BATCH_VALUES / Math.max(size, units)) / cache.blockRows());
        int rows = Math.min(cache.samples(), blocksPerBatch * cache.blockRows());
        batch = workspace.zeros(rows, size + 1 + cache.classes());
        targets = workspace.zeros(rows, cache.classes());
        earlierScores = workspace.zeros(cache.samples(), cache.classes());
        width = size + 1;
        Matrix features = batch.columns(0, size);
        workspace.parallel(blocksPerBatch, block -> cache.load(block, features.rows(block * cache.blockRows(), cache.rows(block))));
        mean = asGiven ? workspace.zeros(1, size) : Rows.center(workspace, features);
        double spread = asGiven ? 1 : Rows.typicalNorm(workspace, features);
        scale = spread > 0 ? 1 / spread : 0;
        // A larger constant would be the strongest direction of the inputs, and take most of each step.
        constant = asGiven ? 0 : 2 / Math.sqrt(size + 3);
        workspace.fill(constant, batch.columns(size, 1));
    }

    int width() {
        return width;
    }

    Matrix mean() {
        return mean;
    }

    @Override
    public void forEach(BiConsumer<Matrix, Matrix> consumer) {
        for (int index = 0; index * blocksPerBatch < cache.blocks(); index++) {
            Matrix inputs = load(index);
            consumer.accept(inputs, targets.rows(0, inputs.rows()));
        }
    }

    /** A new matrix of a few inputs. */
    Matrix probe(Workspace scope) {
        return Rows.select(scope, load(0), IntStream.range(0, Math.min(PROBE_ROWS, batch.rows())).toArray());
    }

    private Matrix load(int index) {
        int first = index * batch.rows();
        int rows = Math.min(batch.rows(), cache.samples() - first);
        if (loaded != index) {
            workspace.parallel(Counts.pieces(rows, cache.blockRows()), offset -> {
                int block = index * blocksPerBatch + offset;
                Matrix features = batch.rows(offset * cache.blockRows(), cache.rows(block)).columns(0, cache.columns());
                cache.load(block, features);
                workspace.zip(Binary.SUBTRACT, features, mean, features);
                workspace.addScaled(scale, features, 0, features);
                int[] classes = cache.classesOf(block);
                workspace.upload(Tensor.table(classes.length, cache.classes(), (row, label) -> classes[row] == label ? 1 : 0), targets.rows(offset * cache.blockRows(), classes.length));
            });
            workspace.copy(earlierScores.rows(first, rows), batch.rows(0, rows).columns(cache.columns() + 1, cache.classes()));
            loaded = index;
        }
        return batch.rows(0, rows).columns(0, width);
    }

    /** Moves on to the next module, whose inputs end with the scores that a function makes of the present ones. */
    void advance(Layer.BlockFunction scores) {
        AtomicInteger next = new AtomicInteger();
        forEach((inputs, unused) -> {
            try (Workspace scope = workspace.scope()) {
                scope.copy(scores.apply(scope, inputs), earlierScores.rows(next.getAndAdd(inputs.rows()), inputs.rows()));
            }
        });
        width = batch.columns();
        loaded = -1;
    }

    /** Takes the scale and the constant into lower weights, so that they apply to centred features and a constant of 1. */
    void foldInto(Matrix lower) {
        Matrix onFeatures = lower.columns(0, cache.columns());
        Matrix onConstant = lower.columns(cache.columns(), 1);
        workspace.addScaled(scale, onFeatures, 0, onFeatures);
        workspace.addScaled(constant, onConstant, 0, onConstant);
    }
}
