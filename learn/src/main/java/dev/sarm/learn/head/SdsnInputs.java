package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Binary;
import dev.sarm.spi.Counts;
import dev.sarm.spi.ScratchPool;
import dev.sarm.tensor.Tensor;
import java.util.function.Consumer;

/**
 * The inputs of the module that is being fitted, a batch at a time: the features less their mean and over their spread,
 * a constant, and the scores of the module before.
 */
final class SdsnInputs implements SdsnHidden.Batches {
    private static final int BATCH_VALUES = 1 << 21;

    /** The working memory of all the batches that are worked on at once, and their most. Fewer cores use less. */
    private static final long LANE_VALUES = 1 << 29;

    private static final int MOST_LANES = 32;
    private static final int PROBE_ROWS = 256;

    private final Workspace workspace;
    private final FeatureCache cache;
    private final int blocksPerBatch;
    private final int batchRows;
    private final int lanes;
    private final ScratchPool<Matrix> buffers;
    private final Matrix mean;
    private final Matrix roots;
    private final Matrix earlierScores;
    private double scale;
    private double constant;
    private int width;

    SdsnInputs(Workspace workspace, FeatureCache cache, int units) {
        this.workspace = workspace;
        this.cache = cache;
        int size = cache.columns();
        int widest = size + 1 + cache.classes();
        blocksPerBatch = Counts.evenSize(
                cache.blocks(),
                Math.max(FeatureCache.BATCH_ROWS, BATCH_VALUES / Math.max(size, units)) / cache.blockRows());
        batchRows = Math.min(cache.samples(), blocksPerBatch * cache.blockRows());
        // A core holds a partial sum for each level of the tree that adds the lanes up.
        long laneValues = batchRows * (widest + 3L * units) + 4L * units * (units + widest);
        lanes = Math.ceilDiv(count(), Math.ceilDiv(count(), Math.clamp(LANE_VALUES / laneValues, 1, MOST_LANES)));
        buffers = new ScratchPool<>(() -> workspace.zeros(batchRows, widest));
        earlierScores = workspace.zeros(cache.samples(), cache.classes());
        roots = cache.weights(workspace, Math::sqrt);
        width = size + 1;
        mean = workspace.zeros(1, size);
    }

    /** A new matrix with the first batch's features as they are. */
    Matrix firstFeatures(Workspace scope) {
        Matrix features = scope.zeros(batchRows, cache.columns());
        cache.loadFirst(blocksPerBatch, features);
        return features;
    }

    void scaleBy(Tensor centre, double factor, double newConstant) {
        workspace.upload(centre, mean);
        scale = factor;
        constant = newConstant;
    }

    int width() {
        return width;
    }

    @Override
    public int count() {
        return Math.ceilDiv(cache.blocks(), blocksPerBatch);
    }

    @Override
    public int lanes() {
        return lanes;
    }

    @Override
    public void with(int index, Consumer<SdsnHidden.Batch> consumer) {
        int first = index * batchRows;
        int rows = Math.min(batchRows, cache.samples() - first);
        buffers.use(buffer -> {
            Matrix inputs = buffer.rows(0, rows);
            workspace.parallel(Math.ceilDiv(rows, cache.blockRows()), offset -> {
                int block = index * blocksPerBatch + offset;
                Matrix features = inputs.rows(offset * cache.blockRows(), cache.rows(block))
                        .columns(0, cache.columns());
                cache.load(block, features);
                workspace.zip(Binary.SUBTRACT, features, mean, features);
                workspace.addScaled(scale, features, 0, features);
            });
            workspace.fill(constant, inputs.columns(cache.columns(), 1));
            workspace.copy(earlierScores.rows(first, rows), inputs.columns(cache.columns() + 1, cache.classes()));
            try (Workspace scope = workspace.scope()) {
                Matrix targets = scope.upload(Tensor.table(
                        rows, cache.classes(), (row, label) -> cache.labels().classOf(first + row) == label ? 1 : 0));
                consumer.accept(
                        new SdsnHidden.Batch(first, inputs.columns(0, width), targets, roots.rows(first, rows)));
            }
        });
    }

    /** A new matrix of a few inputs. */
    Matrix probe(Workspace scope) {
        Matrix probe = scope.zeros(Math.min(PROBE_ROWS, batchRows), width);
        with(0, batch -> scope.copy(batch.inputs().rows(0, probe.rows()), probe));
        return probe;
    }

    /** Where a batch's scores go, for the next module to take as its last inputs. */
    Matrix scoresOf(SdsnHidden.Batch batch) {
        return earlierScores.rows(batch.first(), batch.inputs().rows());
    }

    /** Moves on to a module whose inputs end with those scores. */
    void advance() {
        width = cache.columns() + 1 + cache.classes();
    }
}
