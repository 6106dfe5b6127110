package dev.sarm.learn.dictionary;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.atoms.CodeSums;
import dev.sarm.learn.atoms.Coding;
import dev.sarm.learn.coding.Lasso;
import dev.sarm.learn.coding.Shortlists;
import dev.sarm.learn.coding.SparseCoder;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.support.Budget;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.Binary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.spi.Counts;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Non-negative matrix factorisation: the least ½ ‖X − Z D‖² + λ Σ Z over non-negative codes and non-negative unit atoms. A
 * round improves all codes and then all atoms by coordinate descent, and the atoms keep some momentum while the objective
 * falls. By default the fit ends when it has all but stopped falling. Negative values in the signals count as noise.
 */
public final class Nmf extends DictionaryLearner {
    private static final int MOST_ROUNDS = 500;

    /** The fit goes on while so many rounds take at least this share off the objective. */
    private static final int PATIENCE = 10;

    private static final double LEAST_GAIN = 1e-3;

    /** Sweeps cost little beside the products with the signals, but gain little after so many. */
    private static final int SWEEPS = 3;

    /** More signals than this many values, or than the memory budget holds, go through in parts. */
    private static final int PART_VALUES = 1 << 25;

    /** So many signals show their scale, and where the atoms fall short. */
    private static final int SAMPLE = 1024;

    private static final String OBJECTIVES = "objectives";

    private final SparseCoder coder;
    private final CodingProblem problem;

    private Nmf(Builder builder) {
        super(builder);
        coder = builder.coder;
        problem = coder.problem();
        require(atoms <= OnlineState.MOST_ATOMS, "nmf takes at most %s atoms, not %s", OnlineState.MOST_ATOMS, atoms);
    }

    public static Builder builder() {
        return new Builder().nonNegativeAtoms();
    }

    /** The coder that gives the other factor, Z, for these signals or for new ones. */
    public SparseCoder coder() {
        return coder;
    }

    @Override
    int defaultRounds(int signals, Shape signal) {
        return MOST_ROUNDS;
    }

    @Override
    String describe() {
        return "nmf, " + problem;
    }

    @Override
    Fit open(Features signals, Shape signal, Optional<Checkpoint> from) {
        return new Alternation(signals, signal, from);
    }

    private final class Alternation implements Fit {
        private final Features source;
        private final Workspace workspace;
        private final Shape shape;
        private final Matrix dictionary;
        private final Momentum momentum;
        private final CodeSums sums;
        private final int parts;
        private final Matrix signals;

        /** Signals and codes count in this unit, so their squares neither overflow nor vanish. */
        private final double unit;

        private final double lambda;

        /** Pursuit and masks call for a coder instead, which starts afresh in each round. */
        private final Optional<KeptCodes> kept;

        /** Twice the objective in each round so far. */
        private double[] history;

        /** The squared norm of the signals that were loaded last. */
        private double energy;

        Alternation(Features source, Shape signal, Optional<Checkpoint> from) {
            this.source = source;
            workspace = source.workspace();
            shape = signal.times(atoms);
            int size = source.shape().size();
            long room = Budget.reserve(
                    workspace,
                    4L * atoms * (atoms + size),
                    "nmf with " + atoms + " atoms of " + signal.size() + " values");
            dictionary = firstAtoms(source, signal, from);
            momentum = new Momentum(workspace, dictionary, constraint, from);
            sums = CodeSums.zeros(workspace, atoms, signal.size());
            try (Workspace scope = workspace.scope()) {
                double largest = Rows.largestNorm(
                        scope, source.sample(scope, SAMPLE, random(-2)).columns(0, signal.size()));
                unit = largest < Float.MIN_NORMAL ? 1 : largest;
            }
            lambda = problem instanceof CodingProblem.ElasticNet net ? net.lambda() / unit : 0;
            long values = Math.min(PART_VALUES, room / (3L * workspace.dtype().bytes()));
            signals = workspace.zeros(Counts.evenSize(source.count(), (int) (values / (size + atoms))), size);
            parts = Math.ceilDiv(source.count(), signals.rows());
            kept = problem instanceof CodingProblem.ElasticNet && size == signal.size()
                    ? Optional.of(new KeptCodes(workspace, Shape.of(source.count(), atoms), signals.rows(), from))
                    : Optional.empty();
            history = from.map(checkpoint -> checkpoint
                            .weights()
                            .get(OBJECTIVES, checkpoint.rounds())
                            .toDoubleArray())
                    .orElse(new double[0]);
            load(0);
        }

        private Matrix batch(int part) {
            return signals.rows(0, Math.min(signals.rows(), source.count() - part * signals.rows()));
        }

        private void load(int part) {
            int first = part * signals.rows();
            Matrix batch = batch(part);
            workspace.forEachBlock(
                    batch.rows(),
                    workspace.blockRows(batch.columns()),
                    (row, count) -> source.compute(
                            IntStream.range(first + row, first + row + count).toArray(), batch.rows(row, count)));
            Matrix values = batch.columns(0, dictionary.columns());
            workspace.addScaled(1 / unit, values, 0, values);
            energy = squaredNorm(values);
        }

        @Override
        public void advance(int round, int remaining, Random random) {
            history = Arrays.copyOf(history, round + 1);
            history[round] = momentum.around(this::alternate);
            if (round > 0 && history[round] > history[round - 1]) {
                momentum.stopAll();
            }
            if (remaining > 0) {
                renew(random);
            }
        }

        /** Improves the codes and then the atoms, and returns twice the objective between the two. */
        private double alternate() {
            sums.fade(0);
            double objective = 0;
            for (int part = 0; part < parts; part++) {
                if (parts > 1) {
                    load(part);
                }
                objective += kept.isPresent() ? descend(kept.get(), part) : code(part);
            }
            try (Workspace scope = workspace.scope()) {
                // ‖X − Z D‖² = ‖X‖² + Σ (ZᵀZ D − 2 ZᵀX) ∘ D.
                Matrix terms = scope.multiply(Product.A_B, sums.codeGram(), dictionary);
                scope.addScaled(-2, sums.codeSignals(), 1, terms);
                scope.zip(Binary.MULTIPLY, terms, dictionary, terms);
                objective += sum(terms);
            }
            IntStream.range(0, SWEEPS).forEach(sweep -> sums.descend(dictionary, constraint));
            return objective;
        }

        /** Adds a part to the sums, and returns its ‖X‖² + 2 λ Σ Z. */
        private double descend(KeptCodes codes, int part) {
            Matrix batch = batch(part);
            return codes.update(part, users -> {
                workspace.sparse().descendCodes(dictionary, batch, lambda, SWEEPS, users);
                workspace.gemm(Product.A_BT, 1, users, users, 1, sums.codeGram());
                workspace.gemm(Product.A_B, 1, users, batch, 1, sums.codeSignals());
                return energy + (lambda > 0 ? 2 * lambda * sum(users) : 0);
            });
        }

        /** As {@link #descend}, by the coder. */
        private double code(int part) {
            try (Workspace scope = workspace.scope()) {
                Coding coding = coding(scope, batch(part));
                sums.add(coding, 1);
                double[] codes =
                        coding.download(coding.signals().rows()).values().toDoubleArray();
                return squaredNorm(coding.signals())
                        + 2 * lambda * Arrays.stream(codes).sum();
            }
        }

        private Coding coding(Workspace scope, Matrix batch) {
            return Coding.of(
                    scope, lambda > 0 ? new CodingProblem.ElasticNet(lambda, 0, true) : problem, dictionary, batch);
        }

        /** Unused atoms start again from the residuals of a sample. */
        private void renew(Random random) {
            double[] uses = workspace.reduceRows(Reduction.MAX, sums.codeGram());
            BitSet unused = new BitSet();
            IntStream.range(0, atoms).filter(atom -> uses[atom] == 0).forEach(unused::set);
            if (unused.isEmpty()) {
                return;
            }
            Matrix batch = batch(parts - 1);
            try (Workspace scope = workspace.scope()) {
                Matrix sample =
                        scope.select(batch, Sampling.distinct(batch.rows(), Math.min(batch.rows(), SAMPLE), random));
                Renewal.reseed(scope, unused, coding(scope, sample).residuals(), dictionary, constraint, random);
            }
            unused.stream().forEach(momentum::stop);
        }

        private double sum(Matrix values) {
            return Arrays.stream(workspace.reduceRows(Reduction.SUM, values)).sum();
        }

        private double squaredNorm(Matrix values) {
            return Math.pow(Rows.typicalNorm(workspace, values), 2) * values.rows();
        }

        @Override
        public int roundsWanted(int byDefault) {
            double best = Double.POSITIVE_INFINITY;
            int lastGain = 0;
            for (int round = 0; round < history.length; round++) {
                if (history[round] >= 0 && history[round] < (1 - LEAST_GAIN) * best) {
                    best = history[round];
                    lastGain = round;
                }
            }
            return Math.min(byDefault, lastGain + 1 + PATIENCE);
        }

        @Override
        public Map<String, Tensor> state() {
            Map<String, Tensor> arrays = new HashMap<>();
            arrays.put(Checkpoint.ATOMS, workspace.download(dictionary).reshape(shape.extents()));
            arrays.put(OBJECTIVES, Tensor.of(history, history.length));
            momentum.saveTo(arrays);
            kept.ifPresent(codes -> codes.saveTo(arrays));
            return arrays;
        }
    }

    /** Settings for non-negative matrix factorisation. The number of atoms is its rank. */
    public static final class Builder extends DictionaryLearner.Builder<Builder> {
        private SparseCoder coder = Lasso.withLambda(0).nonNegative();

        private Builder() {}

        /** The penalty on the sum of the codes, in place of any sparsity. The default is 0. */
        public Builder lambda(double penalty) {
            coder = Lasso.withLambda(penalty).nonNegative();
            return this;
        }

        /** Codes by non-negative pursuit with at most so many atoms, in place of any penalty. It takes no mask. */
        public Builder sparsity(int count) {
            coder = Shortlists.withSparsity(count).nonNegative();
            return this;
        }

        @Override
        Builder self() {
            return this;
        }

        @Override
        public Nmf build() {
            return new Nmf(this);
        }
    }
}
