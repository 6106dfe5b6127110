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
import java.util.stream.IntStream;

/**
 * The reference of the coders. It hands each signal, or group of signals, to {@link ComposedPursuit}, {@link ComposedShortlist} or {@link ComposedLasso}, at unit norm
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
        limits = CodingLimits.of(problem, dictionary.view);
        wide = workspace.inFloat64();
        inverseNorms = Arrays.stream(finiteNorms(workspace, dictionary, "an atom"))
                .map(norm -> norm < Double.MIN_NORMAL ? 0 : 1 / norm)
                .toArray();
        units = wide.upload(workspace.download(dictionary));
        wide.zip(Binary.MULTIPLY, units, wide.upload(Tensor.of(inverseNorms, units.rows(), 1)), units);
    }

    static double[] finiteNorms(Workspace workspace, Matrix rows, String owner) {
        double[] norms = workspace.reduceRows(Reduction.NORM, rows);
        CodingLimits.requireFiniteNorms(Arrays.stream(norms).allMatch(Double::isFinite), owner, workspace.dtype());
        return norms;
    }

    Coded encode(Matrix signals, Optional<Matrix> observed) {
        double[] norms = finiteNorms(workspace, signals, "a signal");
        SparseCodes[] codes = new SparseCodes[signals.rows()];
        workspace.parallel(Math.ceilDiv(codes.length, problem.together()), group -> {
            int first = group * problem.together();
            int count = Math.min(problem.together(), codes.length - first);
            double whole = Arrays.stream(norms, first, first + count).reduce(0, Math::hypot);
            double norm = whole < Double.MIN_NORMAL ? 1 : whole;
            try (Workspace scope = wide.scope()) {
                Matrix rows = scope.upload(workspace.download(signals.rows(first, count)));
                scope.addScaled(1 / norm, rows, 0, rows);
                Matrix atoms = observed.isEmpty() ? units : scope.zeros(units.rows(), units.columns());
                observed.ifPresent(mask ->
                        scope.zip(Binary.MULTIPLY, units, scope.upload(workspace.download(mask.row(first))), atoms));
                List<Code> found = solve(scope, atoms, rows, norm);
                IntStream.range(0, count).forEach(row -> codes[first + row] = restated(found.get(row), norm));
            }
        });
        return new Coded.InBatches(signals.device, List.of(codes), new BitSet());
    }

    private List<Code> solve(Workspace scope, Matrix atoms, Matrix signals, double norm) {
        if (!(problem.bounding() instanceof CodingProblem.Pursuit pursuit)) {
            return List.of(lasso(scope, atoms, signals, norm));
        }
        double epsilon = workspace.dtype().epsilon();
        double residual = Math.min(2, pursuit.residual() * Math.sqrt(signals.rows()) / norm);
        if (problem instanceof CodingProblem.Shortlist list) {
            CodingProblem.Shortlist scaled = new CodingProblem.Shortlist(
                    limits.capacity(), residual, list.length(), list.steps(), list.nonNegative());
            return List.of(new ComposedShortlist(scope, atoms, signals, scaled, epsilon).solve());
        }
        CodingProblem.Pursuit scaled = new CodingProblem.Pursuit(pursuit.orderRecursive(), limits.capacity(), residual);
        return new ComposedPursuit(scope, atoms, scaled, epsilon).solve(signals);
    }

    private Code lasso(Workspace scope, Matrix atoms, Matrix signal, double norm) {
        CodingProblem.WeightedLasso lasso = CodingProblem.WeightedLasso.of(problem);
        double[] lambdas = lasso.weights().forAtoms(atoms.rows());
        Arrays.setAll(lambdas, atom -> lasso.net().lambda() * lambdas[atom] * inverseNorms[atom] / norm);
        double[] ridges = Arrays.stream(inverseNorms)
                .map(scale -> lasso.net().ridge() * scale * scale)
                .toArray();
        ComposedLasso solver = new ComposedLasso(
                scope,
                atoms,
                signal,
                new ComposedLasso.Penalties(lambdas, ridges, lasso.net().nonNegative()));
        return lasso.residual() > 0 ? solver.solveWithin(lasso.residual() / norm) : solver.solve();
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
