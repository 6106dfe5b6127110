package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.flow.Shard;
import dev.sarm.learn.support.Batches;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Tensor;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Preconditioned mini-batch descent with Nesterov's momentum on one part of the samples, with a step that falls evenly
 * to zero. The step comes from the measured curvature, so there is nothing to tune.
 */
final class HeadSolver {
    private static final double MOMENTUM = 0.9;
    private static final int POWER_STEPS = 5;

    private final Workspace workspace;
    private final Shard shard;
    private final FeatureCache cache;
    private final Loss loss;
    private final double lambda;
    private final Preconditioner preconditioner;
    private final BatchGradient batchGradient;
    private final Latecomers latecomers;
    private final Matrix weights;
    private final Matrix velocity;
    private final Matrix gradient;
    private int measuredAttempt = -1;
    private double firstStep;

    HeadSolver(Shard shard, FeatureCache cache, Centering centering, Loss loss, double penalty) {
        workspace = shard.features().workspace();
        this.shard = shard;
        this.cache = cache;
        this.loss = loss;
        lambda = penalty * centering.spread() * centering.spread() / shard.total();
        preconditioner = new Preconditioner(
                workspace, centering, lambda, cache.classes(), shard.random().apply(LinearWorker.PRECONDITIONING));
        batchGradient = new BatchGradient(workspace, cache, centering);
        latecomers = new Latecomers(workspace, cache, shard.first());
        weights = workspace.zeros(cache.classes(), cache.columns() + 1);
        velocity = workspace.zeros(weights.rows(), weights.columns());
        gradient = workspace.zeros(weights.rows(), weights.columns());
    }

    /**
     * Runs a round from the given weights and velocity, which have a row for each class over the columns that
     * {@link Centering} describes. Returns its share of the new ones, or "diverged" as soon as a pass fits clearly worse
     * than weights of zero do.
     */
    Map<String, Tensor> descend(Round round, Weights from) {
        int batches = Math.min(cache.blocks(), round.batches());
        long pieces = (long) round.attempt() << Integer.SIZE;
        if (measuredAttempt != round.attempt()) {
            firstStep = Math.scalb(largestStep(batches, shard.random().apply(pieces)), -round.attempt());
            measuredAttempt = round.attempt();
        }
        workspace.upload(from.get("weights", weights.rows(), weights.columns()), weights);
        workspace.upload(from.get("velocity", weights.rows(), weights.columns()), velocity);
        for (int pass = round.from(); pass < round.to(); pass++) {
            int[] order = Sampling.distinct(
                    cache.blocks(), cache.blocks(), shard.random().apply(pieces + 1 + pass));
            for (int batch = 0; batch < batches; batch++) {
                double step = firstStep * (1 - (pass + (double) batch / batches) / round.passes());
                findDirection(Batches.part(order, batch, batches), latecomers.in(pass, round), Optional.of(loss));
                workspace.addScaled(1, gradient, MOMENTUM, velocity);
                workspace.addScaled(-step, gradient, 1, weights);
                workspace.addScaled(-step * MOMENTUM, velocity, 1, weights);
            }
            double misfit = batchGradient.takeMisfit() / cache.samples() / cache.classes();
            if (Double.isNaN(misfit) || misfit > 1.5) {
                return Map.of("diverged", Weights.of(1));
            }
        }
        Map<String, Tensor> answer = new HashMap<>(latecomers.answer(round));
        answer.put("weights", shard.weighed(weights));
        answer.put("velocity", shard.weighed(velocity));
        return Map.copyOf(answer);
    }

    private double largestStep(int batches, Random random) {
        double step = 0.5 / curvature(batches, random);
        // Momentum adds up the noise of 1 / (1 − MOMENTUM) batches.
        return batches == 1
                ? step
                : Math.min(
                        step,
                        0.5
                                * (1 - MOMENTUM)
                                * cache.samples()
                                / cache.designEffect()
                                / batches
                                / preconditioner.trace());
    }

    /** The largest eigenvalue of the preconditioned Hessian, by power iteration on one batch. */
    private double curvature(int batches, Random random) {
        int[] blocks = Batches.part(IntStream.range(0, cache.blocks()).toArray(), batches - 1, batches);
        workspace.upload(Sampling.uniform(weights.rows(), weights.columns(), random), weights);
        double growth = 1;
        for (int step = 0; step <= POWER_STEPS; step++) {
            Rows.divideBy(workspace, Reduction.NORM, weights, weights);
            findDirection(blocks, latecomers.everyone(), Optional.empty());
            growth = Rows.largestNorm(workspace, gradient);
            workspace.copy(gradient, weights);
        }
        return Math.max(1, growth);
    }

    private void findDirection(int[] blocks, BatchGradient.Attendance attendance, Optional<Loss> blockLoss) {
        batchGradient.compute(blocks, attendance, blockLoss, weights, gradient);
        workspace.addScaled(lambda, weights.columns(0, cache.columns()), 1, gradient.columns(0, cache.columns()));
        preconditioner.apply(gradient);
    }
}
