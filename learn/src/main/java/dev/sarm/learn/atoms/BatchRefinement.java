package dev.sarm.learn.atoms;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.PreparedCoder;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Shards;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.AtomConstraint;
import dev.sarm.ops.CodingProblem;
import dev.sarm.spi.Counts;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/**
 * Improves a dictionary on signals that lie in parts. A round codes them all, adds up ZᵀZ and ZᵀX, and moves each atom to
 * its best place under those sums, as online learning does for one batch.
 */
public final class BatchRefinement {
    private static final int BATCH_VALUES = 1 << 22;
    private static final int SWEEPS = 4;
    private static final String ATOMS = "atoms";

    private enum Job implements Shards.Job {
        STATISTICS
    }

    private BatchRefinement() {}

    /** The worker for one part of the signals. */
    public static Shards.Worker open(Features signals, CodingProblem problem) {
        return Shards.Worker.of(Job.class, (job, arguments) -> {
            int size = signals.shape().size();
            int count = arguments.rows(ATOMS);
            double unit = arguments.number("unit");
            try (Workspace scope = signals.workspace().scope()) {
                Matrix atoms = scope.upload(arguments.get(ATOMS, count, size));
                PreparedCoder coder = scope.sparse().prepare(problem, atoms, signals.count());
                CodeSums sums = CodeSums.zeros(scope, count, size);
                Matrix buffer = scope.zeros(Counts.evenSize(signals.count(), BATCH_VALUES / size), size);
                for (int first = 0, rows; first < signals.count(); first += rows) {
                    rows = Math.min(buffer.rows(), signals.count() - first);
                    Matrix batch = buffer.rows(0, rows);
                    signals.compute(IntStream.range(first, first + rows).toArray(), batch);
                    try (Workspace brief = scope.scope()) {
                        sums.add(Coding.of(brief, coder, atoms, batch), unit);
                    }
                }
                return sums.arrays();
            }
        });
    }

    /**
     * The dictionary after so many rounds.
     *
     * @param typical some of the signals, which give the unit that keeps the sums in range
     */
    public static Dictionary refine(Dictionary start, Tensor typical, Shards shards, int rounds, Options options) {
        try (Workspace workspace = options.backend().open()) {
            Matrix atoms = start.upload(workspace);
            Tensor unit =
                    Weights.of(Math.max(Float.MIN_NORMAL, Rows.largestNorm(workspace, workspace.upload(typical))));
            LongConsumer done = options.progress().begin("dictionary", rounds);
            for (int round = 0; round < rounds; round++) {
                Weights totals = shards.sum(Job.STATISTICS, Map.of(ATOMS, workspace.download(atoms), "unit", unit));
                try (Workspace scope = workspace.scope()) {
                    CodeSums sums = CodeSums.zeros(scope, start.size(), start.dimension());
                    sums.restore(totals);
                    IntStream.range(0, SWEEPS).forEach(sweep -> sums.descend(atoms, AtomConstraint.UNIT));
                }
                done.accept(1);
            }
            return Dictionary.of(
                    workspace.download(atoms).reshape(start.atoms().shape().extents()));
        }
    }
}
