package dev.sarm.learn.dictionary;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.atoms.Coding;
import dev.sarm.learn.coding.MaskedSamples;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.coding.Shortlists;
import dev.sarm.learn.coding.SparseCoder;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.learn.support.Batches;
import dev.sarm.learn.support.Budget;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.CodingProblem;
import dev.sarm.spi.Lazy;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.function.Supplier;

/**
 * Learns large dictionaries, in time and memory that are linear in the atoms. A round codes one mini-batch, and moves
 * every atom towards the residuals of its users:
 *
 * <pre>
 * d_j ← d_j + η · z_jᵀ (X − Z D) / ‖z_j‖², scaled to unit norm
 * </pre>
 *
 * η comes from a line search, shrinks with the rounds, and falls to zero over the last third of them. By default
 * the fit goes on while the error on held-out signals falls fast. With {@link Shortlists}, early rounds have shorter codes.
 */
public final class MiniBatchLearner extends DictionaryLearner {
    /** A batch uses the average atom about so often. */
    private static final int USES_PER_BATCH = 32;

    private static final int LEAST_BATCH = 512;

    /** A batch and its residuals take at most a few hundred megabytes. */
    private static final int MOST_BATCH_VALUES = 1 << 25;

    /** What a coder that has no fixed sparsity is taken to use. */
    private static final int TYPICAL_SUPPORT = 32;

    /** Codes start with a quarter of their lists, and gain a quarter after 1, 4 and 9 times so many rounds. */
    private static final double SHORTEST_ROUNDS = 60;

    private final CodingProblem problem;
    private final OptionalInt batchSize;
    private final Optional<Samples> heldOut;

    private MiniBatchLearner(Builder builder) {
        super(builder);
        problem = problemOf(builder.coder.orElseGet(() -> coderFor(atoms, builder.sparsity)));
        batchSize = builder.batchSize;
        heldOut = builder.heldOut;
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Whether this learner is a better choice than {@link KSvd}, whose twenty passes grow long with these sizes. */
    public static boolean suits(int atoms, int signals) {
        return atoms > 4096 || (atoms >= 1024 && signals >= 16L * atoms) || signals > 2_000_000;
    }

    /** Whether {@link Shortlists} are much faster than exact pursuit at this size. */
    public static boolean wantsShortlists(int atoms, int sparsity) {
        return atoms >= 2048 && (long) atoms * sparsity >= 1 << 16;
    }

    /** Half as many lists, and shorter ones. Their codes leave a tenth more error, but move the atoms as well. */
    public static Shortlists roughened(Shortlists coder) {
        return coder.lists(32, 8);
    }

    private static SparseCoder coderFor(int atoms, int sparsity) {
        return wantsShortlists(atoms, sparsity)
                ? roughened(Shortlists.withSparsity(sparsity))
                : Omp.withSparsity(sparsity).orderRecursive();
    }

    private int batchSize(Shape signal) {
        int sparsity = problem.bounding() instanceof CodingProblem.Pursuit pursuit && pursuit.residual() == 0
                ? Math.min(pursuit.sparsity(), signal.size())
                : TYPICAL_SUPPORT;
        return batchSize.orElse(Math.max(
                1,
                Math.min(MOST_BATCH_VALUES / signal.size(), Math.max(LEAST_BATCH, USES_PER_BATCH * atoms / sparsity))));
    }

    /** The last atoms of a long code fit noise while the dictionary is young. Shorter codes teach more, and cost less. */
    private CodingProblem shortened(int round) {
        if (!(problem instanceof CodingProblem.Shortlist full) || full.residual() > 0) {
            return problem;
        }
        double share = Math.floor(1 + Math.sqrt(round / SHORTEST_ROUNDS)) / 4;
        double lists = Math.ceil(share * full.sparsity() / full.steps());
        int sparsity = (int) Math.min(full.sparsity(), lists * full.steps());
        return new CodingProblem.Shortlist(sparsity, 0, full.length(), full.steps(), full.nonNegative());
    }

    @Override
    int defaultRounds(int signals, Shape signal) {
        return Stopping.mostRounds(Math.ceilDiv(signals, batchSize(signal)));
    }

    @Override
    String describe() {
        return "minibatch, " + problem + (batchSize.isPresent() ? ", batches of " + batchSize.getAsInt() : "");
    }

    @Override
    Fit open(Features signals, Shape signal, Optional<Checkpoint> from) {
        Workspace workspace = signals.workspace();
        Shape shape = signal.times(atoms);
        int size = Math.min(batchSize(signal), signals.count());
        Budget.reserve(
                workspace,
                (2L * atoms + 3L * size) * signals.shape().size(),
                "learning " + atoms + " atoms of " + signal.size() + " values in batches of " + size);
        Matrix dictionary = firstAtoms(signals, signal, from);
        AtomDescent descent = new AtomDescent(workspace, dictionary, constraint, size, from);
        Batches batches = new Batches(signals.count(), size, pass -> random(-2L - pass));
        Matrix buffer = workspace.zeros(size, signals.shape().size());
        Stopping stopping = new Stopping(timeLimit.isPresent(), Math.ceilDiv(signals.count(), size), from);
        Supplier<Matrix> judges = new Lazy<>(() -> judges(signals, signal));
        return new Fit() {
            @Override
            public void advance(int round, int remaining, Random random) {
                int[] positions = batches.of(round);
                Matrix batch = buffer.rows(0, positions.length);
                signals.compute(positions, batch);
                try (Workspace scope = workspace.scope()) {
                    CodingProblem now = stopping.hasStalled() ? problem : shortened(round);
                    boolean isShort = !now.equals(problem);
                    descent.step(Coding.of(scope, now, dictionary, batch), round, remaining, random);
                    if ((rounds.isEmpty() || isShort) && stopping.checksAfter(round + 1)) {
                        Coding judged = Coding.of(scope, problem, dictionary, judges.get());
                        stopping.hear(Rows.typicalNorm(scope, judged.residuals()), isShort);
                    }
                }
            }

            @Override
            public int roundsWanted(int byDefault) {
                return Math.min(byDefault, stopping.rounds());
            }

            @Override
            public Map<String, Tensor> state() {
                Map<String, Tensor> arrays = new HashMap<>();
                arrays.put(Checkpoint.ATOMS, workspace.download(dictionary).reshape(shape.extents()));
                descent.saveTo(arrays);
                stopping.saveTo(arrays);
                return arrays;
            }
        };
    }

    /** The signals whose error decides when to stop. */
    private Matrix judges(Features signals, Shape signal) {
        Features source = heldOut.map(held -> {
                    require(
                            held.shape().size() == signal.size(),
                            "each held-out signal is %s, but each of the others is %s",
                            held.shape(),
                            signal);
                    Samples rows =
                            MaskedSamples.withAnyMask(held, signals.workspace().dtype());
                    return new Pipeline(signals.workspace(), rows.shape(), List.of()).over(rows, Progress.NONE);
                })
                .orElse(signals);
        return source.sample(signals.workspace(), Stopping.JUDGES, random(Long.MIN_VALUE));
    }

    /** Settings for learning in mini-batches. */
    public static final class Builder extends DictionaryLearner.Builder<Builder> {
        private int sparsity = 8;
        private Optional<SparseCoder> coder = Optional.empty();
        private OptionalInt batchSize = OptionalInt.empty();
        private Optional<Samples> heldOut = Optional.empty();

        private Builder() {}

        /** Codes with at most so many atoms, by shortlists where they pay. The default is 8. */
        public Builder sparsity(int count) {
            sparsity = count;
            coder = Optional.empty();
            return this;
        }

        public Builder coder(SparseCoder sparseCoder) {
            coder = Optional.of(sparseCoder);
            return this;
        }

        /** The signals in one round. By default they use the average atom 32 times. */
        public Builder batchSize(int count) {
            require(count >= 1, "a batch needs at least one signal, not %s", count);
            batchSize = OptionalInt.of(count);
            return this;
        }

        /** Signals that are not learned from, whose error decides when to stop. Without any, some of the others do. */
        public Builder heldOut(Samples signals) {
            heldOut = Optional.of(signals).filter(given -> given.count() > 0);
            return this;
        }

        @Override
        Builder self() {
            return this;
        }

        @Override
        public MiniBatchLearner build() {
            return new MiniBatchLearner(this);
        }
    }
}
