package dev.sarm.backend;

import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.StopReason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Pursuit on one unit signal x, made of primitives. A group of signals has unit norm as a whole, and adds up its scores.
 * With r = x, and each atom's part p outside the span of those chosen:
 *
 * <pre>
 * j = argmax (p · r)² / ‖d‖², or / ‖p‖² if order-recursive      q = p_j / ‖p_j‖      r ← r − (r · q) q      p ← p − (p · q) q
 * </pre>
 *
 * @param epsilon the rounding of the signal, below which nothing is a gain
 */
record ComposedPursuit(Workspace scope, Matrix atoms, CodingProblem.Pursuit problem, double epsilon) {
    /** An atom with less of its norm outside the span lies in it. */
    private static final double DEPENDENT = 1e-6;

    /** An atom, and the products of its direction q with each signal and with every atom. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Choice(int atom, double[] amounts, double[] overlaps) {}

    List<ComposedCoder.Code> solve(Matrix residual) {
        Matrix outside = scope.zeros(atoms.rows(), atoms.columns());
        Matrix direction = scope.zeros(1, atoms.columns());
        scope.copy(atoms, outside);
        double[] lengths = scope.reduceRows(Reduction.NORM, atoms);
        List<Choice> choices = new ArrayList<>();
        while (true) {
            if (problem.residual() > 0
                    && scope.reduceRows(Reduction.NORM, residual.reshape(1, residual.rows() * residual.columns()))[0]
                            <= problem.residual()) {
                return codes(residual.rows(), choices, StopReason.RESIDUAL);
            }
            if (choices.size() == problem.sparsity()) {
                return codes(residual.rows(), choices, StopReason.SPARSITY);
            }
            double[] left = scope.reduceRows(Reduction.NORM, outside);
            double[] products = scope.reduceRows(Reduction.NORM, scope.multiply(Product.A_BT, outside, residual));
            double[] divisors = problem.orderRecursive() ? left : lengths;
            Optional<Integer> best = IntStream.range(0, left.length)
                    .filter(atom -> left[atom] > DEPENDENT
                            && products[atom] > Math.max(epsilon / 2 * left[atom], 16 * Math.ulp(1.0)))
                    .boxed()
                    .max(Comparator.comparingDouble(atom -> products[atom] / divisors[atom]));
            if (best.isEmpty()) {
                return codes(residual.rows(), choices, StopReason.NO_GAIN);
            }
            int atom = best.get();
            scope.addScaled(1 / left[atom], outside.row(atom), 0, direction);
            Matrix overlaps = scope.multiply(Product.A_BT, outside, direction);
            Matrix amounts = scope.multiply(Product.A_BT, residual, direction);
            Choice choice = new Choice(
                    atom,
                    scope.download(amounts).toDoubleArray(),
                    scope.download(overlaps).toDoubleArray());
            scope.gemm(Product.A_B, -1, amounts, direction, 1, residual);
            scope.gemm(Product.A_B, -1, overlaps, direction, 1, outside);
            choices.add(choice);
        }
    }

    private static List<ComposedCoder.Code> codes(int signals, List<Choice> choices, StopReason reason) {
        return IntStream.range(0, signals)
                .mapToObj(signal -> code(signal, choices, reason))
                .toList();
    }

    /** The overlaps at the chosen atoms form a triangle, which turns amounts of directions into coefficients. */
    private static ComposedCoder.Code code(int signal, List<Choice> choices, StopReason reason) {
        SortedMap<Integer, Double> coefficients = new TreeMap<>();
        for (int step = choices.size() - 1; step >= 0; step--) {
            Choice choice = choices.get(step);
            double later = coefficients.entrySet().stream()
                    .mapToDouble(entry -> entry.getValue() * choice.overlaps[entry.getKey()])
                    .sum();
            coefficients.put(choice.atom, (choice.amounts[signal] - later) / choice.overlaps[choice.atom]);
        }
        return new ComposedCoder.Code(coefficients, reason);
    }
}
