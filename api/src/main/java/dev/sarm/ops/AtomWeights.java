package dev.sarm.ops;

import static dev.sarm.tensor.InvalidInputException.require;

import java.util.Arrays;
import java.util.List;

/** A factor on λ for each atom. With no factors, all are 1. */
public record AtomWeights(List<Double> factors) {
    public static final AtomWeights EQUAL = new AtomWeights(List.of());

    public AtomWeights {
        factors = List.copyOf(factors);
        factors.forEach(factor -> CodingProblem.requireNonNegative("a weight", factor));
    }

    /** The factors for a dictionary of so many atoms. */
    public double[] forAtoms(int count) {
        require(
                factors.isEmpty() || factors.size() == count,
                "there are %s weights for %s atoms",
                factors.size(),
                count);
        double[] values = new double[count];
        Arrays.setAll(values, atom -> factors.isEmpty() ? 1 : factors.get(atom));
        return values;
    }

    @Override
    public String toString() {
        return factors.isEmpty() ? "equal" : Integer.toHexString(factors.hashCode());
    }
}
