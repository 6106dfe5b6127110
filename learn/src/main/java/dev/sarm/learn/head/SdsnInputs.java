package dev.sarm.learn.head;

import dev.sarm.backend.BlockFunction;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Binary;
import dev.sarm.spi.Counts;
import dev.sarm.tensor.Tensor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * The inputs of the module that is being fitted, a batch at a time: the features less their mean and over their spread,
 * a constant, and the scores of the module before.
 */
final class SdsnInputs implements SdsnHidden.Batches {
    private static final int BATCH_VALUES = 1 << 22;
    private static final int PROBE_ROWS = 256;

    private final Workspace workspace;
    private final FeatureCache cache;
    private final int blocksPerBatch;
    private final Matrix mean;
    private double scale;
    private final Matrix batch;
    private final Matrix targets;
    private final Matrix earlierScores;
    private int width;

    /** The batch that the buffers hold, which for small data is the only one. */
    private int loaded = -1;

    SdsnInputs(Workspace workspace, FeatureCache cache, int units) {
        this.workspace = workspace;
        this.cache = cache;
        int size = cache.columns();
        blocksPerBatch = Counts.evenSize(
                cache.blocks(),
                Math.max(FeatureCache.BATCH_ROWS, BATCH_VALUES / Math.max(size, units)) / cache.blockRows());
        int rows = Math.min(cache.samples(), blocksPerBatch * cache.blockRows());
        batch = workspace.zeros(rows, size + 1 + cache.classes());
        targets = workspace.zeros(rows, cache.classes());
        earlierScores = workspace.zeros(cache.samples(), cache.classes());
        width = size + 1;
        mean = workspace.zeros(1, size);
    }

    /** The first batch's features as they are, which the caller may overwrite. */
    Matrix firstFeatures() {
        Matrix features = batch.columns(0, cache.columns());
        cache.loadFirst(blocksPerBatch, features);
        loaded = -1;
        return features;
    }

    void scaleBy(Tensor centre, double factor, double constant) {
        workspace.upload(centre, mean);
        scale = factor;
        workspace.fill(constant, batch.columns(cache.columns(), 1));
    }

    int width() {
        return width;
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
        return Rows.select(
                scope,
                load(0),
                IntStream.range(0, Math.min(PROBE_ROWS, batch.rows())).toArray());
    }

    private Matrix load(int index) {
        int first = index * batch.rows();
        int rows = Math.min(batch.rows(), cache.samples() - first);
        if (loaded != index) {
            workspace.parallel(Counts.pieces(rows, cache.blockRows()), offset -> {
                int block = index * blocksPerBatch + offset;
                Matrix features = batch.rows(offset * cache.blockRows(), cache.rows(block))
                        .columns(0, cache.columns());
                cache.load(block, features);
                workspace.zip(Binary.SUBTRACT, features, mean, features);
                workspace.addScaled(scale, features, 0, features);
                int[] classes = cache.classesOf(block);
                workspace.upload(
                        Tensor.table(classes.length, cache.classes(), (row, label) -> classes[row] == label ? 1 : 0),
                        targets.rows(offset * cache.blockRows(), classes.length));
            });
            workspace.copy(
                    earlierScores.rows(first, rows), batch.rows(0, rows).columns(cache.columns() + 1, cache.classes()));
            loaded = index;
        }
        return batch.rows(0, rows).columns(0, width);
    }

    /** Moves on to the next module, whose inputs end with the scores that a function makes of the present ones. */
    void advance(BlockFunction scores) {
        AtomicInteger next = new AtomicInteger();
        forEach((inputs, unused) -> {
            try (Workspace scope = workspace.scope()) {
                scope.copy(
                        scores.apply(scope, inputs), earlierScores.rows(next.getAndAdd(inputs.rows()), inputs.rows()));
            }
        });
        width = batch.columns();
        loaded = -1;
    }
}
