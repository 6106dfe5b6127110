package dev.sarm.backend;

import dev.sarm.ops.Binary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.Reduction;
import dev.sarm.spi.Coded;
import dev.sarm.spi.CodingLimits;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.StopReason;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;

/**
 * The reference of the coders. It hands each signal to {@link ComposedPursuit}, {@link ComposedShortlist} or {@link ComposedLasso}, at unit norm
 * and in float64 whatever the workspace's precision, so that they need no care for overflow or offsets.
 */
final class ComposedCoder {
    private final Workspace workspace;
    private final Workspace wide;
    private final CodingProblem problem;
    private final CodingLimits limits;
    private final Matrix units;
    private final double[] inverseNorms;

    /** The coefficients of some unit atoms for a unit signal. */
    record Code(SortedMap<Integer, Double> coefficients, StopReason reason) {}

    ComposedCoder(Workspace workspace, CodingProblem problem, Matrix dictionary) {
        this.workspace = workspace;
        this.problem = problem;
        limits = CodingLimits.of(problem.bounding(), dictionary.view);
        wide = workspace.inFloat64();
        inverseNorms = Arrays.stream(finiteNorms(dictionary, "an atom"))
                .map(norm -> norm < Double.MIN_NORMAL ? 0 : 1 / norm)
                .toArray();
        units = wide.upload(workspace.download(dictionary));
        wide.zip(Binary.MULTIPLY, units, wide.upload(Tensor.of(inverseNorms, units.rows(), 1)), units);
    }

    private double[] finiteNorms(Matrix rows, String owner) {
        double[] norms = workspace.reduceRows(Reduction.NORM, rows);
        CodingLimits.requireFiniteNorms(Arrays.stream(norms).allMatch(Double::isFinite), owner, workspace.dtype());
        return norms;
    }

    Coded encode(Matrix signals, Optional<Matrix> observed) {
        double[] norms = finiteNorms(signals, "a signal");
        SparseCodes[] codes = new SparseCodes[signals.rows()];
        workspace.parallel(codes.length, row -> {
            double norm = norms[row] < Double.MIN_NORMAL ? 1 : norms[row];
            try (Workspace scope = wide.scope()) {
                Matrix signal = scope.upload(workspace.download(signals.row(row)));
                scope.addScaled(1 / norm, signal, 0, signal);
                codes[row] = restated(
                        solve(
                                scope,
                                signal,
                                norm,
                                observed.map(mask -> scope.upload(workspace.download(mask.row(row))))),
                        norm);
            }
        });
        return new Coded.InBatches(signals.device, List.of(codes), new BitSet());
    }

    private Code solve(Workspace scope, Matrix signal, double norm, Optional<Matrix> observed) {
        if (problem instanceof CodingProblem.ElasticNet net) {
            double[] lambdas = Arrays.stream(inverseNorms)
                    .map(scale -> net.lambda() * scale / norm)
                    .toArray();
            double[] ridges = Arrays.stream(inverseNorms)
                    .map(scale -> net.ridge() * scale * scale)
                    .toArray();
            return new ComposedLasso(
                            scope, units, signal, new ComposedLasso.Penalties(lambdas, ridges, net.nonNegative()))
                    .solve();
        }
        if (problem instanceof CodingProblem.Shortlist list) {
            CodingProblem.Shortlist scaled = new CodingProblem.Shortlist(
                    limits.capacity(),
                    Math.min(2, list.residual() / norm),
                    list.length(),
                    list.steps(),
                    list.nonNegative());
            return new ComposedShortlist(
                            scope, units, signal, scaled, workspace.dtype().epsilon())
                    .solve();
        }
        CodingProblem.Pursuit pursuit = (CodingProblem.Pursuit) problem;
        Matrix atoms = observed.isEmpty() ? units : scope.zeros(units.rows(), units.columns());
        observed.ifPresent(mask -> scope.zip(Binary.MULTIPLY, units, mask, atoms));
        CodingProblem.Pursuit scaled = new CodingProblem.Pursuit(
                pursuit.orderRecursive(), limits.capacity(), Math.min(2, pursuit.residual() / norm));
        return new ComposedPursuit(scope, atoms, scaled, workspace.dtype().epsilon()).solve(signal);
    }

    /** The code for the signal and the atoms as they were given. */
    private SparseCodes restated(Code code, double norm) {
        int[] used =
                code.coefficients.keySet().stream().mapToInt(Integer::intValue).toArray();
        double[] values = code.coefficients.entrySet().stream()
                .mapToDouble(entry -> entry.getValue() * norm * inverseNorms[entry.getKey()])
                .toArray();
        return new SparseCodes(
                SparseMatrix.of(
                        units.rows(),
                        new int[] {0, used.length},
                        used,
                        Tensor.of(workspace.dtype(), values, values.length)),
                List.of(limits.reported(code.reason)));
    }
}
