package dev.sarm.backend;

import dev.sarm.ops.AtomWeights;
import dev.sarm.ops.Binary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.Reduction;
import dev.sarm.spi.Coded;
import dev.sarm.spi.CodingLimits;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Lazy;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.StopReason;
import dev.sarm.tensor.Tensor;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Codes again in float64 the signals that a float32 coder cannot resolve. Coders work on products of atoms, whose
 * rounding is relative to the whole signal, so a large offset drowns detail that the signal itself still holds.
 */
final class Float64Retry {
    private static final double EPSILON = DType.FLOAT32.epsilon();

    /** Up to this ratio of a correlation to λ, float32 meets the lasso's conditions to a few thousandths of λ. */
    private static final double LASSO_RANGE = 1024;

    /** Up to this ratio of a signal's norm to the target, float32 knows the residual's norm to 0.03%. */
    private static final double TARGET_RANGE = 32;

    /** As {@link #LASSO_RANGE}, for ADMM and a tolerance of 1. */
    private static final double ADMM_RANGE = 1 / (64 * EPSILON);

    private static final int BATCH_VALUES = 1 << 20;

    private final Workspace workspace;
    private final CodingProblem problem;
    private final Matrix dictionary;
    private final double largestNorm;
    private final Lazy<Precise> precise;

    private record Precise(Workspace workspace, PreparedCoder coder) {}

    Float64Retry(Workspace workspace, CodingProblem problem, Matrix dictionary, long expectedSignals) {
        this.workspace = workspace;
        this.problem = problem;
        this.dictionary = dictionary;
        largestNorm = largestResolvedNorm();
        precise = new Lazy<>(() -> {
            Workspace wide = workspace.inFloat64();
            // Each signal is divided by a target of its own.
            CodingProblem scaled = problem instanceof CodingProblem.Pursuit pursuit
                    ? new CodingProblem.Pursuit(pursuit.orderRecursive(), pursuit.sparsity(), 1)
                    : problem;
            Matrix atoms = wide.upload(workspace.download(dictionary));
            return new Precise(wide, wide.sparse().prepare(scaled, atoms, expectedSignals));
        });
    }

    private double largestResolvedNorm() {
        if (problem.bounding() instanceof CodingProblem.Pursuit pursuit) {
            return pursuit.residual() > 0 ? TARGET_RANGE * pursuit.residual() : Double.POSITIVE_INFINITY;
        }
        if (problem instanceof CodingProblem.WeightedLasso lasso && lasso.residual() > 0) {
            return TARGET_RANGE * lasso.residual();
        }
        double range = problem instanceof CodingProblem.GroupLasso lasso ? lasso.tolerance() * ADMM_RANGE : LASSO_RANGE;
        AtomWeights weights = problem instanceof CodingProblem.GroupLasso lasso
                ? lasso.weights()
                : CodingProblem.WeightedLasso.of(problem).weights();
        double[] factors = weights.forAtoms(dictionary.rows());
        double[] lengths = norms(dictionary);
        double lambda = ((CodingProblem.ElasticNet) problem.bounding()).lambda();
        return IntStream.range(0, lengths.length)
                .filter(atom -> lengths[atom] > 0 && factors[atom] > 0)
                .mapToDouble(atom -> range * lambda * factors[atom] / lengths[atom])
                .min()
                .orElse(Double.POSITIVE_INFINITY);
    }

    /** Adds the other signals of each marked one's group. */
    private void markWholeGroups(BitSet rows, int count) {
        int size = problem.together();
        for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row - row % size + size)) {
            rows.set(row - row % size, Math.min(count, row - row % size + size));
        }
    }

    /** The float32 coder, with the codes replaced that it cannot resolve. */
    BiFunction<Matrix, Optional<Matrix>, Coded> around(BiFunction<Matrix, Optional<Matrix>, Coded> coder) {
        return (signals, observed) -> encode(signals, observed, () -> coder.apply(signals, observed));
    }

    private Coded encode(Matrix signals, Optional<Matrix> observed, Supplier<Coded> ownCoder) {
        BitSet tooLarge = new BitSet();
        if (largestNorm < Double.POSITIVE_INFINITY) {
            double[] norms = norms(signals);
            IntStream.range(0, norms.length)
                    .filter(row -> norms[row] > largestNorm)
                    .forEach(tooLarge::set);
            markWholeGroups(tooLarge, norms.length);
        }
        if (tooLarge.cardinality() == signals.rows()) {
            return resolved(
                    List.of(inFloat64(signals, observed, tooLarge.stream().toArray())));
        }
        Coded first = ownCoder.get();
        BitSet unresolved = first.unresolved();
        if (tooLarge.isEmpty() && unresolved.isEmpty()) {
            return first;
        }
        try (first) {
            SparseCodes[] batches = first.batches().toArray(SparseCodes[]::new);
            int[] starts = new int[batches.length + 1];
            for (int batch = 0; batch < batches.length; batch++) {
                starts[batch + 1] =
                        starts[batch] + batches[batch].coefficients().rows();
            }
            workspace.parallel(batches.length, batch -> {
                int from = starts[batch];
                int to = starts[batch + 1];
                UnaryOperator<Matrix> part = matrix -> matrix.rows(from, to - from);
                BitSet retried = tooLarge.get(from, to);
                inexact(
                                part.apply(signals),
                                observed.map(part),
                                batches[batch],
                                unresolved.get(from, to).stream().toArray())
                        .forEach(retried::set);
                markWholeGroups(retried, to - from);
                if (!retried.isEmpty()) {
                    batches[batch] = replace(
                            batches[batch],
                            retried,
                            inFloat64(
                                    part.apply(signals),
                                    observed.map(part),
                                    retried.stream().toArray()));
                }
            });
            return resolved(List.of(batches));
        }
    }

    private Coded resolved(List<SparseCodes> batches) {
        return new Coded.InBatches(dictionary.device, batches, new BitSet());
    }

    /** Of some unresolved signals, all but those that are fitted to their own rounding already. */
    private IntStream inexact(Matrix signals, Optional<Matrix> observed, SparseCodes codes, int[] rows) {
        if (rows.length == 0) {
            return IntStream.empty();
        }
        try (Workspace scope = workspace.scope()) {
            Matrix residuals = scope.select(signals, rows);
            double[] before = norms(residuals);
            scope.sparse().addProduct(-1, pick(List.of(codes), rows).coefficients(), dictionary, residuals);
            observed.ifPresent(mask -> scope.zip(Binary.MULTIPLY, residuals, scope.select(mask, rows), residuals));
            double[] after = norms(residuals);
            return IntStream.range(0, rows.length)
                    .filter(i -> after[i] > 2 * EPSILON * before[i])
                    .map(i -> rows[i]);
        }
    }

    private SparseCodes inFloat64(Matrix signals, Optional<Matrix> observed, int[] rows) {
        List<SparseCodes> batches = new ArrayList<>();
        int size = Counts.roundUp(Counts.evenSize(rows.length, BATCH_VALUES / signals.columns()), problem.together());
        for (int first = 0; first < rows.length; first += size) {
            int[] batch = Arrays.copyOfRange(rows, first, Math.min(rows.length, first + size));
            try (Workspace scope = workspace.scope();
                    Workspace wide = precise.get().workspace().scope()) {
                UnaryOperator<Matrix> widened = source -> wide.upload(scope.download(scope.select(source, batch)));
                batches.add(solve(wide, widened.apply(signals), observed.map(widened)));
            }
        }
        return SparseCodes.concat(batches);
    }

    /** Pursuit stops at its target, or where only the rounding of the float32 signal is left to fit. */
    private SparseCodes solve(Workspace wide, Matrix signals, Optional<Matrix> observed) {
        double[] units = new double[signals.rows()];
        Arrays.fill(units, 1);
        if (problem instanceof CodingProblem.Pursuit pursuit) {
            double[] norms = wide.reduceRows(Reduction.NORM, signals);
            CodingLimits.requireFiniteNorms(
                    Arrays.stream(norms).allMatch(norm -> norm <= Float.MAX_VALUE), "a signal", DType.FLOAT32);
            Arrays.setAll(units, row -> Math.max(pursuit.residual(), EPSILON / 2 * norms[row]));
            wide.zip(Binary.DIVIDE, signals, wide.upload(Tensor.of(units, units.length, 1)), signals);
        }
        SparseCodes codes = precise.get().coder().encode(signals, observed);
        SparseMatrix found = codes.coefficients();
        double[] values = found.values().toDoubleArray();
        List<StopReason> reasons = new ArrayList<>(codes.stopReasons());
        for (int row = 0; row < found.rows(); row++) {
            for (int at = found.start(row); at < found.start(row + 1); at++) {
                values[at] *= units[row];
            }
            if (problem instanceof CodingProblem.Pursuit pursuit
                    && reasons.get(row) == StopReason.RESIDUAL
                    && units[row] > pursuit.residual()) {
                boolean full = found.start(row + 1) - found.start(row) == pursuit.sparsity();
                reasons.set(row, full ? StopReason.SPARSITY : StopReason.NO_GAIN);
            }
        }
        return new SparseCodes(
                SparseMatrix.of(
                        found.columns(),
                        toArray(found.starts()),
                        toArray(found.indices()),
                        Tensor.of(DType.FLOAT32, values, values.length)),
                reasons);
    }

    private static SparseCodes replace(SparseCodes codes, BitSet rows, SparseCodes replacements) {
        int[] sources = new int[codes.coefficients().rows()];
        for (int row = 0, next = sources.length; row < sources.length; row++) {
            sources[row] = rows.get(row) ? next++ : row;
        }
        return pick(List.of(codes, replacements), sources);
    }

    /** Some codes of several batches, which are counted on from one batch to the next. */
    private static SparseCodes pick(List<SparseCodes> batches, int[] rows) {
        SparseCodes all = SparseCodes.concat(batches);
        SparseMatrix source = all.coefficients();
        int[] starts = new int[rows.length + 1];
        for (int i = 0; i < rows.length; i++) {
            starts[i + 1] = starts[i] + source.start(rows[i] + 1) - source.start(rows[i]);
        }
        int[] indices = new int[starts[rows.length]];
        float[] values = new float[indices.length];
        IntBuffer sourceIndices = source.indices();
        FloatBuffer sourceValues = (FloatBuffer) source.values().values();
        for (int i = 0; i < rows.length; i++) {
            sourceIndices.get(source.start(rows[i]), indices, starts[i], starts[i + 1] - starts[i]);
            sourceValues.get(source.start(rows[i]), values, starts[i], starts[i + 1] - starts[i]);
        }
        return new SparseCodes(
                SparseMatrix.of(source.columns(), starts, indices, Tensor.of(values, values.length)),
                Arrays.stream(rows).mapToObj(all.stopReasons()::get).toList());
    }

    private static int[] toArray(IntBuffer buffer) {
        int[] array = new int[buffer.limit()];
        buffer.get(0, array);
        return array;
    }

    private double[] norms(Matrix rows) {
        return workspace.reduceRows(Reduction.NORM, rows);
    }
}
