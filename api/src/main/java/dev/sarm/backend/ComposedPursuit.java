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
 * Pursuit on one unit signal x, made of primitives. With r = x, and each atom's part p outside the span of those chosen:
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

    /** An atom, and the products of its direction q with the signal and with every atom. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Choice(int atom, double amount, double[] overlaps) {}

    ComposedCoder.Code solve(Matrix residual) {
        Matrix outside = scope.zeros(atoms.rows(), atoms.columns());
        Matrix direction = scope.zeros(1, atoms.columns());
        scope.copy(atoms, outside);
        double[] lengths = scope.reduceRows(Reduction.NORM, atoms);
        List<Choice> choices = new ArrayList<>();
        while (true) {
            if (problem.residual() > 0 && scope.reduceRows(Reduction.NORM, residual)[0] <= problem.residual()) {
                return code(choices, StopReason.RESIDUAL);
            }
            if (choices.size() == problem.sparsity()) {
                return code(choices, StopReason.SPARSITY);
            }
            double[] left = scope.reduceRows(Reduction.NORM, outside);
            double[] products = scope.download(scope.multiply(Product.A_BT, outside, residual))
                    .toDoubleArray();
            double[] divisors = problem.orderRecursive() ? left : lengths;
            Optional<Integer> best = IntStream.range(0, left.length)
                    .filter(atom -> left[atom] > DEPENDENT
                            && Math.abs(products[atom]) > Math.max(epsilon / 2 * left[atom], 16 * Math.ulp(1.0)))
                    .boxed()
                    .max(Comparator.comparingDouble(atom -> Math.abs(products[atom]) / divisors[atom]));
            if (best.isEmpty()) {
                return code(choices, StopReason.NO_GAIN);
            }
            int atom = best.get();
            scope.addScaled(1 / left[atom], outside.row(atom), 0, direction);
            Matrix overlaps = scope.multiply(Product.A_BT, outside, direction);
            Choice choice = new Choice(
                    atom, products[atom] / left[atom], scope.download(overlaps).toDoubleArray());
            scope.addScaled(-choice.amount, direction, 1, residual);
            scope.gemm(Product.A_B, -1, overlaps, direction, 1, outside);
            choices.add(choice);
        }
    }

    /** The overlaps at the chosen atoms form a triangle, which turns amounts of directions into coefficients. */
    private static ComposedCoder.Code code(List<Choice> choices, StopReason reason) {
        SortedMap<Integer, Double> coefficients = new TreeMap<>();
        for (int step = choices.size() - 1; step >= 0; step--) {
            Choice choice = choices.get(step);
            double later = coefficients.entrySet().stream()
                    .mapToDouble(entry -> entry.getValue() * choice.overlaps[entry.getKey()])
                    .sum();
            coefficients.put(choice.atom, (choice.amount - later) / choice.overlaps[choice.atom]);
        }
        return new ComposedCoder.Code(coefficients, reason);
    }
}
