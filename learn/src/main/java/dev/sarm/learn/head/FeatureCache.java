package dev.sarm.learn.head;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.SpillFile;
import dev.sarm.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The training features in a random order, cut into blocks. Blocks within the memory budget stay resident. The rest go
 * to a temporary file, or are computed again on each visit if that is cheap or the disk is short. All give the same bits.
 */
final class FeatureCache {
    /** The samples in one step of the solver. */
    static final int BATCH_ROWS = 1024;

    private static final int LEAST_BLOCK_ROWS = 64;

    private final Workspace workspace;
    private final Features features;
    private final Labels shuffled;
    private final Precision precision;
    private final int[] order;
    private final int blockRows;
    private final Map<Integer, Consumer<Matrix>> stored = new ConcurrentHashMap<>();
    private @Nullable SpillFile spill;

    /** It lives as long as the workspace of the features. */
    FeatureCache(Features features, Labels labels, Precision precision, long budget, Random random) {
        workspace = features.workspace();
        this.features = features;
        this.precision = precision;
        order = Sampling.distinct(features.count(), features.count(), random);
        shuffled = labels.at(order);
        blockRows = Math.min(
                order.length, Math.max(LEAST_BLOCK_ROWS, Math.min(BATCH_ROWS, workspace.blockRows(columns()))));
        long disk = features.isCostly() ? SpillFile.room() : 0;
        long memory =
                Math.min(budget, precision == Precision.SPARSE ? workspace.heapBudget() : workspace.cacheBudget());
        // What overflows anyway is better left to the system's file cache, which gives way to other programs.
        boolean overflows = disk > 0 && blocks() * precision.leastBytes(workspace, blockRows, columns()) > memory;
        fill(new AtomicLong(overflows ? memory / 2 : memory), new AtomicLong(disk));
    }

    private void fill(AtomicLong memory, AtomicLong disk) {
        LongConsumer done = features.progress().begin("features", order.length);
        try (Workspace scope = workspace.scope()) {
            BlockPool scratch = new BlockPool(scope, columns());
            workspace.parallel(blocks(), block -> {
                long least = precision.leastBytes(workspace, rows(block), columns());
                if (memory.get() >= least || disk.get() >= least) {
                    scratch.use(rows(block), buffers -> {
                        features.compute(positions(block), buffers[0]);
                        store(block, buffers[0], least, memory, disk);
                    });
                }
                done.accept(rows(block));
            });
        }
    }

    private void store(int block, Matrix values, long least, AtomicLong memory, AtomicLong disk) {
        if (precision != Precision.SPARSE && memory.addAndGet(-least) >= 0) {
            stored.put(block, precision.keep(workspace, values));
            return;
        }
        ByteBuffer bytes = precision.pack(workspace, values);
        int length = bytes.limit();
        if (precision == Precision.SPARSE && memory.addAndGet(-length) >= 0) {
            stored.put(block, out -> precision.unpack(workspace, bytes, out));
        } else if (disk.addAndGet(-length) >= 0) {
            SpillFile file = spill();
            long position = file.append(bytes);
            stored.put(block, out -> precision.unpack(workspace, file.read(position, length), out));
        }
    }

    private synchronized SpillFile spill() {
        if (spill == null) {
            spill = workspace.own(SpillFile::new, SpillFile::close);
        }
        return spill;
    }

    int samples() {
        return order.length;
    }

    int columns() {
        return features.shape().size();
    }

    int classes() {
        return shuffled.classes().size();
    }

    /** In the order of the blocks. */
    Labels labels() {
        return shuffled;
    }

    /** A new column with a function of each sample's weight. */
    Matrix weights(Workspace owner, DoubleUnaryOperator function) {
        return owner.upload(
                Tensor.table(samples(), 1, (row, column) -> function.applyAsDouble(shuffled.weightOf(row))));
    }

    /** The mean square of the weights: how many of these samples it takes to be as steady as one without weights. */
    double designEffect() {
        return Arrays.stream(shuffled.weights())
                .map(weight -> weight * weight)
                .average()
                .orElseThrow();
    }

    /** The rows of a matrix with one for each sample that belong to a block. */
    Matrix part(Matrix all, int block) {
        return all.rows(block * blockRows, rows(block));
    }

    int blocks() {
        return Math.ceilDiv(order.length, blockRows);
    }

    /** The rows of every block but perhaps the last. */
    int blockRows() {
        return blockRows;
    }

    int rows(int block) {
        return Math.min(blockRows, order.length - block * blockRows);
    }

    void load(int block, Matrix out) {
        Consumer<Matrix> reader = stored.get(block);
        if (reader != null) {
            reader.accept(out);
            return;
        }
        try (Workspace scope = workspace.scope()) {
            precision.keep(scope, features.select(scope, positions(block))).accept(out);
        }
    }

    /** Loads so many blocks from the first on into the rows of a matrix. */
    void loadFirst(int blocks, Matrix out) {
        workspace.parallel(blocks, block -> load(block, out.rows(block * blockRows, rows(block))));
    }

    private int[] positions(int block) {
        return Arrays.copyOfRange(order, block * blockRows, block * blockRows + rows(block));
    }
}
