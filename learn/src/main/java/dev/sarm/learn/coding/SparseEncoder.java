package dev.sarm.learn.coding;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.PreparedCoder;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.ops.CodingProblem;
import dev.sarm.spi.Counts;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Feeds blocks of signals to a backend's fused coder. */
final class SparseEncoder extends Encoder {
    private static final int BATCH_ROWS = 1 << 17;

    /** With so many atoms the coder shares its products among signals, so it gets many at once and cuts them up itself. */
    private static final int MANY_ATOMS = 2048;

    private static final int LARGE_BLOCK_VALUES = 1 << 22;

    /** Groups take unequal numbers of steps, so a block holds many. */
    private static final int GROUPED_BLOCK_VALUES = 1 << 17;

    private final CodingProblem problem;
    private final PreparedCoder coder;
    private final Pipeline plain;
    private final Pipeline masked;

    SparseEncoder(
            Workspace workspace,
            Dictionary dictionary,
            CodingProblem problem,
            long expectedSignals,
            Progress progress) {
        super(workspace, dictionary, progress);
        this.problem = problem;
        coder = workspace.sparse().prepare(problem, dictionary.upload(workspace), expectedSignals);
        plain = new Pipeline(workspace, Shape.of(dictionary.dimension()), List.of());
        masked = new Pipeline(workspace, Shape.of(2, dictionary.dimension()), List.of());
    }

    @Override
    public void encodeDense(Samples signals, Consumer<Tensor> consumer) {
        encode(signals, codes -> codes.coefficients().forEachDenseBatch(consumer));
    }

    @Override
    public Tensor encodeDense(Samples signals) {
        Shape whole = codeShape(signals.shape()).times(signals.count()); // Refuses too many before any work.
        return encode(signals).toDense().reshape(whole.extents());
    }

    @Override
    public Shape codeShape(Shape signal) {
        dictionary.requireFits(signal);
        return Shape.of(dictionary.size());
    }

    @Override
    public void encode(Samples signals, Consumer<SparseCodes> consumer) {
        dictionary.requireFits(signals.shape());
        int size = dictionary.dimension();
        Features input = signals instanceof MaskedSamples gaps
                ? masked.over(gaps.withMaskAppended(workspace.dtype()), progress)
                : plain.over(signals, progress);
        LongConsumer done = progress.begin(STAGE, signals.count());
        for (int from = 0, rows; from < signals.count(); from += rows) {
            rows = Math.min(Counts.roundUp(BATCH_ROWS, problem.together()), signals.count() - from);
            Map<Integer, SparseCodes> blocks = Collections.synchronizedMap(new TreeMap<>());
            int offset = from;
            forEachBlock(input, IntStream.range(from, from + rows).toArray(), (first, block) -> {
                Optional<Matrix> observed =
                        block.columns() == size ? Optional.empty() : Optional.of(block.columns(size, size));
                blocks.put(first, finite(coder.encode(block.columns(0, size), observed), offset + first));
                done.accept(block.rows());
            });
            consumer.accept(SparseCodes.concat(List.copyOf(blocks.values())));
        }
    }

    private void forEachBlock(Features input, int[] positions, Features.BlockConsumer consumer) {
        int together = problem.together();
        if (together > 1 || problem instanceof CodingProblem.GroupLasso) {
            int size = input.shape().size();
            workspace.forEachBlock(
                    Math.ceilDiv(positions.length, together),
                    Math.max(workspace.blockRows(size), GROUPED_BLOCK_VALUES / size) / together,
                    (group, groups) -> select(input, positions, group * together, groups * together, consumer));
            return;
        }
        if (dictionary.size() < MANY_ATOMS) {
            input.forEachBlock(positions, consumer);
            return;
        }
        int size = Counts.evenSize(
                positions.length, LARGE_BLOCK_VALUES / input.shape().size());
        for (int first = 0; first < positions.length; first += size) {
            select(input, positions, first, size, consumer);
        }
    }

    /** Hands out a block of at most so many signals. */
    private void select(Features input, int[] positions, int first, int size, Features.BlockConsumer consumer) {
        try (Workspace scope = workspace.scope()) {
            consumer.accept(
                    first,
                    input.select(
                            scope, Arrays.copyOfRange(positions, first, Math.min(positions.length, first + size))));
        }
    }

    private static SparseCodes finite(SparseCodes codes, int firstSignal) {
        SparseMatrix matrix = codes.coefficients();
        int bad = matrix.values().firstNonFinite();
        if (bad >= 0) {
            long row = IntStream.range(0, matrix.rows())
                    .filter(i -> matrix.start(i + 1) <= bad)
                    .count();
            throw new InvalidInputException(
                    "the code of sample " + (firstSignal + row) + " overflows " + matrix.dtype());
        }
        return codes;
    }
}
