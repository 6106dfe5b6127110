package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.ops.Unary;
import dev.sarm.spi.Counts;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.TreeSum;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;

/** The weighted mean gradient over some blocks. */
final class BatchGradient {
    /** The budget must hold so many partial gradients. */
    static final int PARTIAL_SUMS = 8;

    /** Small gradients may be more, up to so many values in all. */
    private static final int PARTIAL_VALUES = 1 << 24;

    private final Workspace workspace;
    private final FeatureCache cache;
    private final Centering centering;
    private final Matrix one;
    private final Matrix columnNumbers;
    private final Matrix sampleClasses;
    private final TreeSum<Sums> tree;
    private final Sums total;
    private final Matrix misfit;
    private final int mostTerms;
    private final ScratchPool<Scratch> scratch = new ScratchPool<>(this::newScratch);

    /**
     * How the samples take part.
     *
     * @param weights a column with one for each sample
     * @param observer sees the scores of each block, on several threads at once
     */
    record Attendance(Matrix weights, ObjIntConsumer<Matrix> observer) {}

    private record Sums(Matrix gradient, Matrix squaredResiduals) {}

    private record Scratch(Matrix features, Matrix scores, Matrix targets, Matrix column) {}

    BatchGradient(Workspace workspace, FeatureCache cache, Centering centering) {
        this.workspace = workspace;
        this.cache = cache;
        this.centering = centering;
        one = workspace.row(1);
        columnNumbers = workspace.upload(Tensor.table(cache.blockRows(), cache.classes(), (row, column) -> column));
        sampleClasses = workspace.upload(
                Tensor.table(cache.samples(), 1, (row, column) -> cache.labels().classOf(row)));
        Supplier<Sums> zeros = () -> new Sums(
                workspace.zeros(cache.classes(), cache.columns() + 1),
                workspace.zeros(cache.blockRows(), cache.classes()));
        tree = workspace.treeSum(zeros, (part, sum) -> {
            workspace.addScaled(1, part.gradient, 1, sum.gradient);
            workspace.addScaled(1, part.squaredResiduals, 1, sum.squaredResiduals);
        });
        total = zeros.get();
        misfit = workspace.zeros(cache.blockRows(), cache.classes());
        mostTerms = Math.max(PARTIAL_SUMS, PARTIAL_VALUES / cache.classes() / (cache.columns() + 1));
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
    void compute(int[] blocks, Attendance attendance, Optional<Loss> loss, Matrix weights, Matrix out) {
        int terms = Math.min(mostTerms, blocks.length);
        tree.run(
                terms,
                (sums, term) -> scratch.use(buffers -> {
                    workspace.fill(0, sums.squaredResiduals);
                    for (int index = term; index < blocks.length; index += terms) {
                        add(blocks[index], attendance, loss, weights, buffers, sums, index == term);
                    }
                }),
                total);
        workspace.addScaled(1.0 / Arrays.stream(blocks).map(cache::rows).sum(), total.gradient, 0, out);
        workspace.addScaled(1, total.squaredResiduals, 1, misfit);
    }

    private void add(
            int block,
            Attendance attendance,
            Optional<Loss> loss,
            Matrix weights,
            Scratch buffers,
            Sums sums,
            boolean first) {
        int rows = cache.rows(block);
        Matrix features = buffers.features().rows(0, rows);
        Matrix varying = features.columns(0, cache.columns());
        Matrix residuals = buffers.scores().rows(0, rows);
        cache.load(block, varying);
        workspace.zip(Binary.SUBTRACT, varying, centering.mean(), varying);
        workspace.gemm(Product.A_BT, 1, features, weights, 0, residuals);
        attendance.observer.accept(residuals, block);
        Matrix sampleWeights = cache.part(attendance.weights, block);
        if (loss.isPresent()) {
            Matrix targets = buffers.targets().rows(0, rows);
            writeTargets(block, targets);
            loss.get().link(workspace, residuals, targets, one, buffers.column().rows(0, rows));
            workspace.addScaled(-1, targets, 1, residuals);
            workspace.zip(Binary.MULTIPLY, residuals, residuals, targets);
            workspace.zip(Binary.MULTIPLY, targets, sampleWeights, targets);
            workspace.addScaled(1, targets, 1, sums.squaredResiduals.rows(0, rows));
        }
        workspace.zip(Binary.MULTIPLY, residuals, sampleWeights, residuals);
        workspace.gemm(Product.AT_B, 1, residuals, features, first ? 0 : 1, sums.gradient);
    }

    /** 1 for each sample's class and −1 for the others: 1 − 2 · [(column − class)² > 0]. */
    private void writeTargets(int block, Matrix out) {
        workspace.zip(Binary.SUBTRACT, columnNumbers.rows(0, out.rows()), cache.part(sampleClasses, block), out);
        workspace.zip(Binary.MULTIPLY, out, out, out);
        workspace.map(Unary.STEP, out, out);
        workspace.addScaled(-2, out, 0, out);
        workspace.zip(Binary.ADD, out, one, out);
    }

    /** The sum of the squared residuals since the last call. */
    double takeMisfit() {
        double sum = Arrays.stream(workspace.download(misfit).toDoubleArray()).sum();
        workspace.fill(0, misfit);
        return sum;
    }
}
