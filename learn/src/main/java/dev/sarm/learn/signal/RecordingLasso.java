package dev.sarm.learn.signal;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Recording;
import dev.sarm.tensor.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/**
 * The minimum of ½ ‖x − F Z‖² + λ ‖Z‖₁ along one axis. The recording is cut into {@link Piece}s that are solved at the same
 * time. It is then cut half a piece further on, and the pieces around the former cuts are solved again, and so on until
 * no code near a cut has changed. The conditions of optimality then hold across every cut. Only the codes stay in memory.
 */
public final class RecordingLasso {
    /** A piece is at least so many filters long. */
    private static final int PIECE_FILTERS = 32;

    private static final int LEAST_PIECE = 4096;

    /** Two or three are usual. */
    private static final int MOST_SWEEPS = 64;

    private final Workspace workspace;
    final Waveforms filters;
    final Responses responses;
    final Setting setting;

    /**
     * The problem, and when to stop.
     *
     * @param tolerance the share of λ by which a code may miss the conditions of optimality
     * @param mostRounds for one piece in one sweep
     */
    public record Setting(double lambda, boolean signed, double tolerance, int mostRounds) {
        public Setting {
            require(lambda > 0, "along one axis, lambda must be above 0");
        }
    }

    /** The codes, and the most rounds that a piece took. */
    public record Result(Activations codes, int rounds, boolean converged) {}

    /** It lives as long as the workspace, and many threads may use it. */
    public RecordingLasso(Workspace workspace, Waveforms filters, Setting setting) {
        this.workspace = workspace;
        this.filters = filters;
        this.setting = setting;
        responses = new Responses(workspace.inFloat64(), filters);
    }

    private int pieces(int steps) {
        return Math.max(1, steps / Math.max(LEAST_PIECE, PIECE_FILTERS * filters.length));
    }

    /** Tells the listener the steps of each piece in the first sweep, which is most of the work. */
    public Result solve(Recording recording, LongConsumer done) {
        filters.requireFits(Shape.of(recording.length(), recording.channels()));
        Sweeps sweeps = new Sweeps(recording);
        sweeps.make(false, done);
        for (int sweep = 1; sweep < MOST_SWEEPS && !sweeps.disturbed.isEmpty(); sweep++) {
            sweeps.make(sweep % 2 == 1, _ -> {});
        }
        return new Result(sweeps.codes, sweeps.rounds, sweeps.converged && sweeps.disturbed.isEmpty());
    }

    /** The cuts are numbered in half pieces, and the piece around cut c runs from cut c − 1 to cut c + 1. */
    private final class Sweeps {
        private final Recording recording;
        private final int steps;
        private final int halves;
        private final BitSet disturbed = new BitSet();
        private Activations codes = Activations.NONE;
        private int rounds;
        private boolean converged = true;

        Sweeps(Recording recording) {
            this.recording = recording;
            steps = recording.length();
            halves = 2 * pieces(steps);
            IntStream.range(0, halves / 2).forEach(piece -> disturbed.set(2 * piece + 1));
        }

        private int cut(int number) {
            long step = Math.floorDiv((long) number * steps, halves);
            return filters.circular ? (int) step : Math.clamp(step, 0, steps);
        }

        void make(boolean even, LongConsumer done) {
            int first = even ? 0 : 1;
            Activations[] parts = new Activations[halves / 2 + (even && !filters.circular ? 1 : 0)];
            BitSet due = (BitSet) disturbed.clone();
            disturbed.clear();
            workspace.parallel(parts.length, index -> {
                int middle = first + 2 * index;
                if (due.get(middle)) {
                    Piece piece = new Piece(RecordingLasso.this, recording, codes, cut(middle - 1), cut(middle + 1));
                    note(middle, piece, piece.solve());
                    parts[index] = piece.codes();
                    done.accept(cut(middle + 1) - cut(middle - 1));
                } else {
                    parts[index] = filters.between(codes, steps, cut(middle - 1), cut(middle + 1));
                }
            });
            List<Activations> ordered = new ArrayList<>(List.of(parts));
            ordered.set(0, parts[0].between(0, steps));
            ordered.add(parts[0].between(-steps, 0).delayed(steps));
            codes = Activations.concat(ordered);
        }

        private synchronized void note(int middle, Piece piece, boolean optimal) {
            rounds = Math.max(rounds, piece.rounds());
            converged &= optimal;
            if (piece.disturbedStart()) {
                disturb(middle - 1);
            }
            if (piece.disturbedEnd()) {
                disturb(middle + 1);
            }
        }

        private void disturb(int cut) {
            if (filters.circular ? halves > 2 : cut > 0 && cut < halves) {
                disturbed.set(Math.floorMod(cut, halves));
            }
        }
    }

    /** ½ ‖x − F Z‖² + λ ‖Z‖₁. With padded borders, what the filters spill past the ends counts as error. */
    public double objective(Recording recording, Activations codes) {
        int steps = recording.length() + (filters.circular ? 0 : filters.length - 1);
        int size = Math.ceilDiv(steps, pieces(steps));
        double[] errors = new double[Math.ceilDiv(steps, size)];
        workspace.parallel(
                errors.length,
                piece -> errors[piece] = Waveforms.squaredNorm(filters.residual(
                        recording, codes, piece * size - filters.margin, Math.min(size, steps - piece * size))));
        return Arrays.stream(errors).sum() / 2
                + setting.lambda() * Arrays.stream(codes.values).map(Math::abs).sum();
    }
}
