package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Binary;
import dev.sarm.spi.Counts;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The mean gradient over some blocks. Blocks are dealt to slots, whose sums are added in order, whatever the threads. */
final class BatchGradient {
    static final int SLOTS = 8;

    private final Workspace workspace;
    private final FeatureCache cache;
    private final BlockProducts products;
    private final Matrix one;
    private final List<Slot> slots;

    private record Slot(Matrix scores, Matrix targets, Matrix squaredResiduals, Matrix column) {}

    BatchGradient(Workspace workspace, FeatureCache cache, Centering centering) {
        this.workspace = workspace;
        this.cache = cache;
        int rows = cache.blockRows();
        int most = Math.min(SLOTS, Math.min(cache.blocks(), Counts.pieces(FeatureCache.BATCH_ROWS, rows)));
        // The packed form keeps its sums in double, so half as many slots take the same memory.
        products = cache.isSparse()
                ? new PackedProducts(workspace, cache, centering, Math.min(most, SLOTS / 2))
                : new DenseProducts(workspace, cache, centering, most);
        one = workspace.row(1);
        slots = Stream.generate(() -> new Slot(
                        workspace.zeros(rows, cache.classes()),
                        workspace.zeros(rows, cache.classes()),
                        workspace.zeros(rows, cache.classes()),
                        workspace.zeros(rows, 1)))
                .limit(products.slots())
                .toList();
    }

    /** Writes the gradient of the mean loss, or with no loss the product of the weights with the second moment. */
    void compute(int[] blocks, Optional<Loss> loss, Matrix weights, Matrix out) {
        int used = Math.min(slots.size(), blocks.length);
        products.begin(weights);
        workspace.parallel(used, number -> {
            Slot slot = slots.get(number);
            for (int index = number; index < blocks.length; index += used) {
                int block = blocks[index];
                Matrix scores = slot.scores.rows(0, cache.rows(block));
                products.add(
                        block,
                        number,
                        index == number,
                        scores,
                        () -> loss.ifPresent(kind -> toResiduals(kind, block, scores, slot)));
            }
        });
        products.end(used, 1.0 / Arrays.stream(blocks).map(cache::rows).sum(), out);
    }

    private void toResiduals(Loss loss, int block, Matrix scores, Slot slot) {
        int rows = scores.rows();
        Matrix targets = slot.targets.rows(0, rows);
        workspace.upload(cache.targets(block), targets);
        loss.link(workspace, scores, targets, one, slot.column.rows(0, rows));
        workspace.addScaled(-1, targets, 1, scores);
        workspace.zip(Binary.MULTIPLY, scores, scores, targets);
        workspace.addScaled(1, targets, 1, slot.squaredResiduals.rows(0, rows));
    }

    /** The sum of the squared residuals since the last call. */
    double takeMisfit() {
        double total = 0;
        for (Slot slot : slots) {
            total += Arrays.stream(workspace.download(slot.squaredResiduals).toDoubleArray())
                    .sum();
            workspace.fill(0, slot.squaredResiduals);
        }
        return total;
    }
}
