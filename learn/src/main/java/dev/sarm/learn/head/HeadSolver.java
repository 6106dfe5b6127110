package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Progress;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.Reduction;
import dev.sarm.spi.Counts;
import java.util.Arrays;
import java.util.Optional;
import java.util.Random;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/**
 * Preconditioned mini-batch descent with Nesterov's momentum, and a step that falls evenly to zero. The step comes from
 * the measured curvature, so there is nothing to tune.
 */
final class HeadSolver {
    private static final double MOMENTUM = 0.9;

    /** Small data get more passes, since momentum needs this many steps. */
    private static final int LEAST_STEPS = 150;

    private static final int POWER_STEPS = 5;
    private static final int MOST_RESTARTS = 10;

    private final Workspace workspace;
    private final FeatureCache cache;
    private final Loss loss;
    private final Random random;
    private final double lambda;
    private final Preconditioner preconditioner;
    private final BatchGradient batchGradient;
    private int batches;
    private final Matrix weights;
    private final Matrix velocity;
    private final Matrix gradient;

    HeadSolver(Workspace workspace, FeatureCache cache, Centering centering, Loss loss, double penalty, Random random) {
        this.workspace = workspace;
        this.cache = cache;
        this.loss = loss;
        this.random = random;
        lambda = penalty * centering.spread() * centering.spread() / cache.samples();
        preconditioner = new Preconditioner(workspace, centering, lambda, cache.classes(), random);
        batchGradient = new BatchGradient(workspace, cache, centering);
        batches = Math.min(cache.blocks(), Counts.pieces(cache.samples(), FeatureCache.BATCH_ROWS));
        weights = workspace.zeros(cache.classes(), cache.columns() + 1);
        velocity = workspace.zeros(weights.rows(), weights.columns());
        gradient = workspace.zeros(weights.rows(), weights.columns());
    }

    /** One row of weights for each class, over the columns that {@link Centering} describes. */
    Matrix solve(int leastPasses, Progress progress) {
        for (int attempt = 0; attempt < MOST_RESTARTS; attempt++) {
            int passes = Math.max(leastPasses, Counts.pieces(LEAST_STEPS, batches));
            double step = 0.5 / curvature();
            if (batches > 1) { // Momentum adds up the noise of 1 / (1 − MOMENTUM) batches.
                step = Math.min(step, 0.5 * (1 - MOMENTUM) * cache.samples() / batches / preconditioner.trace());
            }
            if (descend(passes, Math.scalb(step, -attempt), progress.begin("head", (long) passes * batches))) {
                return weights;
            }
            // An extreme sample dominates its batch. Larger batches cure that without giving up convergence.
            batches = Counts.pieces(batches, 4);
        }
        throw new ArithmeticException("the head does not converge; put a normalize or standardize layer before it");
    }

    /** The largest eigenvalue of the preconditioned Hessian, by power iteration on one batch. */
    private double curvature() {
        int[] blocks = batch(IntStream.range(0, cache.blocks()).toArray(), batches - 1);
        workspace.upload(Sampling.uniform(weights.rows(), weights.columns(), random), weights);
        double growth = 1;
        for (int step = 0; step <= POWER_STEPS; step++) {
            Rows.divideBy(workspace, Reduction.NORM, weights, weights);
            findDirection(blocks, Optional.empty());
            growth = Rows.largestNorm(workspace, gradient);
            workspace.copy(gradient, weights);
        }
        return Math.max(1, growth);
    }

    /** Returns false as soon as a pass fits clearly worse than weights of zero do. */
    private boolean descend(int passes, double firstStep, LongConsumer done) {
        workspace.fill(0, weights);
        workspace.fill(0, velocity);
        for (int pass = 0; pass < passes; pass++) {
            int[] order = Sampling.distinct(cache.blocks(), cache.blocks(), random);
            for (int batch = 0; batch < batches; batch++) {
                double step = firstStep * (1 - (pass + (double) batch / batches) / passes);
                findDirection(batch(order, batch), Optional.of(loss));
                workspace.addScaled(1, gradient, MOMENTUM, velocity);
                workspace.addScaled(-step, gradient, 1, weights);
                workspace.addScaled(-step * MOMENTUM, velocity, 1, weights);
                done.accept(1);
            }
            double misfit = batchGradient.takeMisfit() / cache.samples() / cache.classes();
            if (Double.isNaN(misfit) || misfit > 1.5) {
                return false;
            }
        }
        return true;
    }

    private int[] batch(int[] order, long index) {
        return Arrays.copyOfRange(
                order, (int) (index * order.length / batches), (int) ((index + 1) * order.length / batches));
    }

    private void findDirection(int[] blocks, Optional<Loss> blockLoss) {
        batchGradient.compute(blocks, blockLoss, weights, gradient);
        workspace.addScaled(lambda, weights.columns(0, cache.columns()), 1, gradient.columns(0, cache.columns()));
        preconditioner.apply(gradient);
    }
}
