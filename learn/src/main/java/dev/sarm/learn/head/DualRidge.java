package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.confidence.HeldOut;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Affine;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.spi.Counts;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.function.LongConsumer;

/**
 * A {@link LinearHead} with the ridge loss, solved exactly from the products between the samples. It costs the square
 * of the samples for each feature, and so suits few samples of many features.
 */
final class DualRidge {
    private static final int MOST_SAMPLES = 8192;

    /** So few samples are quick to solve however few their features. */
    private static final int FEW_SAMPLES = 1024;

    private static final int PANEL_ROWS = 512;
    private static final int PANEL_VALUES = 1 << 25;

    private final Workspace workspace;
    private final FeatureCache cache;
    private final Progress progress;
    private final int panelBlocks;
    private final Matrix panel;

    /** Rows are loaded less this mean and times this scale, which once both are measured gives a total variance of 1. */
    private final Matrix mean;

    private double scale = 1;

    DualRidge(Features features, Labels labels, Precision precision, Random random) {
        workspace = features.workspace();
        progress = features.progress();
        cache = new FeatureCache(
                features, labels, precision, workspace.memoryBudget() - bytes(features, labels), random);
        panelBlocks = Counts.evenSize(
                cache.blocks(), Math.max(1, Math.min(PANEL_ROWS, PANEL_VALUES / cache.columns()) / cache.blockRows()));
        panel = workspace.zeros(panelBlocks * cache.blockRows(), cache.columns());
        mean = workspace.zeros(1, cache.columns());
    }

    static boolean suits(Features features, Labels labels) {
        return features.count()
                        <= Math.min(
                                MOST_SAMPLES,
                                Math.max(FEW_SAMPLES, features.shape().size()))
                && bytes(features, labels) <= features.workspace().memoryBudget();
    }

    /** Of the Gram matrix, its factor, two panels, and the arrays with an entry for each class. */
    private static long bytes(Features features, Labels labels) {
        long count = features.count();
        long size = features.shape().size();
        long values = 2 * count * count
                + 2 * Math.min(Math.min(count, PANEL_ROWS) * size, PANEL_VALUES)
                + labels.classes().size() * (2 * size + 8 * count);
        return values * features.workspace().dtype().bytes();
    }

    /** @param penalty none to have it chosen */
    Head.Fit fit(OptionalDouble penalty) {
        Labels labels = cache.labels();
        standardize(labels);
        KernelRidge.Solution solution;
        try (Workspace scope = workspace.scope()) {
            solution = new KernelRidge(scope, gram(scope), labels).solve(penalty, KernelRidge.FIRST_PENALTY);
        }
        Matrix weights = combine(workspace.upload(solution.coefficients()));
        workspace.addScaled(scale, weights, 0, weights);
        Matrix bias = workspace.upload(solution.bias());
        workspace.gemm(Product.A_BT, -1, weights, mean, 1, bias);
        return new Head.Fit(
                Map.of(
                        Affine.WEIGHTS,
                        workspace.download(weights),
                        Affine.BIAS,
                        workspace.download(bias).reshape(cache.classes()),
                        "penalty",
                        Weights.of(solution.penalty())),
                HeldOut.ofEach(solution.leftOut(), labels));
    }

    private void standardize(Labels labels) {
        int count = cache.samples();
        workspace.copy(
                combine(workspace.upload(Tensor.table(count, 1, (row, column) -> labels.weightOf(row) / count))), mean);
        double variance = 0;
        for (int first = 0; first < count; first += panel.rows()) {
            double[] norms = Rows.norms(workspace, load(first, panel));
            for (int row = 0; row < norms.length; row++) {
                variance += labels.weightOf(first + row) * norms[row] * norms[row] / count;
            }
        }
        scale = variance > 0 ? 1 / Math.sqrt(variance) : 0;
    }

    /** A new matrix that holds Aᵀ X. */
    private Matrix combine(Matrix coefficients) {
        Matrix sums = workspace.zeros(coefficients.columns(), cache.columns());
        for (int first = 0; first < cache.samples(); first += panel.rows()) {
            Matrix rows = load(first, panel);
            workspace.gemm(Product.AT_B, 1, coefficients.rows(first, rows.rows()), rows, 1, sums);
        }
        return sums;
    }

    /** A new matrix that holds X Xᵀ. The blocks above the diagonal are mirrored from those below. */
    private Matrix gram(Workspace scope) {
        Matrix gram = scope.zeros(cache.samples(), cache.samples());
        int panels = Math.ceilDiv(cache.blocks(), panelBlocks);
        LongConsumer done = progress.begin("head", panels * (panels + 1L) / 2);
        try (Workspace inner = scope.scope()) {
            Matrix other = inner.zeros(panel.rows(), panel.columns());
            for (int top = 0; top < cache.samples(); top += panel.rows()) {
                Matrix rows = load(top, panel);
                for (int left = 0; left <= top; left += panel.rows()) {
                    Matrix columns = left == top ? rows : load(left, other);
                    Matrix block = gram.rows(top, rows.rows()).columns(left, columns.rows());
                    inner.gemm(Product.A_BT, 1, rows, columns, 0, block);
                    if (left < top) {
                        inner.transpose(block, gram.rows(left, columns.rows()).columns(top, rows.rows()));
                    }
                    done.accept(1);
                }
            }
        }
        return gram;
    }

    /** The panel that starts at a sample, in the first rows of a buffer. */
    private Matrix load(int first, Matrix buffer) {
        int count = Math.min(buffer.rows(), cache.samples() - first);
        workspace.parallel(Math.ceilDiv(count, cache.blockRows()), offset -> {
            int block = first / cache.blockRows() + offset;
            Matrix rows = buffer.rows(offset * cache.blockRows(), cache.rows(block));
            cache.load(block, rows);
            workspace.zip(Binary.SUBTRACT, rows, mean, rows);
            workspace.addScaled(scale, rows, 0, rows);
        });
        return buffer.rows(0, count);
    }
}
