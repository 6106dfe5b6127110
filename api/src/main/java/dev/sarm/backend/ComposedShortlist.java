package dev.sarm.backend;

import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.StopReason;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Pursuit by shortlists on one unit signal x and unit atoms, made of primitives. With r = x − z D, a list holds the atoms
 * of largest |d · r|. A step takes the listed atom of largest (d · r)² / ‖p‖², where p is its part outside the span of the
 * code's atoms, and fits z again by least squares.
 */
final class ComposedShortlist {
    /** An atom with less of its norm outside the span lies in it. */
    private static final double DEPENDENT = 1e-6;

    private final Workspace workspace;
    private final Matrix atoms;
    private final Matrix signal;
    private final CodingProblem.Shortlist problem;
    private final double epsilon;
    private final SortedMap<Integer, Double> code = new TreeMap<>();

    /** Nothing below {@code epsilon}, the rounding of the signal, is a gain. */
    ComposedShortlist(
            Workspace workspace, Matrix atoms, Matrix signal, CodingProblem.Shortlist problem, double epsilon) {
        this.workspace = workspace;
        this.atoms = atoms;
        this.signal = signal;
        this.problem = problem;
        this.epsilon = epsilon;
    }

    ComposedCoder.Code solve() {
        int[] list = new int[0];
        int allowed = 0;
        for (long step = 0; step < CodingProblem.Shortlist.mostSteps(problem.sparsity()); step++) {
            try (Workspace scope = workspace.scope()) {
                Matrix residual = outside(scope, signal);
                if (problem.residual() > 0 && scope.reduceRows(Reduction.NORM, residual)[0] <= problem.residual()) {
                    return new ComposedCoder.Code(code, StopReason.RESIDUAL);
                }
                if (code.size() == problem.sparsity()) {
                    return new ComposedCoder.Code(code, StopReason.SPARSITY);
                }
                Optional<Integer> best = allowed > 0 ? best(scope, list, residual) : Optional.empty();
                if (best.isEmpty()) {
                    list = strongest(strengths(scope, atoms, residual));
                    allowed = problem.steps();
                    best = best(scope, list, residual);
                }
                if (best.isEmpty()) {
                    return new ComposedCoder.Code(code, StopReason.NO_GAIN);
                }
                allowed--;
                code.put(best.get(), 0.0);
                refit(scope);
            }
        }
        return new ComposedCoder.Code(code, StopReason.ITERATIONS);
    }

    private double[] strengths(Workspace scope, Matrix rows, Matrix residual) {
        return Arrays.stream(scope.download(scope.multiply(Product.A_BT, rows, residual))
                        .toDoubleArray())
                .map(product -> problem.nonNegative() ? product : Math.abs(product))
                .toArray();
    }

    private int[] strongest(double[] strengths) {
        return IntStream.range(0, strengths.length)
                .boxed()
                .sorted(Comparator.comparingDouble(atom -> -strengths[atom]))
                .limit(problem.length())
                .mapToInt(Integer::intValue)
                .toArray();
    }

    private Optional<Integer> best(Workspace scope, int[] list, Matrix residual) {
        Matrix listed = scope.select(atoms, list);
        double[] strengths = strengths(scope, listed, residual);
        double[] left = scope.reduceRows(Reduction.NORM, outside(scope, listed));
        return IntStream.range(0, list.length)
                .filter(i -> left[i] > DEPENDENT && strengths[i] > 4 * epsilon)
                .boxed()
                .max(Comparator.comparingDouble(i -> strengths[i] / left[i]))
                .map(i -> list[i]);
    }

    /** Moves the code to the least-squares fit. A coefficient that must not pass zero stops the move there, and leaves. */
    private void refit(Workspace scope) {
        while (!code.isEmpty()) {
            int[] used = used();
            double[] fit = scope.download(fit(scope, signal)).toDoubleArray();
            double[] old =
                    code.values().stream().mapToDouble(Double::doubleValue).toArray();
            IntToDoubleFunction room = i -> old[i] == 0 ? 0 : old[i] / (old[i] - fit[i]);
            Optional<Integer> leaving = IntStream.range(0, used.length)
                    .filter(i -> problem.nonNegative() && fit[i] <= 0)
                    .boxed()
                    .min(Comparator.comparingDouble(room::applyAsDouble));
            double share = leaving.map(room::applyAsDouble).orElse(1.0);
            IntStream.range(0, used.length).forEach(i -> code.put(used[i], old[i] + share * (fit[i] - old[i])));
            if (leaving.isEmpty()) {
                return;
            }
            code.remove(used[leaving.get()]);
        }
    }

    /** The coefficients of the code's atoms that fit each row best, as columns. */
    private Matrix fit(Workspace scope, Matrix rows) {
        Matrix chosen = scope.select(atoms, used());
        Matrix gram = scope.multiply(Product.A_BT, chosen, chosen);
        Matrix coefficients = scope.multiply(Product.A_BT, chosen, rows);
        scope.cholesky(gram);
        scope.choleskySolve(gram, coefficients);
        return coefficients;
    }

    /** Each row's part outside the span of the code's atoms. */
    private Matrix outside(Workspace scope, Matrix rows) {
        Matrix parts = scope.zeros(rows.rows(), rows.columns());
        scope.copy(rows, parts);
        if (!code.isEmpty()) {
            scope.gemm(Product.AT_B, -1, fit(scope, rows), scope.select(atoms, used()), 1, parts);
        }
        return parts;
    }

    private int[] used() {
        return code.keySet().stream().mapToInt(Integer::intValue).toArray();
    }
}
