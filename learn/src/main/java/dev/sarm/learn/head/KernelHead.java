package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.confidence.HeldOut;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Standardization;
import dev.sarm.learn.formula.Term;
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
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Random;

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

    static KernelHead read(Settings settings) {
        return new KernelHead(
                settings.withDefault("centres", 4096).integer("centres", 2, 32_768),
                settings.withDefault("rounds", 4).integer("rounds", 0, 100),
                settings.optionalNumber("penalty", 1e-6, 1e6));
    }

    @Override
    public Fit fit(Features features, Labels labels, Random random) {
        int size = features.shape().size();
        int count = affordableCentres(features, labels.classes().size());
        // Uneven weights mark rare classes as important, and a plain draw might miss them.
        int[] order = labels.areUneven()
                ? Arrays.copyOf(labels.inTurns(random), count)
                : Sampling.distinct(features.count(), count, random);
        try (Workspace scope = features.workspace().scope()) {
            Matrix kept = features.select(scope, order);
            Matrix mean = Rows.center(scope, kept);
            int searched = Math.min(count, SEARCHED_SAMPLES);
            KernelSearch.Choice choice = new KernelSearch(
                            scope,
                            kept.rows(0, searched),
                            labels.at(Arrays.copyOf(order, searched)).standingFor(labels),
                            penalty)
                    .run(rounds, random, features.progress().begin("kernel", rounds + 1));
            Matrix scales = scope.upload(choice.scales());
            scope.zip(Binary.MULTIPLY, kept, scales, kept);
            Standardization placing =
                    new Standardization(features.shape(), scope.download(mean), Optional.of(choice.scales()));
            Fit solved = count < features.count()
                    ? new Nystroem(scope, features, placing, kept)
                            .solve(labels, choice.solution().penalty(), random)
                    : solveExactly(scope, kept, labels.at(order), choice.solution());
            Map<String, Tensor> arrays = new HashMap<>(solved.arrays());
            arrays.put("mean", placing.mean().reshape(size));
            arrays.put("scales", scope.download(scales).reshape(size));
            arrays.put("centres", scope.download(kept));
            return new Fit(arrays, solved.heldOut());
        }
    }

    /** Every sample is a centre. The search has solved that already, if it saw them all. */
    private static Fit solveExactly(Workspace scope, Matrix centres, Labels labels, KernelRidge.Solution searched) {
        KernelRidge.Solution solution = centres.rows() <= SEARCHED_SAMPLES
                ? searched
                : new KernelRidge(scope, new Matern(scope, centres).values(scope, centres), labels)
                        .solve(searched.penalty());
        return new Fit(
                Map.of("coefficients", solution.coefficients(), "bias", solution.bias()),
                HeldOut.ofEach(solution.leftOut(), labels));
    }

    @Override
    public boolean holdsOut() {
        return true;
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

    @Override
    public Layer build(Shape input, int classes, Weights stored) {
        int size = input.size();
        int count = stored.rows("centres");
        Tensor mean = stored.get("mean", size).reshape(1, size);
        Tensor scales = stored.get("scales", size).reshape(1, size);
        Tensor kept = stored.get("centres", count, size);
        Tensor coefficients = stored.get("coefficients", count, classes);
        Tensor bias = stored.get("bias", classes).reshape(1, classes);
        Standardization placing = new Standardization(input, mean, Optional.of(scales));
        return Layer.inBlocks(Shape.of(classes), Math.max(size, count / 4), workspace -> {
                    Transform place = placing.prepare(workspace);
                    Matern kernel = new Matern(workspace, workspace.upload(kept));
                    Matrix residentCoefficients = workspace.upload(coefficients);
                    Matrix residentBias = workspace.upload(bias);
                    return (scope, features) -> {
                        Matrix placed = scope.zeros(features.rows(), size);
                        place.apply(features, placed);
                        Matrix values = kernel.values(scope, placed);
                        Matrix scores = scope.multiply(Product.A_B, values, residentCoefficients);
                        scope.zip(Binary.ADD, scores, residentBias, scores);
                        return scores;
                    };
                })
                .withFormula(rows -> Matern.formula(placing.formula(rows), kept)
                        .matMul(Term.of(coefficients))
                        .plus(Term.of(bias)));
    }
}
