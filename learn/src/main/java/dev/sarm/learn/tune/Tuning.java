package dev.sarm.learn.tune;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.support.Batches;
import dev.sarm.learn.support.Budget;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Settings;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Unary;
import dev.sarm.spi.TreeSum;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/**
 * Mini-batch descent on all of a {@link Network}'s parameters, by Adam. The rate rises over the first steps and then
 * falls evenly to zero.
 *
 * @param dropout the share of the head's features that each sample loses
 * @param rate the most that one step changes a unit's response, as a share of a typical response
 */
public record Tuning(int epochs, double dropout, double rate) {
    private static final int BATCH = 64;

    /** The samples that give each step's typical input. */
    private static final int PROBES = 16;

    /** The activations of one task's samples are at least so many, to pay for the task, and at most so many, for memory. */
    private static final long LEAST_PIECE_VALUES = 1L << 15;

    private static final long MOST_PIECE_VALUES = 1L << 24;

    private static final double WARM_UP = 0.05;

    /** The most that a step of all layers at a rate of 1 may change a typical score. */
    private static final double SCORE_CHANGE = 10;

    /** The share of a step that its effect is measured on. */
    private static final double TRIAL = 0.01;

    public static Tuning read(Settings settings) {
        return new Tuning(
                settings.integer("epochs", 1, 100_000),
                settings.withDefault("dropout", 0).number("dropout", 0, 0.9),
                settings.withDefault("rate", 0.2).number("rate", 1e-6, 100));
    }

    /** Changes the network's parameters in place. */
    public void run(Network network, Features input, Labels labels, Random random) {
        new Descent(network, input, labels, random).run();
    }

    private final class Descent {
        private final Network network;
        private final Features input;
        private final Labels labels;
        private final Random random;
        private final Workspace workspace;
        private final List<List<Matrix>> gradients;
        private final TreeSum<List<List<Matrix>>> tree;
        private final List<Adam> updates = new ArrayList<>();
        private final int pieceRows;
        private final int mostTerms;

        Descent(Network network, Features input, Labels labels, Random random) {
            this.network = network;
            this.input = input;
            this.labels = labels;
            this.random = random;
            workspace = input.workspace();
            long parameters = network.steps().stream()
                    .flatMap(step -> step.parameters().stream())
                    .mapToLong(values -> (long) values.rows() * values.columns())
                    .sum();
            Budget.reserve(workspace, 4 * parameters, "tuning " + parameters + " parameters");
            gradients = network.newGradients(workspace);
            tree = workspace.treeSum(() -> network.newGradients(workspace), (part, sum) -> {
                Iterator<Matrix> next = flat(part).iterator();
                flat(sum).forEach(matrix -> workspace.addScaled(1, next.next(), 1, matrix));
            });
            double[] inputNorms = new double[network.steps().size()];
            int[] probes = Sampling.distinct(input.count(), Math.min(input.count(), PROBES), random);
            long activations = 0;
            for (int probe : probes) {
                activations = measure(probe, probes.length, inputNorms);
            }
            // Each task has a gradient of its own to clear and to add, so its samples must outweigh the parameters.
            long wanted = Math.min(MOST_PIECE_VALUES, Math.max(LEAST_PIECE_VALUES, parameters));
            pieceRows = (int) Math.max(1, Math.min(BATCH, wanted / activations));
            mostTerms = (int) Math.max(1, Math.min(BATCH, MOST_PIECE_VALUES / parameters));
            calibrate(inputNorms, (int) Math.min(PROBES, MOST_PIECE_VALUES / activations));
        }

        /** Adds one sample's share of the typical value that enters each step, and returns the size of its activations. */
        private long measure(int sample, int of, double[] typical) {
            try (Workspace scope = workspace.scope()) {
                double[] norms = new double[typical.length];
                AtomicLong activations = new AtomicLong();
                network.scores(scope, input.select(scope, new int[] {sample}), (inner, place, entering) -> {
                    norms[place] = Rows.typicalNorm(inner, entering) / Math.sqrt(entering.columns());
                    activations.addAndGet(entering.columns());
                    return Network.Interception.NONE.before(inner, place, entering);
                });
                Arrays.setAll(typical, place -> typical[place] + norms[place] / of);
                return activations.get();
            }
        }

        /**
         * Gives each parameter its unit. A response is about ‖w‖ times a typical input, and n weights that all move by
         * ‖w‖ / n change it by as much. Whitening and later layers can magnify that, so a unit is cut to what moves the
         * scores by no more than its layer's share.
         */
        private void calibrate(double[] typicalInputs, int probeRows) {
            accumulate(Sampling.distinct(input.count(), Math.min(input.count(), BATCH), random));
            long layers = gradients.stream().filter(own -> !own.isEmpty()).count();
            try (Workspace scope = workspace.scope()) {
                Matrix probe = input.sample(scope, Math.max(pieceRows, probeRows), random);
                Matrix before = network.scores(scope, probe, Network.Interception.NONE);
                for (int index = 0; index < typicalInputs.length; index++) {
                    List<Matrix> parameters = network.steps().get(index).parameters();
                    if (!parameters.isEmpty()) {
                        int length = parameters.get(0).columns();
                        double norm = Rows.typicalNorm(scope, parameters.get(0));
                        double[] units = {norm / length, norm * typicalInputs[index] / Math.sqrt(length)};
                        double effect = effect(parameters, gradients.get(index), units, probe, before);
                        double cut = Math.min(1, SCORE_CHANGE / layers / effect);
                        IntStream.range(0, units.length)
                                .forEach(at -> updates.add(new Adam(workspace, parameters.get(at), cut * units[at])));
                    }
                }
            }
        }

        /** The typical change of a score when each value moves by its unit, up or down as its gradient says. */
        private double effect(
                List<Matrix> parameters, List<Matrix> gradients, double[] units, Matrix probe, Matrix before) {
            try (Workspace scope = workspace.scope()) {
                for (int at = 0; at < units.length; at++) {
                    Matrix signs = gradients.get(at);
                    scope.map(Unary.STEP, signs, signs);
                    scope.zip(Binary.SUBTRACT, signs, scope.row(0.5), signs);
                    scope.addScaled(2 * TRIAL * units[at], signs, 1, parameters.get(at));
                }
                Matrix change = network.scores(scope, probe, Network.Interception.NONE);
                IntStream.range(0, units.length)
                        .forEach(at ->
                                scope.addScaled(-2 * TRIAL * units[at], gradients.get(at), 1, parameters.get(at)));
                scope.addScaled(-1, before, 1, change);
                return Rows.typicalNorm(scope, change) / Math.sqrt(change.columns()) / TRIAL;
            }
        }

        void run() {
            int steps = Math.multiplyExact(epochs, Math.ceilDiv(input.count(), BATCH));
            Batches batches = new Batches(input.count(), BATCH, epoch -> random);
            LongConsumer done = input.progress().begin("tuning", steps);
            for (int step = 0; step < steps; step++) {
                double time = (step + 0.5) / steps;
                step(batches.of(step), rate * Math.min(time / WARM_UP, 1 - time));
                done.accept(1);
            }
        }

        private void step(int[] batch, double stepRate) {
            accumulate(batch);
            List<Matrix> all = flat(gradients);
            workspace.parallel(updates.size(), index -> updates.get(index).step(all.get(index), stepRate));
        }

        /** Leaves the gradient of a batch in {@link #gradients}. */
        private void accumulate(int[] batch) {
            int pieces = Math.ceilDiv(batch.length, pieceRows);
            int terms = Math.min(mostTerms, pieces);
            long seed = random.nextLong();
            tree.run(
                    terms,
                    (sums, term) -> {
                        Network.Interception thinned = network.dropout(dropout, Sampling.stream(seed, term));
                        flat(sums).forEach(sum -> workspace.fill(0, sum));
                        for (int index = term; index < pieces; index += terms) {
                            int[] piece = Batches.part(batch, index, pieces);
                            try (Workspace scope = workspace.scope()) {
                                network.addGradient(scope, input.select(scope, piece), labels, piece, thinned, sums);
                            }
                        }
                    },
                    gradients);
        }

        private static List<Matrix> flat(List<List<Matrix>> bySteps) {
            return bySteps.stream().flatMap(List::stream).toList();
        }
    }
}
