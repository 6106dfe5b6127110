package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.function.LongConsumer;

/**
 * Chooses a {@link KernelHead}'s penalty and the scale of each feature, by the error of leaving out one sample at a time.
 * Each round scales a feature by the fourth root of the scores' mean squared slope along it, so that features which do
 * not tell the classes apart fade from the distance.
 */
final class KernelSearch {
    /** The root mean square of the scaled distances between samples. */
    private static final double TYPICAL_DISTANCE = Math.sqrt(3) / 2;

    /** With more classes, the slopes are those of so many random sums of their scores. */
    private static final int MOST_SLOPES = 8;

    /** The scale of each feature, with the fit that it gives on the sample. */
    record Choice(Tensor scales, KernelRidge.Solution solution) {}

    private final Workspace workspace;
    private final Matrix sample;
    private final Labels labels;
    private final OptionalDouble penalty;

    /** @param sample centred rows */
    KernelSearch(Workspace workspace, Matrix sample, Labels labels, OptionalDouble penalty) {
        this.workspace = workspace;
        this.sample = sample;
        this.labels = labels;
        this.penalty = penalty;
    }

    /** Stops at the first round that does not lower the error. */
    Choice run(int rounds, Random random, LongConsumer done) {
        double[] equal = new double[sample.columns()];
        Arrays.fill(equal, 1);
        Choice best = bestPenalty(normalised(equal), KernelRidge.FIRST_PENALTY);
        int round = 0;
        while (round < rounds) {
            Choice next = bestPenalty(normalised(rescaled(best, random)), best.solution.penalty());
            if (next.solution.error() >= best.solution.error()) {
                break;
            }
            best = next;
            round++;
            done.accept(1);
        }
        done.accept(rounds - round + 1L);
        return best;
    }

    /** Centred rows lie √2 times their typical norm apart. */
    private Tensor normalised(double[] scales) {
        try (Workspace scope = workspace.scope()) {
            double apart = Math.sqrt(2) * Rows.typicalNorm(scope, scaled(scope, Tensor.of(scales, 1, scales.length)));
            return Tensor.table(
                    1, scales.length, (row, feature) -> apart > 0 ? scales[feature] * TYPICAL_DISTANCE / apart : 0);
        }
    }

    private Matrix scaled(Workspace scope, Tensor scales) {
        Matrix rows = scope.zeros(sample.rows(), sample.columns());
        scope.zip(Binary.MULTIPLY, sample, scope.upload(scales), rows);
        return rows;
    }

    private Choice bestPenalty(Tensor scales, double start) {
        try (Workspace scope = workspace.scope()) {
            Matrix rows = scaled(scope, scales);
            return new Choice(
                    scales,
                    new KernelRidge(scope, new Matern(scope, rows).values(scope, rows), labels).solve(penalty, start));
        }
    }

    /** The slope of Σⱼ aⱼ k(x, xⱼ) at each sample is W (a ∘ X) − (W a) ∘ X, where W holds the kernel's slopes. */
    private double[] rescaled(Choice fitted, Random random) {
        try (Workspace scope = workspace.scope()) {
            Matrix rows = scaled(scope, fitted.scales);
            Matrix weights = new Matern(scope, rows).slopes(scope, rows);
            Matrix scores = scope.upload(fitted.solution.coefficients());
            if (scores.columns() > MOST_SLOPES) {
                Tensor signs =
                        Tensor.table(scores.columns(), MOST_SLOPES, (row, column) -> random.nextBoolean() ? 1 : -1);
                scores = scope.multiply(Product.A_B, scores, scope.upload(signs));
            }
            Matrix sums = scope.multiply(Product.A_B, weights, scores);
            Matrix weighted = scope.zeros(rows.rows(), rows.columns());
            Matrix slopes = scope.zeros(rows.rows(), rows.columns());
            Matrix norms = scope.zeros(scores.columns(), rows.columns());
            for (int score = 0; score < scores.columns(); score++) {
                scope.zip(Binary.MULTIPLY, rows, scores.columns(score, 1), weighted);
                scope.zip(Binary.MULTIPLY, rows, sums.columns(score, 1), slopes);
                scope.gemm(Product.A_B, 1, weights, weighted, -1, slopes);
                scope.reduceColumns(Reduction.NORM, slopes, norms.row(score));
            }
            Matrix overall = scope.zeros(1, rows.columns());
            scope.reduceColumns(Reduction.NORM, norms, overall);
            double[] scales = scope.download(overall).toDoubleArray();
            Arrays.setAll(scales, feature -> fitted.scales.get(0, feature) * Math.sqrt(scales[feature]));
            return scales;
        }
    }
}
