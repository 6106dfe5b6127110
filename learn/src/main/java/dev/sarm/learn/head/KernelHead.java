package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Budget;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/**
 * Kernel ridge regression onto targets of ±1: scores k(x, centres) A + b. The centres are the training samples, or a
 * random part of them.
 *
 * @param centres the most that the model keeps
 * @param rounds the most times that the features are scaled anew
 * @param penalty none to have it chosen
 */
record KernelHead(int centres, int rounds, OptionalDouble penalty) implements Head {
    /** The search costs the cube of its samples. */
    private static final int SEARCHED_SAMPLES = 1536;

    private static final int BLOCK_ROWS = 2048;

    /** Keeps the kernel between the centres invertible when two of them are alike. */
    private static final double JITTER = 1e-4;

    static KernelHead read(Settings settings) {
        return new KernelHead(
                settings.withDefault("centres", 4096).integer("centres", 2, 32_768),
                settings.withDefault("rounds", 4).integer("rounds", 0, 100),
                settings.optionalNumber("penalty", 1e-6, 1e6));
    }

    @Override
    public Map<String, Tensor> fit(Features features, Labels labels, Random random) {
        int size = features.shape().size();
        int count = affordableCentres(features, labels.classes().size());
        int[] order = Sampling.distinct(features.count(), count, random);
        try (Workspace scope = features.workspace().scope()) {
            Matrix kept = features.select(scope, order);
            Matrix mean = Rows.center(scope, kept);
            int searched = Math.min(count, SEARCHED_SAMPLES);
            KernelSearch.Choice choice = new KernelSearch(
                            scope,
                            kept.rows(0, searched),
                            targets(scope, labels, Arrays.copyOf(order, searched)),
                            penalty)
                    .run(rounds, random, features.progress().begin("kernel", rounds + 1));
            Matrix scales = scope.upload(choice.scales());
            scope.zip(Binary.MULTIPLY, kept, scales, kept);
            Matern kernel = new Matern(scope, kept);
            int[] sizes = labels.classSizes();
            Tensor bias = Tensor.table(1, sizes.length, (row, label) -> 2.0 * sizes[label] / labels.count() - 1);
            Problem problem = new Problem(features, labels, mean, scales, kernel, scope.upload(bias), choice.penalty());
            Matrix coefficients = count == features.count()
                    ? problem.solveExactly(scope, kept, order)
                    : problem.solveOnCentres(scope, kept);
            return Map.of(
                    "mean", scope.download(mean).reshape(size),
                    "scales", scope.download(scales).reshape(size),
                    "centres", scope.download(kept),
                    "coefficients", scope.download(coefficients),
                    "bias", bias.as(scope.dtype()).reshape(sizes.length));
        }
    }

    /** Fewer than were asked for, if four matrices of their square and of their rows would not fit the budget. */
    private int affordableCentres(Features features, int classes) {
        Workspace workspace = features.workspace();
        long width = (long) features.shape().size() + classes;
        double values = (double) workspace.memoryBudget() / workspace.dtype().bytes() / 4;
        int most = (int) ((Math.sqrt((double) width * width + 4 * values) - width) / 2);
        int count = Math.min(Math.min(centres, features.count()), Math.max(most, Math.min(256, centres)));
        Budget.reserve(workspace, 4 * (width + count) * count - 1, "a kernel on " + count + " centres");
        return count;
    }

    private static Matrix targets(Workspace scope, Labels labels, int[] positions) {
        return scope.upload(Loss.targets(
                Arrays.stream(positions).map(labels::classOf).toArray(),
                labels.classes().size()));
    }

    private static Matrix placed(Workspace scope, Matrix features, Matrix mean, Matrix scales) {
        Matrix rows = scope.zeros(features.rows(), features.columns());
        scope.zip(Binary.SUBTRACT, features, mean, rows);
        scope.zip(Binary.MULTIPLY, rows, scales, rows);
        return rows;
    }

    /** Minimises ‖K(samples, centres) A + b − T‖² + penalty · tr Aᵀ K(centres, centres) A. */
    private record Problem(
            Features features, Labels labels, Matrix mean, Matrix scales, Matern kernel, Matrix bias, double penalty) {
        private Matrix residuals(Workspace scope, int[] positions) {
            Matrix targets = targets(scope, labels, positions);
            scope.zip(Binary.SUBTRACT, targets, bias, targets);
            return targets;
        }

        /** Every sample is a centre, so A = (K + λI)⁻¹ (T − b). */
        Matrix solveExactly(Workspace scope, Matrix centres, int[] order) {
            Matrix inverse = InverseFactor.of(scope, kernel.values(scope, centres), penalty);
            return InverseFactor.solve(scope, inverse, residuals(scope, order));
        }

        /** Nyström's method: with MᵀM = K(centres, centres)⁻¹, ridge regression on the features Φ = K(samples, centres) Mᵀ. */
        Matrix solveOnCentres(Workspace scope, Matrix centres) {
            Matrix gram = kernel.values(scope, centres);
            Matrix whitening = InverseFactor.of(scope, gram, JITTER);
            scope.fill(0, gram);
            Matrix cross = scope.zeros(centres.rows(), bias.columns());
            LongConsumer done = features.progress().begin("head", features.count());
            for (int first = 0, rows; first < features.count(); first += rows) {
                rows = Math.min(Math.min(BLOCK_ROWS, centres.rows()), features.count() - first);
                int[] positions = IntStream.range(first, first + rows).toArray();
                try (Workspace block = scope.scope()) {
                    Matrix values =
                            kernel.values(block, placed(block, features.select(block, positions), mean, scales));
                    Matrix whitened = InverseFactor.apply(block, whitening, values);
                    block.syrk(1, whitened, 1, gram);
                    block.gemm(Product.AT_B, 1, whitened, residuals(block, positions), 1, cross);
                }
                done.accept(rows);
            }
            return scope.multiply(
                    Product.AT_B, whitening, InverseFactor.solve(scope, InverseFactor.of(scope, gram, penalty), cross));
        }
    }

    @Override
    public Layer build(Shape input, int classes, Weights stored) {
        int size = input.size();
        int count = stored.rows("centres");
        Tensor mean = stored.get("mean", size).reshape(1, size);
        Tensor scales = stored.get("scales", size).reshape(1, size);
        Tensor kept = stored.get("centres", count, size);
        Tensor coefficients = stored.get("coefficients", count, classes);
        Tensor bias = stored.get("bias", classes).reshape(1, classes);
        return Layer.inBlocks(Shape.of(classes), Math.max(size, count / 4), workspace -> {
            Matrix residentMean = workspace.upload(mean);
            Matrix residentScales = workspace.upload(scales);
            Matern kernel = new Matern(workspace, workspace.upload(kept));
            Matrix residentCoefficients = workspace.upload(coefficients);
            Matrix residentBias = workspace.upload(bias);
            return (scope, features) -> {
                Matrix values = kernel.values(scope, placed(scope, features, residentMean, residentScales));
                Matrix scores = scope.multiply(Product.A_B, values, residentCoefficients);
                scope.zip(Binary.ADD, scores, residentBias, scores);
                return scores;
            };
        });
    }
}
