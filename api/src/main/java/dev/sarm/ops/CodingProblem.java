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

    /**
     * Pursuit in which each group of so many consecutive signals shares its atoms. The last group may have fewer. An atom
     * scores the sum of its scores, and the residual is the root mean square of the residuals' norms.
     */
    record SimultaneousPursuit(Pursuit pursuit, int together) implements CodingProblem {
        public SimultaneousPursuit {
            requireGroupSize(together);
        }
    }

    /** The minimum of ½ ‖x − z D‖² + λ ‖z‖₁ + ½ ridge ‖z‖². */
    record ElasticNet(double lambda, double ridge, boolean nonNegative) implements CodingProblem {
        public ElasticNet {
            requireNonNegative("lambda", lambda);
            requireNonNegative("the ridge penalty", ridge);
        }
    }

    /**
     * The elastic net with λ · weight for each atom. It can leave out missing values.
     *
     * @param residual 0, or the norm of x − z D that sets λ for each signal. The code then has the least weighted ‖z‖₁ of
     *     all that come so near.
     */
    record WeightedLasso(ElasticNet net, AtomWeights weights, double residual) implements CodingProblem {
        public WeightedLasso {
            requireNonNegative("the residual", residual);
            require(residual == 0 || net.ridge() == 0, "a bound on the residual does not go with a ridge penalty");
            require(
                    residual == 0
                            || (net.lambda() > 0 && weights.factors().stream().allMatch(factor -> factor > 0)),
                    "a bound on the residual needs weights above 0");
        }

        /** The general form of either kind of lasso on single atoms and signals. */
        public static WeightedLasso of(CodingProblem problem) {
            return problem instanceof WeightedLasso weighted
                    ? weighted
                    : new WeightedLasso((ElasticNet) problem, AtomWeights.EQUAL, 0);
        }
    }

    /**
     * The minimum of ½ ‖X − Z D‖² + λ √n Σ_g ‖w_g‖ ‖Z_g‖ + ½ ridge ‖Z‖², for each group X of n consecutive signals. Z_g holds their
     * codes for one group of atoms, and w_g the weights of those atoms.
     *
     * @param together n, but for the last group, which may have fewer
     * @param tolerance the share of its penalty by which the slope of a block Z_g may miss the conditions of optimality
     */
    record GroupLasso(ElasticNet net, AtomWeights weights, AtomGroups groups, int together, double tolerance)
            implements CodingProblem {
        public GroupLasso {
            require(net.lambda() > 0, "the group lasso and the joint lasso need a lambda above 0");
            requireGroupSize(together);
            require(tolerance > 0 && tolerance < 1, "the tolerance must lie between 0 and 1, not %s", tolerance);
        }
    }

    /** The {@link Pursuit} or {@link ElasticNet} whose limits bound a code of this problem. */
    default CodingProblem bounding() {
        if (this instanceof Shortlist shortlist) {
            return shortlist.exact();
        }
        if (this instanceof SimultaneousPursuit simultaneous) {
            return simultaneous.pursuit();
        }
        if (this instanceof WeightedLasso weighted) {
            return weighted.net();
        }
        return this instanceof GroupLasso grouped ? grouped.net() : this;
    }

    /** How many consecutive signals are coded as one group. */
    default int together() {
        return 1;
    }

    /** Whether codes may be negative. */
    default boolean signed() {
        return !(bounding() instanceof ElasticNet net && net.nonNegative())
                && !(this instanceof Shortlist list && list.nonNegative());
    }

    /** A group is resident as a whole, with a value for each atom and signal. */
    private static void requireGroupSize(int signals) {
        int most = 1 << 16;
        require(signals >= 1 && signals <= most, "a group holds from 1 to %s signals, not %s", most, signals);
    }

    /** Refuses a setting that is negative, NaN or infinite. */
    static void requireNonNegative(String name, double value) {
        require(value >= 0 && Double.isFinite(value), "%s must be a finite number of 0 or more, not %s", name, value);
    }
}
