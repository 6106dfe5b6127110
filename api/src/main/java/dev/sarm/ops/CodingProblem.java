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

    /**
     * Order-recursive pursuit that looks at all atoms only now and then. It lists those best correlated with the
     * residual, takes some steps among them, and lists again. A backend may rank roughly, or list more.
     *
     * @param length the atoms on a list
     * @param steps the most that are taken from one list
     * @param nonNegative whether an atom leaves the code when its coefficient would fall below zero
     */
    record Shortlist(int sparsity, double residual, int length, int steps, boolean nonNegative)
            implements CodingProblem {
        /** A longer list would cost more than the products that it saves. */
        private static final int LONGEST = 4096;

        public Shortlist {
            require(sparsity >= 1, "the sparsity must be at least 1, not %s", sparsity);
            requireNonNegative("the residual", residual);
            require(length >= 1 && length <= LONGEST, "a list holds from 1 to %s atoms, not %s", LONGEST, length);
            require(
                    steps >= 1 && steps <= length,
                    "a list of %s atoms allows from 1 to as many steps, not %s",
                    length,
                    steps);
        }

        /** The exact pursuit with the same limits, and signed codes. */
        public Pursuit exact() {
            return new Pursuit(true, sparsity, residual);
        }

        /** The most steps for a code of so many atoms. Only atoms that leave make more steps than atoms. */
        public static long mostSteps(int capacity) {
            return 100 + 10L * capacity;
        }
    }

    /** The problem whose limits bound a code of this one. */
    default CodingProblem bounding() {
        return this instanceof Shortlist shortlist ? shortlist.exact() : this;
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
