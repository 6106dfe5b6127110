package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.spi.Counts;
import dev.sarm.spi.ScratchPool;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes each block out in full, and multiplies it on the backend. */
final class DenseProducts implements BlockProducts {
    private final Workspace workspace;
    private final FeatureCache cache;
    private final Centering centering;
    private final List<Matrix> sums;
    private final ScratchPool<Matrix> scratch = new ScratchPool<>(this::newBlock);
    private @Nullable Matrix weights;

    DenseProducts(Workspace workspace, FeatureCache cache, Centering centering, int slots) {
        this.workspace = workspace;
        this.cache = cache;
        this.centering = centering;
        sums = Stream.generate(() -> workspace.zeros(cache.classes(), cache.columns() + 1))
                .limit(slots)
                .toList();
    }

    private Matrix newBlock() {
        // Rows start on cache lines, which they would not with the one extra column alone.
        Matrix features = workspace
                .zeros(cache.blockRows(), Counts.roundUp(cache.columns() + 1, 16))
                .columns(0, cache.columns() + 1);
        workspace.fill(centering.spread(), features.columns(cache.columns(), 1));
        return features;
    }

    @Override
    public int slots() {
        return sums.size();
    }

    @Override
    public void begin(Matrix batchWeights) {
        weights = batchWeights;
    }

    @Override
    public void add(int block, int slot, boolean first, Matrix scores, Runnable toResiduals) {
        scratch.use(buffer -> {
            Matrix features = buffer.rows(0, scores.rows());
            Matrix varying = features.columns(0, cache.columns());
            cache.load(block, varying);
            workspace.zip(Binary.SUBTRACT, varying, centering.mean(), varying);
            workspace.gemm(Product.A_BT, 1, features, Objects.requireNonNull(weights), 0, scores);
            toResiduals.run();
            workspace.gemm(Product.AT_B, 1, scores, features, first ? 0 : 1, sums.get(slot));
        });
    }

    @Override
    public void end(int usedSlots, double share, Matrix out) {
        for (int slot = 0; slot < usedSlots; slot++) {
            workspace.addScaled(share, sums.get(slot), slot == 0 ? 0 : 1, out);
        }
    }
}
