package dev.sarm.backend;

import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.spi.LambdaSearch;
import dev.sarm.tensor.StopReason;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * The elastic net on one unit signal x and unit atoms D, made of primitives. At the minimum the slopes
 * c = (x − z D) Dᵀ − ridge z equal λ sign(z) on the active atoms, and lie within ±λ elsewhere. The atom that most
 * exceeds its λ grows while the active slopes are held, and an active atom whose coefficient reaches zero leaves.
 */
final class ComposedLasso {
    /** Relative to the sizes of the signal and its code, a smaller excess or pivot is rounding. */
    private static final double ROUNDING = 1e-12;

    private final Workspace workspace;
    private final Matrix atoms;
    private final Matrix signal;
    private final Penalties penalties;
    private final double[] code;

    /** The sign of each active atom, and 0 for the others. */
    private final double[] signs;

    /** A λ and a ridge penalty for each atom. */
    @SuppressWarnings("ArrayRecordComponent")
    record Penalties(double[] lambdas, double[] ridges, boolean nonNegative) {}

    ComposedLasso(Workspace workspace, Matrix atoms, Matrix signal, Penalties penalties) {
        this.workspace = workspace;
        this.atoms = atoms;
        this.signal = signal;
        this.penalties = penalties;
        code = new double[atoms.rows()];
        signs = new double[atoms.rows()];
    }

    ComposedCoder.Code solve() {
        for (int step = 0; step < 100 + 50 * atoms.rows(); step++) {
            holdActiveSlopes();
            double[] slopes = slopes();
            IntToDoubleFunction excess = atom -> signs[atom] != 0
                    ? 0
                    : (penalties.nonNegative ? slopes[atom] : Math.abs(slopes[atom])) - penalties.lambdas[atom];
            int worst = IntStream.range(0, code.length)
                    .boxed()
                    .max(Comparator.comparingDouble(excess::applyAsDouble))
                    .orElseThrow();
            if (excess.applyAsDouble(worst)
                    <= ROUNDING * (1 + Arrays.stream(code).map(Math::abs).sum())) {
                return result(StopReason.CONVERGED);
            }
            if (!bringIn(worst, Math.signum(slopes[worst]), excess.applyAsDouble(worst))) {
                return result(StopReason.NO_GAIN);
            }
        }
        return result(StopReason.ITERATIONS);
    }

    /** Scales all λ by the factor that leaves a residual of this norm, and solves afresh for each that it tries. */
    ComposedCoder.Code solveWithin(double residual) {
        double norm = residualNorm();
        if (norm <= residual) {
            return result(StopReason.RESIDUAL);
        }
        double[] slopes = slopes();
        double largest = IntStream.range(0, code.length)
                .filter(atom -> penalties.lambdas[atom] > 0)
                .mapToDouble(atom ->
                        (penalties.nonNegative ? slopes[atom] : Math.abs(slopes[atom])) / penalties.lambdas[atom])
                .reduce(0, Math::max);
        LambdaSearch search = new LambdaSearch(largest, norm, residual, Math.ulp(1.0));
        ComposedLasso trial = this;
        for (int step = 0; step < LambdaSearch.MOST_STEPS; step++) {
            Optional<StopReason> stop =
                    search.advance(Math.pow(trial.residualNorm(), 2), trial.curvature(penalties.lambdas));
            if (stop.isPresent()) {
                return trial.result(stop.get());
            }
            double[] lambdas = Arrays.stream(penalties.lambdas)
                    .map(weight -> weight * search.lambda())
                    .toArray();
            trial = new ComposedLasso(
                    workspace, atoms, signal, new Penalties(lambdas, penalties.ridges, penalties.nonNegative));
            trial.solve();
        }
        return trial.result(StopReason.ITERATIONS);
    }

    /** The q of {@link LambdaSearch}. */
    private double curvature(double[] weights) {
        double[] weighted = new double[code.length];
        Arrays.setAll(weighted, atom -> signs[atom] * weights[atom]);
        double[] rates = solveOnActive(weighted);
        return active().mapToDouble(atom -> weighted[atom] * rates[atom]).sum();
    }

    private double residualNorm() {
        try (Workspace scope = workspace.scope()) {
            return scope.reduceRows(Reduction.NORM, residual(scope, signal, code))[0];
        }
    }

    /** row − coefficients D. */
    private Matrix residual(Workspace scope, Matrix row, double[] coefficients) {
        Matrix residual = scope.multiply(Product.A_B, scope.row(coefficients), atoms);
        scope.addScaled(1, row, -1, residual);
        return residual;
    }

    /** Returns false if the atom lies in the span of the active ones, and none of them can give way to it. */
    private boolean bringIn(int atom, double sign, double excess) {
        for (double left = excess; ; ) {
            double[] products = productsWith(atoms.row(atom), new double[code.length]);
            double[] shift = solveOnActive(products);
            double pivot = products[atom]
                    + penalties.ridges[atom]
                    - active().mapToDouble(other -> products[other] * shift[other])
                            .sum();
            boolean dependent = pivot
                    <= ROUNDING
                            * (1
                                    + Arrays.stream(shift)
                                            .map(value -> value * value)
                                            .sum());
            double full = dependent ? Double.POSITIVE_INFINITY : left / pivot;
            IntToDoubleFunction room = other -> Math.abs(code[other] / shift[other]);
            Optional<Integer> leaving = active().filter(
                            other -> sign * signs[other] * shift[other] > 0 && room.applyAsDouble(other) < full)
                    .boxed()
                    .min(Comparator.comparingDouble(room::applyAsDouble));
            if (dependent && leaving.isEmpty()) {
                return false;
            }
            double step = leaving.map(room::applyAsDouble).orElse(full);
            Arrays.setAll(code, other -> code[other] + sign * step * (other == atom ? 1 : -shift[other]));
            if (leaving.isEmpty()) {
                signs[atom] = sign;
                return true;
            }
            code[leaving.get()] = 0;
            signs[leaving.get()] = 0;
            left = Math.max(0, left - step * pivot);
        }
    }

    /** A Newton step, which undoes the rounding of earlier ones. */
    private void holdActiveSlopes() {
        double[] errors = slopes();
        Arrays.setAll(errors, atom -> errors[atom] - signs[atom] * penalties.lambdas[atom]);
        double[] correction = solveOnActive(errors);
        Arrays.setAll(code, atom -> code[atom] + correction[atom]);
    }

    private double[] slopes() {
        double[] slopes = productsWith(signal, code);
        Arrays.setAll(slopes, atom -> slopes[atom] - penalties.ridges[atom] * code[atom]);
        return slopes;
    }

    /** (row − coefficients D) Dᵀ. */
    private double[] productsWith(Matrix row, double[] coefficients) {
        try (Workspace scope = workspace.scope()) {
            return scope.download(scope.multiply(Product.A_BT, residual(scope, row, coefficients), atoms))
                    .toDoubleArray();
        }
    }

    /** (D Dᵀ + ridge)⁻¹ on the active atoms' entries, and 0 elsewhere. */
    private double[] solveOnActive(double[] right) {
        int[] active = active().toArray();
        double[] solution = new double[code.length];
        if (active.length > 0) {
            try (Workspace scope = workspace.scope()) {
                Matrix chosen = scope.select(atoms, active);
                Matrix gram = scope.upload(
                        Tensor.table(active.length, active.length, (i, j) -> i == j ? penalties.ridges[active[i]] : 0));
                Matrix column = scope.upload(Tensor.table(active.length, 1, (i, j) -> right[active[i]]));
                scope.gemm(Product.A_BT, 1, chosen, chosen, 1, gram);
                scope.cholesky(gram);
                scope.choleskySolve(gram, column);
                double[] found = scope.download(column).toDoubleArray();
                IntStream.range(0, active.length).forEach(i -> solution[active[i]] = found[i]);
            }
        }
        return solution;
    }

    private IntStream active() {
        return IntStream.range(0, signs.length).filter(atom -> signs[atom] != 0);
    }

    private ComposedCoder.Code result(StopReason reason) {
        SortedMap<Integer, Double> coefficients = new TreeMap<>();
        active().filter(atom -> signs[atom] * code[atom] > 0).forEach(atom -> coefficients.put(atom, code[atom]));
        return new ComposedCoder.Code(coefficients, reason);
    }
}
