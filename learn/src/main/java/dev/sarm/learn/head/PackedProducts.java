package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Multiplies {@link PackedRows} Z as they lie on the heap, at a cost in proportion to their values that are not zero.
 * Centring would fill the zeros in, so it is applied to the products: X = Z + 1 s, where the row s holds minus the mean,
 * and then the constant.
 */
final class PackedProducts implements BlockProducts {
    private final Workspace workspace;
    private final FeatureCache cache;
    private final int classes;
    private final Matrix shift;
    private final Matrix shiftScores;

    /** Like the arrays below, it has a row for each feature, so that one value meets all its classes in one place. */
    private final Matrix transposed;

    private final double[] weights;
    private final double[][] sums;
    private final List<Matrix> residualSums;

    PackedProducts(Workspace workspace, FeatureCache cache, Centering centering, int slots) {
        this.workspace = workspace;
        this.cache = cache;
        classes = cache.classes();
        shift = workspace.zeros(1, cache.columns() + 1);
        workspace.fill(centering.spread(), shift);
        workspace.addScaled(-1, centering.mean(), 0, shift.columns(0, cache.columns()));
        shiftScores = workspace.zeros(1, classes);
        transposed = workspace.zeros(shift.columns(), classes);
        weights = new double[shift.columns() * classes];
        sums = new double[slots][weights.length];
        residualSums =
                Stream.generate(() -> workspace.zeros(1, classes)).limit(slots).toList();
    }

    @Override
    public int slots() {
        return sums.length;
    }

    @Override
    public void begin(Matrix batchWeights) {
        workspace.transpose(batchWeights, transposed);
        workspace.download(transposed, DoubleBuffer.wrap(weights), 0);
        workspace.gemm(Product.A_BT, 1, shift, batchWeights, 0, shiftScores);
    }

    @Override
    public void add(int block, int slot, boolean first, Matrix scores, Runnable toResiduals) {
        if (first) {
            Arrays.fill(sums[slot], 0);
            workspace.fill(0, residualSums.get(slot));
        }
        ByteBuffer rows = cache.packed(block);
        double[] values = new double[scores.rows() * classes];
        PackedRows.forEach(rows, row -> addScores(row, values));
        workspace.upload(DoubleBuffer.wrap(values), scores);
        workspace.zip(Binary.ADD, scores, shiftScores, scores);
        toResiduals.run();
        Rows.addSum(workspace, 1, scores, residualSums.get(slot));
        workspace.download(scores, DoubleBuffer.wrap(values), 0);
        PackedRows.forEach(rows, row -> addGradient(row, values, sums[slot]));
    }

    /** Two classes at a time, whose sums stay in registers. An odd last one is paired with itself. */
    private void addScores(PackedRows.Row row, double[] scores) {
        int[] columns = row.columns;
        double[] levels = row.levels;
        for (int left = 0; left < classes; left += 2) {
            int right = Math.min(left + 1, classes - 1);
            double leftSum = 0;
            double rightSum = 0;
            for (int i = 0; i < row.count; i++) {
                leftSum += levels[i] * weights[columns[i] * classes + left];
                rightSum += levels[i] * weights[columns[i] * classes + right];
            }
            scores[row.index * classes + left] = row.step * leftSum;
            scores[row.index * classes + right] = row.step * rightSum;
        }
    }

    /** The squared hinge leaves most residuals at zero. */
    private void addGradient(PackedRows.Row row, double[] residuals, double[] sum) {
        int[] columns = row.columns;
        double[] levels = row.levels;
        for (int label = 0; label < classes; label++) {
            double factor = row.step * residuals[row.index * classes + label];
            for (int i = 0, count = factor == 0 ? 0 : row.count; i < count; i++) {
                sum[columns[i] * classes + label] += factor * levels[i];
            }
        }
    }

    @Override
    public void end(int usedSlots, double share, Matrix out) {
        for (int slot = 1; slot < usedSlots; slot++) {
            for (int i = 0; i < weights.length; i++) {
                sums[0][i] += sums[slot][i];
            }
            workspace.addScaled(1, residualSums.get(slot), 1, residualSums.get(0));
        }
        workspace.upload(DoubleBuffer.wrap(sums[0]), transposed);
        workspace.transpose(transposed, out);
        workspace.gemm(Product.AT_B, share, residualSums.get(0), shift, share, out);
    }
}
