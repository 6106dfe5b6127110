package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.function.LongConsumer;

/**
 * Chooses a {@link KernelHead}'s penalty and the scale of each feature, by the error of leaving out one sample at a time.
 * Each round scales a feature by the fourth root of the scores' mean squared slope along it, so that features which do
 * not tell the classes apart fade from the distance.
 */
final class KernelSearch {
    private static final List<Double> PENALTIES = List.of(0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0);

    /** The root mean square of the scaled distances between samples. */
    private static final double TYPICAL_DISTANCE = Math.sqrt(3) / 2;

    /** With more classes, the slopes are those of so many random sums of their scores. */
    private static final int MOST_SLOPES = 8;

    /** The kernel's settings, with the coefficients and the error that they give on the sample. */
    record Choice(Tensor scales, double penalty, Tensor coefficients, double error) {}

    private final Workspace workspace;
    private final Matrix sample;
    private final Matrix targets;
    private final List<Double> penalties;

    /**
     * @param sample centred rows
     * @param targets ±1 for each of them and each class
     */
    KernelSearch(Workspace workspace, Matrix sample, Matrix targets, OptionalDouble penalty) {
        this.workspace = workspace;
        this.sample = sample;
        this.targets = targets;
        penalties = penalty.isPresent() ? List.of(penalty.getAsDouble()) : PENALTIES;
    }

    /** Stops at the first round that does not lower the error. */
    Choice run(int rounds, Random random, LongConsumer done) {
        double[] equal = new double[sample.columns()];
        Arrays.fill(equal, 1);
        Choice best = bestPenalty(normalised(equal), penalties.size() / 2);
        int round = 0;
        while (round < rounds) {
            Choice next = bestPenalty(normalised(rescaled(best, random)), penalties.indexOf(best.penalty));
            if (next.error >= best.error) {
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

    /** Walks from one penalty towards those with less error. */
    private Choice bestPenalty(Tensor scales, int start) {
        try (Workspace scope = workspace.scope()) {
            Matrix rows = scaled(scope, scales);
            Matrix kernel = new Matern(scope, rows).values(scope, rows);
            Choice first = leaveOneOut(kernel, scales, penalties.get(start));
            Choice best = first;
            for (int step = -1; step <= 1 && best.penalty == first.penalty; step += 2) {
                for (int at = start + step; at >= 0 && at < penalties.size(); at += step) {
                    Choice next = leaveOneOut(kernel, scales, penalties.get(at));
                    if (next.error >= best.error) {
                        break;
                    }
                    best = next;
                }
            }
            return best;
        }
    }

    /** With G = (K + λI)⁻¹ and A = G T, the scores of sample i without itself are Tᵢ − Aᵢ / Gᵢᵢ. Beyond ±1 they cost nothing. */
    private Choice leaveOneOut(Matrix kernel, Tensor scales, double penalty) {
        try (Workspace scope = workspace.scope()) {
            Matrix inverse = InverseFactor.of(scope, kernel, penalty);
            Matrix centred = scope.zeros(targets.rows(), targets.columns());
            scope.copy(targets, centred);
            Rows.center(scope, centred);
            Matrix coefficients = InverseFactor.solve(scope, inverse, centred);
            Matrix diagonal = scope.zeros(1, inverse.columns());
            scope.reduceColumns(Reduction.NORM, inverse, diagonal);
            scope.zip(Binary.MULTIPLY, diagonal, diagonal, diagonal);
            Matrix scores = scope.zeros(targets.rows(), targets.columns());
            scope.zip(Binary.DIVIDE, coefficients, diagonal.reshape(inverse.rows(), 1), scores);
            scope.addScaled(1, targets, -1, scores);
            scope.zip(Binary.MIN, scores, scope.row(1), scores);
            scope.zip(Binary.MAX, scores, scope.row(-1), scores);
            scope.addScaled(-1, targets, 1, scores);
            return new Choice(scales, penalty, scope.download(coefficients), Rows.typicalNorm(scope, scores));
        }
    }

    /** The slope of Σⱼ aⱼ k(x, xⱼ) at each sample is W (a ∘ X) − (W a) ∘ X, where W holds the kernel's slopes. */
    private double[] rescaled(Choice fitted, Random random) {
        try (Workspace scope = workspace.scope()) {
            Matrix rows = scaled(scope, fitted.scales);
            Matrix weights = new Matern(scope, rows).slopes(scope, rows);
            Matrix scores = scope.upload(fitted.coefficients);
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
