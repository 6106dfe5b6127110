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
import dev.sarm.spi.Counts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Mini-batch descent on all of a {@link Network}'s parameters, by Adam. The rate rises over the first steps and then
 * falls evenly to zero.
 *
 * @param dropout the share of the head's features that each sample loses
 * @param rate the most that one step changes a unit's response, as a share of a typical response
 */
public record Tuning(int epochs, double dropout, double rate) {
    private static final int BATCH = 64;

    /** A batch is dealt to so many sums, which are added in order whatever the threads. */
    private static final int SLOTS = 4;

    /** With more parameters than this, one sum is kept, and the products inside it are shared among the threads. */
    private static final int MANY_PARAMETERS = 1 << 20;

    /** Bounds the activations of the samples that one thread works on. */
    private static final long PIECE_VALUES = 1L << 22;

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
        private final List<List<List<Matrix>>> slots;
        private final List<Adam> updates = new ArrayList<>();
        private final int pieceRows;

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
            slots = Stream.generate(() -> network.newGradients(workspace))
                    .limit(parameters > MANY_PARAMETERS ? 1 : SLOTS)
                    .toList();
            double[] inputNorms = new double[network.steps().size()];
            int[] probes = Sampling.distinct(input.count(), Math.min(input.count(), BATCH / SLOTS), random);
            long activations = 0;
            for (int probe : probes) {
                activations = measure(probe, probes.length, inputNorms);
            }
            pieceRows = (int)
                    Math.max(1, Math.min(BATCH / slots.size(), SLOTS * PIECE_VALUES / slots.size() / activations));
            calibrate(inputNorms);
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
        private void calibrate(double[] typicalInputs) {
            accumulate(Sampling.distinct(input.count(), Math.min(input.count(), BATCH), random));
            List<List<Matrix>> gradients = slots.get(0);
            long layers = gradients.stream().filter(own -> !own.isEmpty()).count();
            try (Workspace scope = workspace.scope()) {
                Matrix probe = input.sample(scope, pieceRows, random);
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
            int steps = Math.multiplyExact(epochs, Counts.pieces(input.count(), BATCH));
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
            List<Matrix> gradients = flat(0);
            workspace.parallel(updates.size(), index -> updates.get(index).step(gradients.get(index), stepRate));
        }

        /** Leaves the gradient of a batch in the first slot. */
        private void accumulate(int[] batch) {
            long[] seeds =
                    LongStream.generate(random::nextLong).limit(slots.size()).toArray();
            workspace.parallel(slots.size(), slot -> {
                Network.Interception thinned = network.dropout(dropout, new Random(seeds[slot]));
                flat(slot).forEach(sum -> workspace.fill(0, sum));
                for (int first = slot * pieceRows; first < batch.length; first += slots.size() * pieceRows) {
                    int[] piece = Arrays.copyOfRange(batch, first, Math.min(batch.length, first + pieceRows));
                    try (Workspace scope = workspace.scope()) {
                        network.addGradient(
                                scope,
                                input.select(scope, piece),
                                Arrays.stream(piece).map(labels::classOf).toArray(),
                                thinned,
                                slots.get(slot));
                    }
                }
            });
            List<Matrix> total = flat(0);
            for (int slot = 1; slot < slots.size(); slot++) {
                List<Matrix> other = flat(slot);
                IntStream.range(0, total.size())
                        .forEach(index -> workspace.addScaled(1, other.get(index), 1, total.get(index)));
            }
        }

        private List<Matrix> flat(int slot) {
            return slots.get(slot).stream().flatMap(List::stream).toList();
        }
    }
}
