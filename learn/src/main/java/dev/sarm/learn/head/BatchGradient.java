package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.spi.Counts;
import dev.sarm.spi.ScratchPool;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The mean gradient over some blocks. Blocks are dealt to slots, whose sums are added in order, whatever the threads. */
final class BatchGradient {
    static final int SLOTS = 8;

    private final Workspace workspace;
    private final FeatureCache cache;
    private final Centering centering;
    private final Matrix one;
    private final List<Slot> slots;
    private final ScratchPool<Scratch> scratch = new ScratchPool<>(this::newScratch);

    private record Slot(Matrix gradient, Matrix squaredResiduals) {}

    private record Scratch(Matrix features, Matrix scores, Matrix targets, Matrix column) {}

    BatchGradient(Workspace workspace, FeatureCache cache, Centering centering) {
        this.workspace = workspace;
        this.cache = cache;
        this.centering = centering;
        one = workspace.row(1);
        slots = Stream.generate(() -> new Slot(
                        workspace.zeros(cache.classes(), cache.columns() + 1),
                        workspace.zeros(cache.blockRows(), cache.classes())))
                .limit(Math.min(
                        SLOTS, Math.min(cache.blocks(), Counts.pieces(FeatureCache.BATCH_ROWS, cache.blockRows()))))
                .toList();
    }

    private Scratch newScratch() {
        int rows = cache.blockRows();
        // Rows start on cache lines, which they would not with the one extra column alone.
        Matrix features =
                workspace.zeros(rows, Counts.roundUp(cache.columns() + 1, 16)).columns(0, cache.columns() + 1);
        workspace.fill(centering.spread(), features.columns(cache.columns(), 1));
        return new Scratch(
                features,
                workspace.zeros(rows, cache.classes()),
                workspace.zeros(rows, cache.classes()),
                workspace.zeros(rows, 1));
    }

    /** Writes the gradient of the mean loss, or with no loss the product of the weights with the second moment. */
    void compute(int[] blocks, Optional<Loss> loss, Matrix weights, Matrix out) {
        int used = Math.min(slots.size(), blocks.length);
        workspace.parallel(
                used,
                slot -> scratch.use(buffers -> {
                    for (int index = slot; index < blocks.length; index += used) {
                        add(blocks[index], loss, weights, buffers, slots.get(slot), index == slot);
                    }
                }));
        double share = 1.0 / Arrays.stream(blocks).map(cache::rows).sum();
        for (int slot = 0; slot < used; slot++) {
            workspace.addScaled(share, slots.get(slot).gradient(), slot == 0 ? 0 : 1, out);
        }
    }

    private void add(int block, Optional<Loss> loss, Matrix weights, Scratch buffers, Slot slot, boolean first) {
        int rows = cache.rows(block);
        Matrix features = buffers.features().rows(0, rows);
        Matrix varying = features.columns(0, cache.columns());
        Matrix residuals = buffers.scores().rows(0, rows);
        cache.load(block, varying);
        workspace.zip(Binary.SUBTRACT, varying, centering.mean(), varying);
        workspace.gemm(Product.A_BT, 1, features, weights, 0, residuals);
        if (loss.isPresent()) {
            Matrix targets = buffers.targets().rows(0, rows);
            workspace.upload(cache.targets(block), targets);
            loss.get().link(workspace, residuals, targets, one, buffers.column().rows(0, rows));
            workspace.addScaled(-1, targets, 1, residuals);
            workspace.zip(Binary.MULTIPLY, residuals, residuals, targets);
            workspace.addScaled(1, targets, 1, slot.squaredResiduals().rows(0, rows));
        }
        workspace.gemm(Product.AT_B, 1, residuals, features, first ? 0 : 1, slot.gradient());
    }

    /** The sum of the squared residuals since the last call. */
    double takeMisfit() {
        double total = 0;
        for (Slot slot : slots) {
            total += Arrays.stream(workspace.download(slot.squaredResiduals()).toDoubleArray())
                    .sum();
            workspace.fill(0, slot.squaredResiduals());
        }
        return total;
    }
}
