package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.atoms.Coding;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.AtomConstraint;
import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.SparseMatrix;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Moves atoms from where they are spare to where the error is. Refitting cannot: an atom only ever meets the signals
 * that use it, so one subspace keeps an atom too many while another lacks one. Moves are proposed from how a sample of
 * signals uses the atoms, and then tried on it.
 */
final class Rebalancing {
    /** A removal costs less than is estimated, since several atoms share the work that is left. */
    private static final double PROPOSAL_MARGIN = 16;

    /** A trial gains less than the move will, since the other atoms have not yet adapted to it. */
    private static final double TRIAL_MARGIN = 3;

    /** At most one in so many atoms moves at once. */
    private static final int MOVED_SHARE = 16;

    private final Matrix signals;
    private final SparseMatrix codes;
    private final SparseMatrix users;
    private final double[] errors;

    /** Gives an atom the direction of a signal of the sample. */
    private record Move(int atom, int signal) {}

    /** For a sample with these codes, and these norms of its residuals. */
    Rebalancing(Matrix signals, SparseMatrix codes, double[] residualNorms) {
        this.signals = signals;
        this.codes = codes;
        users = codes.transposed();
        errors = squares(residualNorms);
    }

    private static double[] squares(double[] values) {
        return Arrays.stream(values).map(value -> value * value).toArray();
    }

    /** Makes the moves that pass their trial, and returns the atoms that moved. */
    BitSet apply(
            Workspace workspace,
            CodingProblem problem,
            AtomConstraint constraint,
            Matrix atoms,
            Likeness likeness,
            BitSet exempt,
            Random random) {
        BitSet moved = new BitSet();
        List<Move> moves = propose(likeness, exempt, random);
        if (moves.isEmpty()) {
            return moved;
        }
        try (Workspace scope = workspace.scope()) {
            Matrix trial = scope.zeros(atoms.rows(), atoms.columns());
            scope.copy(atoms, trial);
            for (Move move : moves) {
                scope.copy(signals.row(move.signal).columns(0, atoms.columns()), trial.row(move.atom));
                Projection.apply(scope, constraint, trial.row(move.atom));
            }
            // A signal that gave a direction would gain even from a useless one, so it takes no part.
            int[] judges = IntStream.range(0, signals.rows()).toArray();
            moves.forEach(move -> judges[move.signal] = -1);
            Coding tried = Coding.of(scope, problem, trial, scope.select(signals, judges));
            double[] after = squares(Rows.norms(scope, tried.residuals()));
            moves.forEach(move -> after[move.signal] = errors[move.signal]);
            SparseMatrix newUsers = scope.sparse().download(tried.users(), atoms.rows());
            for (Move move : moves) {
                double loss = Arrays.stream(users.indices(move.atom))
                        .mapToDouble(signal -> after[signal] - errors[signal])
                        .sum();

                double gain = Arrays.stream(newUsers.indices(move.atom))
                        .mapToDouble(signal -> errors[signal] - after[signal])
                        .sum();
                if (TRIAL_MARGIN * gain > Math.max(0, loss)) {
                    scope.copy(trial.row(move.atom), atoms.row(move.atom));
                    moved.set(move.atom);
                }
            }
        }
        return moved;
    }

    /** Pairs the atoms that would be missed least with those whose users have the largest errors. */
    private List<Move> propose(Likeness likeness, BitSet exempt, Random random) {
        double[] shares = IntStream.range(0, errors.length)
                .mapToDouble(signal -> errors[signal] / Math.max(1, codes.start(signal + 1) - codes.start(signal)))
                .toArray();
        double[] losses = new double[users.rows()];
        double[] burdens = new double[users.rows()];
        double[] coefficients = codes.values().toDoubleArray();
        int[] used = new int[coefficients.length];
        codes.indices().get(used);
        for (int signal = 0, at = 0; signal < shares.length; signal++) {
            for (; at < codes.start(signal + 1); at++) {
                losses[used[at]] += coefficients[at] * coefficients[at];
                burdens[used[at]] += shares[signal];
            }
        }
        Arrays.setAll(
                losses, atom -> exempt.get(atom) ? Double.POSITIVE_INFINITY : losses[atom] * likeness.uniqueness(atom));
        List<Move> moves = new ArrayList<>();
        while (moves.size() < Math.ceilDiv(losses.length, MOVED_SHARE)) {
            int spare = extreme(losses, -1);
            int burdened = extreme(burdens, 1);
            if (PROPOSAL_MARGIN * burdens[burdened] <= Math.max(0, losses[spare])) {
                break;
            }
            int[] served = users.indices(burdened);
            // Without chance, a move that failed would be proposed for ever.
            double[] merits = Arrays.stream(served)
                    .mapToDouble(signal -> shares[signal] * random.nextDouble())
                    .toArray();
            moves.add(new Move(spare, served[extreme(merits, 1)]));
            losses[spare] = Double.POSITIVE_INFINITY;
            losses[likeness.nearest(spare)] = Double.POSITIVE_INFINITY;
            for (int signal : served) { // Their errors count as dealt with.
                for (int at = codes.start(signal); at < codes.start(signal + 1); at++) {
                    burdens[used[at]] -= shares[signal];
                }
                shares[signal] = 0;
            }
            burdens[burdened] = 0;
        }
        return moves;
    }

    /** The position of the first largest value, or with a sign of −1 the first smallest. */
    private static int extreme(double[] values, int sign) {
        int best = 0;
        for (int i = 1; i < values.length; i++) {
            best = sign * values[i] > sign * values[best] ? i : best;
        }
        return best;
    }
}
