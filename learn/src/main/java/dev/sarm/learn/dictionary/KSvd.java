package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.SparseRows;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.atoms.Coding;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.support.Budget;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * K-SVD. A round codes every signal by pursuit, then refits each atom and its coefficients on the signals that use it,
 * by one step of the power method. Atoms keep some momentum. Unused and duplicate ones are reseeded, and spare ones move
 * to where the error is. The default is 20 rounds, rising to 80 for few signals or while the error falls fast.
 */
public final class KSvd extends DictionaryLearner {
    private static final int LEAST_ROUNDS = 20;
    private static final int MOST_ROUNDS = 80;

    /** Few signals need more rounds to escape a poor start, and can afford them. */
    private static final int SIGNALS_CODED = 400_000;

    /** More signals than this many values, or than the memory budget holds, go through in parts, each with a sweep over the atoms. */
    private static final int PART_VALUES = 1 << 25;

    /** An atom that has moved needs so many rounds to find its place. */
    private static final int SETTLING_ROUNDS = 4;

    /** The error falls fast while the settling rounds leave less than this share of it. */
    private static final double FAST = 0.95;

    /** So many signals for each atom show well enough how the atoms are used. */
    private static final int SAMPLE_PER_ATOM = 32;

    /** Trials of moves code at most one signal for so many that the rounds do. */
    private static final int ROUNDS_PER_TRIAL = 16;

    private static final String ERRORS = "errors";

    private final CodingProblem problem;

    private KSvd(Builder builder) {
        super(builder);
        problem = problemOf(builder.coder);
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    int defaultRounds(int signals, Shape signal) {
        return Math.max(LEAST_ROUNDS, Math.min(MOST_ROUNDS, SIGNALS_CODED / signals));
    }

    @Override
    String describe() {
        return "ksvd, " + problem;
    }

    @Override
    Fit open(Features signals, Shape signal, Optional<Checkpoint> from) {
        return new Sweeps(signals, signal, from);
    }

    private final class Sweeps implements Fit {
        private final Features source;
        private final Workspace workspace;
        private final Shape shape;
        private final Matrix dictionary;
        private final Matrix signals;
        private final Matrix residuals;
        private final int parts;
        private final Momentum momentum;

        /** The norm of the last part's residuals after each round so far, or 0 where a checkpoint does not say. */
        private double[] history;

        Sweeps(Features source, Shape signal, Optional<Checkpoint> from) {
            this.source = source;
            workspace = source.workspace();
            shape = signal.times(atoms);
            int size = source.shape().size();
            dictionary = firstAtoms(source, signal, from);
            long room = Budget.reserve(
                    workspace, 3L * atoms * size, "K-SVD with " + atoms + " atoms of " + size + " values");
            long values =
                    Math.min(PART_VALUES, room / (2L * workspace.dtype().bytes())); // The signals and their residuals.
            parts = Math.ceilDiv(source.count(), (int) Math.max(1, values / size));
            signals = workspace.zeros(Math.ceilDiv(source.count(), parts), size);
            residuals = workspace.zeros(signals.rows(), signal.size());
            momentum = new Momentum(workspace, dictionary, constraint, from);
            history = from.map(checkpoint -> checkpoint
                            .optional(ERRORS, checkpoint.rounds())
                            .map(Tensor::toDoubleArray)
                            .orElse(new double[checkpoint.rounds()]))
                    .orElse(new double[0]);
            if (parts == 1) {
                load(0);
            }
        }

        /** The parts take the signals in turn and begin with an even sample, so they are alike even if the data are sorted. */
        private void load(int part) {
            int count = size(part);
            int step = sampleStep(count);
            int[] positions = IntStream.concat(
                            IntStream.range(0, count).filter(i -> i % step == 0),
                            IntStream.range(0, count).filter(i -> i % step != 0))
                    .map(i -> i * parts + part)
                    .toArray();
            source.compute(positions, signals.rows(0, count));
        }

        private int size(int part) {
            return Math.ceilDiv(source.count() - part, parts);
        }

        private int sampleStep(int count) {
            return Math.max(1, count / (SAMPLE_PER_ATOM * atoms));
        }

        @Override
        public void advance(int round, int remaining, Random random) {
            BitSet wasted = new BitSet();
            wasted.set(0, atoms);
            Matrix errors = residuals.rows(0, size(parts - 1));
            int step = sampleStep(errors.rows());
            boolean rebalances = remaining >= SETTLING_ROUNDS && round % Math.ceilDiv(ROUNDS_PER_TRIAL, step) == 0;
            SparseMatrix sample =
                    momentum.around(() -> sweep(wasted, rebalances ? Math.ceilDiv(errors.rows(), step) : 0));
            history = Arrays.copyOf(history, round + 1);
            history[round] = norm(errors);

            if (remaining > 0) { // A near duplicate does some work, and its successor would get no round to learn in.
                Likeness likeness = new Likeness(workspace, dictionary, true);
                wasted.or(likeness.duplicates());
                if (rebalances) {
                    new Rebalancing(
                                    signals.rows(0, sample.rows()),
                                    sample,
                                    Rows.norms(workspace, errors.rows(0, sample.rows())))
                            .apply(workspace, problem, constraint, dictionary, likeness, wasted, random).stream()
                                    .forEach(momentum::stop);
                }
            }
            Renewal.reseed(workspace, wasted, errors, dictionary, constraint, random);
            wasted.stream().forEach(momentum::stop);
        }

        private double norm(Matrix matrix) {
            try (Workspace scope = workspace.scope()) {
                Matrix norms = scope.zeros(matrix.rows(), 1);
                scope.reduceRows(Reduction.NORM, matrix, norms);
                return Rows.norms(scope, norms.reshape(1, matrix.rows()))[0];
            }
        }

        /** Codes and refits each part, clears the atoms that it uses, and returns the last part's first so many codes. */
        private SparseMatrix sweep(BitSet unused, int sampled) {
            for (int part = 0; ; part++) {
                if (parts > 1) {
                    load(part);
                }
                Matrix batch = signals.rows(0, size(part));
                Matrix errors = residuals.rows(0, batch.rows());
                try (Workspace scope = workspace.scope()) {
                    Coding coding = Coding.of(scope, problem, dictionary, batch);
                    coding.residuals(errors);
                    SparseRows users = coding.users();
                    scope.sparse().refitAtoms(users, errors, dictionary, constraint);
                    unused.andNot(scope.sparse().occupiedRows(users));
                    if (part == parts - 1) {
                        return coding.download(sampled);
                    }
                }
            }
        }

        @Override
        public int roundsWanted(int byDefault) {
            int lastFast = IntStream.range(SETTLING_ROUNDS, history.length)
                    .filter(round -> history[round] < FAST * history[round - SETTLING_ROUNDS])
                    .max()
                    .orElse(0);
            return Math.max(byDefault, Math.min(MOST_ROUNDS, lastFast + 3 * SETTLING_ROUNDS));
        }

        @Override
        public Map<String, Tensor> state() {
            Map<String, Tensor> arrays = new HashMap<>();
            arrays.put(Checkpoint.ATOMS, workspace.download(dictionary).reshape(shape.extents()));
            arrays.put(ERRORS, Tensor.of(history, history.length));
            momentum.saveTo(arrays);
            return arrays;
        }
    }

    /** Settings for K-SVD. */
    public static final class Builder extends DictionaryLearner.Builder<Builder> {
        private Omp coder = Coding.DEFAULT;

        private Builder() {}

        /** Codes by order-recursive pursuit with at most so many atoms. The default is 8. */
        public Builder sparsity(int count) {
            return coder(Omp.withSparsity(count).orderRecursive());
        }

        public Builder coder(Omp pursuit) {
            coder = pursuit;
            return this;
        }

        @Override
        Builder self() {
            return this;
        }

        @Override
        public KSvd build() {
            return new KSvd(this);
        }
    }
}
