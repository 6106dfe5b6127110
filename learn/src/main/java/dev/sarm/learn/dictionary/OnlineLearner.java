package dev.sarm.learn.dictionary;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.learn.atoms.Coding;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.coding.SparseCoder;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.support.Batches;
import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;

/**
 * Online dictionary learning. A round codes one mini-batch, adds it to the fading sums ZᵀZ and ZᵀX, and moves each atom
 * to its best place under them. Memory does not grow with the data. The default is one pass, and at least 200 rounds.
 */
public final class OnlineLearner extends DictionaryLearner {
    private static final int LEAST_ROUNDS = 200;
    private static final int LEAST_BATCH = 512;

    private final CodingProblem problem;
    private final int batchSize;

    private OnlineLearner(Builder builder) {
        super(builder);
        problem = problemOf(builder.coder);
        batchSize = builder.batchSize.orElse(Math.max(LEAST_BATCH, 4 * atoms));
        require(
                atoms <= OnlineState.MOST_ATOMS,
                "online learning takes at most %s atoms, not %s",
                OnlineState.MOST_ATOMS,
                atoms);
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    int defaultRounds(int signals, Shape signal) {
        return Math.max(LEAST_ROUNDS, Math.ceilDiv(signals, batchSize));
    }

    @Override
    String describe() {
        return "online, " + problem + ", batches of " + batchSize;
    }

    @Override
    Fit open(Features signals, Shape signal, Optional<Checkpoint> from) {
        return open(signals, signal, from, 0);
    }

    /** A fit whose first pass over these signals begins at the given round. */
    private Fit open(Features signals, Shape signal, Optional<Checkpoint> from, int firstRound) {
        OnlineState state = new OnlineState(
                signals.workspace(), problem, constraint, signal.times(atoms), firstAtoms(signals, signal, from));
        from.map(Checkpoint::weights).ifPresent(state::restore);
        Batches batches = new Batches(signals.count(), batchSize, pass -> random(-2L - pass));
        Matrix buffer = signals.workspace()
                .zeros(Math.min(batchSize, signals.count()), signals.shape().size());
        return new Fit() {
            @Override
            public void advance(int round, int remaining, Random random) {
                int[] positions = batches.of(round - firstRound);
                signals.compute(positions, buffer.rows(0, positions.length));
                state.learn(buffer.rows(0, positions.length), round, remaining, random);
            }

            @Override
            public Map<String, Tensor> state() {
                return state.arrays();
            }
        };
    }

    /** Learns from the first signals of a stream, in one pass over them. */
    public Checkpoint partialFit(Tensor signals) {
        return partialFit(Optional.empty(), Samples.of(signals));
    }

    /** Learns from more signals of a stream, in one pass over them. The earlier checkpoint stays as it was. */
    public Checkpoint partialFit(Checkpoint from, Tensor signals) {
        return partialFit(Optional.of(from), Samples.of(signals));
    }

    private Checkpoint partialFit(Optional<Checkpoint> from, Samples signals) {
        String name = identity(signals.shape());
        from.ifPresent(checkpoint -> requireSameFit(checkpoint, name));
        int first = from.map(Checkpoint::rounds).orElse(0);
        int end = first + Math.ceilDiv(signals.count(), batchSize);
        return inWorkspace(signals, input -> {
            Fit fit = open(input, signals.shape(), from, first);
            for (int round = first; round < end; round++) {
                fit.advance(round, Integer.MAX_VALUE, random(round));
            }
            return new Checkpoint(name, end, fit.state());
        });
    }

    /** Settings for online learning. */
    public static final class Builder extends DictionaryLearner.Builder<Builder> {
        private SparseCoder coder = Coding.DEFAULT;
        private OptionalInt batchSize = OptionalInt.empty();

        private Builder() {}

        /** Codes by order-recursive pursuit with at most so many atoms. The default is 8. */
        public Builder sparsity(int count) {
            return coder(Omp.withSparsity(count).orderRecursive());
        }

        /** Codes by pursuit or by the lasso. */
        public Builder coder(SparseCoder sparseCoder) {
            coder = sparseCoder;
            return this;
        }

        /** The signals in one round. The default is four for each atom, and at least 512. */
        public Builder batchSize(int count) {
            require(count >= 1, "a batch needs at least one signal, not %s", count);
            batchSize = OptionalInt.of(count);
            return this;
        }

        @Override
        Builder self() {
            return this;
        }

        @Override
        public OnlineLearner build() {
            return new OnlineLearner(this);
        }
    }
}
