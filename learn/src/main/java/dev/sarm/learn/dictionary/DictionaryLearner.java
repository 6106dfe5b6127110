package dev.sarm.learn.dictionary;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Backend;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Options;
import dev.sarm.learn.Progress;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.MaskedSamples;
import dev.sarm.learn.coding.SparseCoder;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.AtomConstraint;
import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/**
 * Learns unit atoms in rounds. Pass {@link MaskedSamples} to leave out missing values. A learner is immutable, and the same seed gives the same bits, whether or not the fit
 * was resumed, unless it has a time limit. A fit throws {@link CancellationException} when its thread is interrupted.
 */
public abstract class DictionaryLearner {
    private static final String STAGE = "dictionary";
    private static final int FINGERPRINT_SAMPLES = 32;

    /** All signals are read once, so many values at a time, to refuse NaN before any long work. */
    private static final int CHECKED_VALUES = 1 << 16;

    final int atoms;
    final long seed;
    final Start start;
    final AtomConstraint constraint;
    final OptionalInt rounds;
    final Optional<Duration> timeLimit;
    private final Optional<Backend> backend;
    private final Progress progress;
    private final Duration checkpointInterval;
    private final Optional<Consumer<Checkpoint>> checkpoints;

    DictionaryLearner(Builder<?> builder) {
        start = builder.start;
        OptionalInt given = start.size();
        require(
                builder.atoms.isPresent() || given.isPresent(),
                "give the number of atoms, or a dictionary to start from");
        atoms = builder.atoms.orElseGet(given::getAsInt);
        require(
                given.orElse(atoms) == atoms,
                "%s atoms were asked for, but the starting dictionary has %s",
                atoms,
                given.orElse(0));
        constraint = builder.constraint;
        seed = builder.seed;
        rounds = builder.rounds;
        timeLimit = builder.timeLimit;
        backend = builder.backend;
        progress = builder.progress;
        checkpointInterval = builder.checkpointInterval;
        checkpoints = builder.checkpoints;
    }

    /** A fit in progress, resident in a workspace. */
    interface Fit {
        /** Runs one round, counted from 0, with random choices of its own and so many rounds still to come. */
        void advance(int round, int remaining, Random random);

        /**
         * The rounds that its progress so far calls for, in place of the default. They never change a number that was
         * given.
         */
        default int roundsWanted(int byDefault) {
            return byDefault;
        }

        /** The arrays of a {@link Checkpoint}. */
        Map<String, Tensor> state();
    }

    /**
     * Starts a fit, from its first atoms or from where an earlier one stopped.
     *
     * @param signals rows for {@link Coding}, in which a mask may follow each signal
     */
    abstract Fit open(Features signals, Shape signal, Optional<Checkpoint> from);

    /** The atoms of a checkpoint, or else those of the start, as a new matrix. */
    final Matrix firstAtoms(Features signals, Shape signal, Optional<Checkpoint> from) {
        return from.map(checkpoint -> signals.workspace()
                        .upload(checkpoint
                                .weights()
                                .get(Checkpoint.ATOMS, signal.times(atoms).extents())))
                .orElseGet(() -> start.atoms(signals, signal, atoms, constraint, random(-1)));
    }

    /** A coder's problem. Learners take signals in any order, which would tear groups apart. */
    static CodingProblem problemOf(SparseCoder coder) {
        require(coder.problem().together() == 1, "a learner cannot code signals jointly");
        return coder.problem();
    }

    abstract int defaultRounds(int signals, Shape signal);

    /** The method and its own settings. */
    abstract String describe();

    public final Dictionary fit(Tensor signals) {
        return fit(Samples.of(signals));
    }

    public final Dictionary fit(Samples signals) {
        return run(signals, Optional.empty());
    }

    /** Goes on from a checkpoint of this learner on the same signals. Only the number of rounds may have changed. */
    public final Dictionary resume(Checkpoint checkpoint, Samples signals) {
        return run(signals, Optional.of(checkpoint));
    }

    /**
     * Fits on the output of a pipeline, on that pipeline's backend.
     *
     * @hidden
     */
    public final Dictionary fit(Features signals) {
        return run(signals, signals.shape(), describe(), Optional.empty(), System.nanoTime());
    }

    /** The samples that its rounds draw from. */
    Samples cut(Samples signals) {
        return signals;
    }

    private Dictionary run(Samples given, Optional<Checkpoint> from) {
        long began = System.nanoTime();
        Samples signals = cut(given);
        return inWorkspace(signals, input -> {
            String fit = identity(signals.shape()) + Checkpoint.onSignals(signals.count()) + " with fingerprint "
                    + fingerprint(signals);
            from.ifPresent(checkpoint -> requireSameFit(checkpoint, fit));
            return run(input, signals.shape(), fit, from, began);
        });
    }

    final <T> T inWorkspace(Samples signals, Function<Features, T> work) {
        require(signals.count() > 0 && signals.shape().size() > 0, "there are no signals to learn from");
        try (Workspace workspace = backend.orElseGet(Backend::preferred).open()) {
            workspace.forEachBlock(
                    signals.count(),
                    CHECKED_VALUES / signals.shape().size(),
                    (first, count) -> signals.readFinite(
                            IntStream.range(first, first + count).toArray(), workspace.dtype()));
            Samples rows = MaskedSamples.withAnyMask(signals, workspace.dtype());
            return work.apply(new Pipeline(workspace, rows.shape(), List.of()).over(rows, progress));
        }
    }

    final String identity(Shape signal) {
        return describe() + ", " + atoms + (constraint == AtomConstraint.NON_NEGATIVE ? " non-negative" : "")
                + " atoms for signals of " + signal + ", seed " + seed;
    }

    static void requireSameFit(Checkpoint checkpoint, String fit) {
        require(
                checkpoint.fit().equals(fit),
                "the checkpoint is of another fit (%s), not of this one (%s)",
                checkpoint.fit(),
                fit);
    }

    private static String fingerprint(Samples signals) {
        int count = Math.min(FINGERPRINT_SAMPLES, signals.count());
        CRC32 checksum = new CRC32();
        ByteBuffer bytes = ByteBuffer.allocate(Float.BYTES * signals.shape().size());
        for (long i = 0; i < count; i++) {
            bytes.clear()
                    .asFloatBuffer()
                    .put(signals.read(new int[] {(int) (i * signals.count() / count)})
                            .toFloatArray());
            checksum.update(bytes);
        }
        return Long.toHexString(checksum.getValue());
    }

    private Dictionary run(Features signals, Shape signal, String name, Optional<Checkpoint> from, long began) {
        int first = from.map(Checkpoint::rounds).orElse(0);
        int planned = Math.max(first, rounds.orElseGet(() -> defaultRounds(signals.count(), signal)));
        Fit fit = open(signals, signal, from);
        Pace pace = new Pace(timeLimit, began);
        IntUnaryOperator totalAt = round -> (int) Math.max(
                round,
                Math.min(
                        rounds.isPresent() ? planned : fit.roundsWanted(planned),
                        round + pace.roundsLeft(round - first)));
        int total = totalAt.applyAsInt(first);
        signals.progress().update(STAGE, 0, total - first);
        long saved = System.nanoTime();
        int round = first;
        while (round < total) {
            fit.advance(round, total - 1 - round, random(round));
            round++;
            if (checkpoints.isPresent()
                    && Duration.ofNanos(System.nanoTime() - saved).compareTo(checkpointInterval) >= 0) {
                checkpoints.get().accept(new Checkpoint(name, round, fit.state()));
                saved = System.nanoTime();
            }
            total = totalAt.applyAsInt(round);
            signals.progress().update(STAGE, round - first, total - first);
        }
        return new Checkpoint(name, round, fit.state()).dictionary();
    }

    final Random random(long stream) {
        return Sampling.stream(seed, stream);
    }

    /** The settings that all learners share. */
    public abstract static class Builder<B extends Builder<B>> {
        private OptionalInt atoms = OptionalInt.empty();
        private OptionalInt rounds = OptionalInt.empty();
        private Optional<Duration> timeLimit = Optional.empty();
        private Start start = Start.fromData();
        private AtomConstraint constraint = AtomConstraint.UNIT;
        private long seed;
        private Optional<Backend> backend = Optional.empty();
        private Progress progress = Progress.NONE;
        private Duration checkpointInterval = Duration.ZERO;
        private Optional<Consumer<Checkpoint>> checkpoints = Optional.empty();

        Builder() {}

        abstract B self();

        public abstract DictionaryLearner build();

        public final B atoms(int count) {
            require(
                    count >= 1 && count <= Dictionary.MOST_ATOMS,
                    "the number of atoms must be from 1 to %s, not %s",
                    Dictionary.MOST_ATOMS,
                    count);
            atoms = OptionalInt.of(count);
            return self();
        }

        public final B rounds(int count) {
            require(count >= 0, "the number of rounds must not be negative, but is %s", count);
            rounds = OptionalInt.of(count);
            return self();
        }

        /** Plans the rounds so that the fit ends in about this time at the latest. It runs at least one. */
        public final B timeLimit(Duration limit) {
            require(!limit.isNegative() && !limit.isZero(), "the time limit must be above 0 seconds");
            timeLimit = Optional.of(limit);
            return self();
        }

        /** The first atoms. By default they are drawn from the data. */
        public final B start(Start first) {
            start = first;
            return self();
        }

        /** Keeps every value of every atom at 0 or above. Whether codes may be negative is up to the coder. */
        public final B nonNegativeAtoms() {
            constraint = AtomConstraint.NON_NEGATIVE;
            return self();
        }

        public final B seed(long value) {
            seed = value;
            return self();
        }

        /** Sets the backend, the seed and the listener for progress. */
        public final B options(Options options) {
            backend = Optional.of(options.backend());
            progress = options.progress();
            return seed(options.seed());
        }

        /** Hands out a checkpoint after each round that ends at least this long after the last one handed out. */
        public final B checkpoints(Duration interval, Consumer<Checkpoint> listener) {
            checkpointInterval = interval;
            checkpoints = Optional.of(listener);
            return self();
        }
    }
}
