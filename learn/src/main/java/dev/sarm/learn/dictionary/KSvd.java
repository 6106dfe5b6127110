package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.support.Budget;
import dev.sarm.ops.CodingProblem;
import dev.sarm.spi.Counts;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * K-SVD. A round codes every signal by pursuit, then refits each atom and its coefficients on the signals that use it,
 * by one step of the power method. Unused and duplicate atoms are reseeded. The default is 20 rounds, rising to 80
 * for few signals.
 */
public final class KSvd extends DictionaryLearner {
    private static final int LEAST_ROUNDS = 20;
    private static final int MOST_ROUNDS = 80;

    /** Few signals need more rounds to escape a poor start, and can afford them. */
    private static final int SIGNALS_CODED = 400_000;

    /** More signals than this many values, or than the memory budget holds, go through in parts, each with a sweep over the atoms. */
    private static final int PART_VALUES = 1 << 25;

    private final CodingProblem problem;

    private KSvd(Builder builder) {
        super(builder);
        problem = builder.coder.problem();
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
    Fit open(Features signals, Optional<Checkpoint> from) {
        return new Sweeps(signals, from);
    }

    private final class Sweeps implements Fit {
        private final Features source;
        private final Workspace workspace;
        private final Matrix dictionary;
        private final Matrix signals;
        private final Matrix residuals;
        private final int parts;

        Sweeps(Features source, Optional<Checkpoint> from) {
            this.source = source;
            workspace = source.workspace();
            int size = source.shape().size();
            dictionary = from.map(checkpoint -> workspace.upload(checkpoint
                            .weights()
                            .get(Checkpoint.ATOMS, source.shape().times(atoms).extents())))
                    .orElseGet(() -> start.atoms(source, atoms, random(-1)));
            long room = Budget.reserve(
                    workspace, (long) atoms * size, "K-SVD with " + atoms + " atoms of " + size + " values");
            long values =
                    Math.min(PART_VALUES, room / (2L * workspace.dtype().bytes())); // The signals and their residuals.
            parts = Counts.pieces(source.count(), (int) Math.max(1, values / size));
            signals = workspace.zeros(Counts.pieces(source.count(), parts), size);
            residuals = workspace.zeros(signals.rows(), size);
            if (parts == 1) {
                load(0);
            }
        }

        /** The parts take the signals in turn, so that they are alike even if the data are sorted. */
        private Matrix load(int part) {
            int[] positions = IntStream.range(0, Counts.pieces(source.count() - part, parts))
                    .map(i -> i * parts + part)
                    .toArray();
            source.compute(positions, signals.rows(0, positions.length));
            return signals.rows(0, positions.length);
        }

        @Override
        public void advance(int round, boolean last, Random random) {
            BitSet wasted = new BitSet();
            wasted.set(0, atoms);
            Matrix errors = residuals;
            for (int part = 0; part < parts; part++) {
                Matrix batch = parts == 1 ? signals : load(part);
                errors = residuals.rows(0, batch.rows());
                SparseMatrix codes = Coding.encode(workspace, problem, dictionary, batch);
                Coding.residuals(workspace, batch, codes, dictionary, errors);
                SparseMatrix users = codes.transposed();
                workspace.sparse().refitAtoms(users, errors, dictionary);
                IntStream.range(0, atoms)
                        .filter(atom -> users.start(atom + 1) > users.start(atom))
                        .forEach(wasted::clear);
            }
            if (!last) { // A near duplicate does some work, and its successor would get no round to learn in.
                wasted.or(Renewal.duplicates(workspace, dictionary, true));
            }
            Renewal.reseed(workspace, wasted, errors, dictionary, random);
        }

        @Override
        public Map<String, Tensor> state() {
            return Map.of(
                    Checkpoint.ATOMS,
                    workspace
                            .download(dictionary)
                            .reshape(source.shape().times(atoms).extents()));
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
