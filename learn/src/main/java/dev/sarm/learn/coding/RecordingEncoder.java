package dev.sarm.learn.coding;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.data.Recording;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.signal.RecordingLasso;
import dev.sarm.learn.signal.Waveforms;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Feeds recordings to a {@link ConvLasso} along one axis. */
final class RecordingEncoder extends Encoder {
    /** Short recordings go in batches of about so many codes, and a long one's codes are handed out so. */
    private static final int BATCH_VALUES = 1 << 22;

    private final Waveforms filters;
    private final RecordingLasso solver;

    RecordingEncoder(
            Workspace workspace,
            Dictionary dictionary,
            Waveforms filters,
            RecordingLasso.Setting setting,
            Progress progress) {
        super(workspace, dictionary, progress);
        this.filters = filters;
        solver = new RecordingLasso(workspace, filters, setting);
    }

    @Override
    public Shape codeShape(Shape signal) {
        filters.requireFits(signal);
        return Shape.of(signal.extent(0), dictionary.size());
    }

    @Override
    public void encode(Samples recordings, Consumer<SparseCodes> consumer) {
        solve(
                recordings,
                (codes, reports) -> consumer.accept(new SparseCodes(
                        codes, reports.stream().map(Convergence::stopReason).toList())));
    }

    @Override
    public void encodeDense(Samples recordings, Consumer<Tensor> consumer) {
        Shape code = codeShape(recordings.shape());
        solve(recordings, (codes, _) -> consumer.accept(dense(codes, code)));
    }

    @Override
    public Tensor encodeDense(Samples recordings) {
        Shape whole = codeShape(recordings.shape()).times(recordings.count()); // Refuses too many before any work.
        return dense(encode(recordings).coefficients(), whole.rowShape());
    }

    static Tensor dense(SparseMatrix codes, Shape code) {
        return codes.toDense().reshape(code.times(codes.rows()).extents());
    }

    /** Hands out a row of codes and a report for each recording, a batch at a time. */
    void solve(Samples recordings, BiConsumer<SparseMatrix, List<Convergence>> consumer) {
        MaskedSamples.requireNone(recordings);
        Shape code = codeShape(recordings.shape());
        LongConsumer done = progress.begin(STAGE, (long) recordings.count() * code.extent(0));
        int batch = Math.clamp(BATCH_VALUES / code.size(), 1, 64 * ThreadBudget.CORES);
        for (int first = 0, count; first < recordings.count(); first += count) {
            count = Math.min(batch, recordings.count() - first);
            SparseMatrix[] rows = new SparseMatrix[count];
            Convergence[] reports = new Convergence[count];
            int offset = first;
            workspace.parallel(count, index -> {
                try {
                    Recording recording = recordings.recording(offset + index);
                    RecordingLasso.Result result = solver.solve(recording, done);
                    rows[index] = result.codes().row(code, workspace.dtype());
                    reports[index] = report(recording, result);
                } catch (InvalidInputException invalid) {
                    throw new InvalidInputException(
                            "sample " + (offset + index) + ": " + invalid.getMessage(), invalid);
                }
            });
            consumer.accept(SparseMatrix.concat(List.of(rows)), List.of(reports));
        }
    }

    /** Hands out a row of codes for each step, a batch at a time. */
    Convergence solve(Recording recording, Consumer<SparseMatrix> consumer) {
        RecordingLasso.Result result = solver.solve(recording, progress.begin(STAGE, recording.length()));
        int batch = Math.ceilDiv(BATCH_VALUES, dictionary.size());
        for (int first = 0, count; first < recording.length(); first += count) {
            count = Math.min(batch, recording.length() - first);
            consumer.accept(result.codes().steps(first, count, dictionary.size(), workspace.dtype()));
        }
        return report(recording, result);
    }

    private Convergence report(Recording recording, RecordingLasso.Result result) {
        return new Convergence(result.rounds(), solver.objective(recording, result.codes()), result.converged());
    }
}
