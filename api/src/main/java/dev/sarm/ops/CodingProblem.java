package dev.sarm.ops;

import static dev.sarm.tensor.InvalidInputException.require;

/** What a fused coder solves for each signal x, over the code z, with the dictionary D as it is given. */
public sealed interface CodingProblem {
    /**
     * Greedy selection, with a least-squares fit on the chosen atoms.
     *
     * @param orderRecursive whether to take the atom that lowers the residual most after refitting, and not the one
     *     best correlated with it
     * @param sparsity the most atoms for one signal
     * @param residual the norm of x − z D at which to stop, or 0
     */
    record Pursuit(boolean orderRecursive, int sparsity, double residual) implements CodingProblem {
        public Pursuit {
            require(sparsity >= 1, "the sparsity must be at least 1, not %s", sparsity);
            requireNonNegative("the residual", residual);
        }
    }

    /** The minimum of ½ ‖x − z D‖² + λ ‖z‖₁ + ½ ridge ‖z‖². */
    record ElasticNet(double lambda, double ridge, boolean nonNegative) implements CodingProblem {
        public ElasticNet {
            requireNonNegative("lambda", lambda);
            requireNonNegative("the ridge penalty", ridge);
        }
    }

    /** Refuses a setting that is negative, NaN or infinite. */
    static void requireNonNegative(String name, double value) {
        require(value >= 0 && Double.isFinite(value), "%s must be a finite number of 0 or more, not %s", name, value);
    }
}
