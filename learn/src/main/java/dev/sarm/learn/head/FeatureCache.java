package dev.sarm.learn.head;

import java.util.concurrent.atomic.AtomicLong;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.support.Sampling;
import dev.sarm.spi.Counts;
import dev.sarm.spi.ScratchPool;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * The training features in a random order, cut into blocks. Blocks within the memory budget stay resident, and the rest
 * are computed again on each visit, to the same bits.
 */
final class FeatureCache {
    /** The samples in one step of the solver. */
    static final int BATCH_ROWS = 1024;

    private static final int LEAST_BLOCK_ROWS = 64;

    enum Precision {
        EXACT,
        /** One byte a value, which takes a quarter of the memory of float32. */
        BYTES,
        /** Three bytes for each value that is not zero. */
        SPARSE
    }

    private final Workspace workspace;
    private final Features features;
    private final Labels labels;
    private final Precision precision;
    private final int[] order;
    private final int blockRows;
    private final Map<Integer, Consumer<Matrix>> resident = new ConcurrentHashMap<>();

    FeatureCache(
            Workspace workspace, Features features, Labels labels, Precision precision, long budget, Random random) {
        this.workspace = workspace;
        this.features = features;
        this.labels = labels;
        this.precision = precision;
        order = Sampling.distinct(features.count(), features.count(), random);
        blockRows = Math.min(
                order.length, Math.max(LEAST_BLOCK_ROWS, Math.min(BATCH_ROWS, workspace.blockRows(columns()))));
        int valueBytes = workspace.dtype().bytes();
        long blockBytes =
                (long) columns() * (precision == Precision.BYTES ? blockRows + 2 * valueBytes : blockRows * valueBytes);
        fill(precision == Precision.SPARSE ? blocks() : (int) Math.min(blocks(), budget / blockBytes), new AtomicLong(budget));
    }

    /** The size of a sparse block is known only once it is computed, so those draw on the budget as they come. */
    private void fill(int blocks, AtomicLong room) {
        LongConsumer done = features.progress().begin("features", Math.min(order.length, (long) blocks * blockRows));
        try (Workspace scope = workspace.scope()) {
            ScratchPool<Matrix> scratch = new ScratchPool<>(() -> scope.zeros(blockRows, columns()));
            workspace.parallel(
                    blocks,
                    block -> scratch.use(buffer -> {
                        if (room.get() >= 0) {
                            Consumer<Matrix> stored = compute(workspace, block, buffer.rows(0, rows(block)));
                            if (!(stored instanceof PackedRows packed) || room.addAndGet(-packed.bytes()) >= 0) {
                                resident.put(block, stored);
                            }
                        }
                        done.accept(rows(block));
                    }));
        }
    }

    /** Computes a block into a buffer, stores it in the given workspace, and returns a way to read it back. */
    private Consumer<Matrix> compute(Workspace owner, int block, Matrix buffer) {
        features.compute(positions(block), buffer);
        if (precision == Precision.SPARSE) {
            return new PackedRows(workspace, buffer);
        }
        if (precision == Precision.BYTES) {
            return owner.quantize(buffer)::restore;
        }
        Matrix kept = owner.zeros(buffer.rows(), buffer.columns());
        owner.copy(buffer, kept);
        return out -> owner.copy(kept, out);
    }

    int samples() {
        return order.length;
    }

    int columns() {
        return features.shape().size();
    }

    int classes() {
        return labels.classes().size();
    }

    int blocks() {
        return Counts.pieces(order.length, blockRows);
    }

    /** The rows of every block but perhaps the last. */
    int blockRows() {
        return blockRows;
    }

    int rows(int block) {
        return Math.min(blockRows, order.length - block * blockRows);
    }

    void load(int block, Matrix out) {
        Consumer<Matrix> stored = resident.get(block);
        if (stored != null) {
            stored.accept(out);
            return;
        }
        try (Workspace scope = workspace.scope()) {
            compute(scope, block, out).accept(out);
        }
    }

    /** 1 for each sample's class and -1 for the others. */
    Tensor targets(int block) {
        return Loss.targets(classesOf(block), classes());
    }

    int[] classesOf(int block) {
        return Arrays.stream(positions(block)).map(labels::classOf).toArray();
    }

    private int[] positions(int block) {
        return Arrays.copyOfRange(order, block * blockRows, block * blockRows + rows(block));
    }
}
