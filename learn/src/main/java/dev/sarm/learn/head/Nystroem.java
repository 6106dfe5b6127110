package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.confidence.HeldOut;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Node;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/**
 * Nyström's method, for more samples than a kernel has centres. It minimises Σ wᵢ ‖k(xᵢ, centres) A + b − Tᵢ‖² +
 * λ tr Aᵀ K A, where K is the kernel between the centres and b the mean target. With MᵀM = K⁻¹, that is ridge regression
 * on the features φ = k(x, centres) Mᵀ.
 */
final class Nystroem {
    private static final int BLOCK_ROWS = 2048;

    /** Keeps K invertible when two centres are alike. */
    private static final double JITTER = 1e-4;

    private final Workspace workspace;
    private final Features features;
    private final Transform place;
    private final Matern kernel;
    private final Matrix whitening;

    /** @param placing takes features to where the centres lie */
    Nystroem(Workspace workspace, Features features, Node placing, Matrix centres) {
        this.workspace = workspace;
        this.features = features;
        place = placing.prepare(workspace);
        kernel = new Matern(workspace, centres);
        try (Workspace scope = workspace.scope()) {
            whitening = InverseFactor.of(workspace, kernel.values(scope, centres), JITTER);
        }
    }

    Head.Fit solve(Labels labels, double penalty, Random random) {
        double[] totals = labels.classTotals();
        Matrix bias = workspace.row(Arrays.stream(totals)
                .map(total -> 2 * total / labels.count() - 1)
                .toArray());
        Matrix gram = workspace.zeros(whitening.rows(), whitening.rows());
        Matrix cross = workspace.zeros(whitening.rows(), totals.length);
        LongConsumer done = features.progress().begin("head", features.count());
        for (int first = 0, rows; first < features.count(); first += rows) {
            rows = Math.min(Math.min(BLOCK_ROWS, whitening.rows()), features.count() - first);
            int[] positions = IntStream.range(first, first + rows).toArray();
            double[] roots = Arrays.stream(positions)
                    .mapToDouble(sample -> Math.sqrt(labels.weightOf(sample)))
                    .toArray();
            try (Workspace scope = workspace.scope()) {
                Matrix whitened = whitened(scope, positions);
                Matrix targets = scope.upload(Loss.targets(labels.at(positions)));
                scope.zip(Binary.SUBTRACT, targets, bias, targets);
                Rows.scale(scope, whitened, roots);
                Rows.scale(scope, targets, roots);
                scope.syrk(1, whitened, 1, gram);
                scope.gemm(Product.AT_B, 1, whitened, targets, 1, cross);
            }
            done.accept(rows);
        }
        Matrix inverse = InverseFactor.of(workspace, gram, penalty);
        Matrix weights = InverseFactor.solve(workspace, inverse, cross);
        int[] order = Sampling.distinct(labels.count(), labels.count(), random);
        int[] held = Arrays.stream(HeldOut.choose(labels.at(order)))
                .map(at -> order[at])
                .toArray();
        return new Head.Fit(
                Map.of(
                        "coefficients",
                        workspace.download(workspace.multiply(Product.AT_B, whitening, weights)),
                        "bias",
                        workspace.download(bias).reshape(totals.length)),
                held.length == 0 ? Optional.empty() : Optional.of(leaveOut(held, labels, inverse, weights, bias)));
    }

    /** Without sample i, its residual grows by 1 / (1 − h), where h = wᵢ φᵢᵀ (Φᵀ W Φ + λI)⁻¹ φᵢ is its leverage. */
    private HeldOut leaveOut(int[] positions, Labels labels, Matrix inverse, Matrix weights, Matrix bias) {
        try (Workspace scope = workspace.scope()) {
            Matrix whitened = whitened(scope, positions);
            double[] growth = Rows.norms(scope, InverseFactor.apply(scope, inverse, whitened));
            Arrays.setAll(
                    growth,
                    row -> 1
                            / Math.max(
                                    scope.dtype().epsilon(),
                                    1 - labels.weightOf(positions[row]) * growth[row] * growth[row]));
            Matrix targets = scope.upload(Loss.targets(labels.at(positions)));
            Matrix scores = scope.multiply(Product.A_B, whitened, weights);
            scope.zip(Binary.ADD, scores, bias, scores);
            scope.addScaled(-1, targets, 1, scores);
            Rows.scale(scope, scores, growth);
            scope.addScaled(1, targets, 1, scores);
            return HeldOut.of(scope.download(scores), labels, positions);
        }
    }

    /** A new matrix with φ for some samples. */
    private Matrix whitened(Workspace scope, int[] positions) {
        Matrix rows = features.select(scope, positions);
        place.apply(rows, rows);
        return InverseFactor.apply(scope, whitening, kernel.values(scope, rows));
    }
}
