package dev.sarm.learn.coding;

import dev.sarm.ops.CodingProblem;

/**
 * Order-recursive pursuit for large dictionaries. It lists the atoms that are best correlated with the residual, takes
 * several exact steps among them, and lists again. The coefficients are the least-squares fit, as in {@link Omp}, but the
 * atoms may be chosen a little worse. It works best on centred signals.
 */
public final class Shortlists extends SparseCoder {
    private static final int LENGTH = 48;
    private static final int STEPS = 4;

    private final CodingProblem.Shortlist problem;

    private Shortlists(int sparsity, double residual, int length, int steps, boolean nonNegative) {
        problem = new CodingProblem.Shortlist(sparsity, residual, length, steps, nonNegative);
    }

    /** Uses at most so many atoms for each signal. */
    public static Shortlists withSparsity(int sparsity) {
        return new Shortlists(sparsity, 0, LENGTH, STEPS, false);
    }

    /** Stops once the Euclidean norm of a signal's residual is at most this. */
    public static Shortlists withResidual(double norm) {
        return new Shortlists(Integer.MAX_VALUE, norm, LENGTH, STEPS, false);
    }

    /** Also stops at so many atoms. */
    public Shortlists atMost(int sparsity) {
        return new Shortlists(sparsity, problem.residual(), problem.length(), problem.steps(), problem.nonNegative());
    }

    /** Sets how many atoms a list holds, and how many steps are taken from it. The default is 48 and 4. */
    public Shortlists lists(int length, int steps) {
        return new Shortlists(problem.sparsity(), problem.residual(), length, steps, problem.nonNegative());
    }

    public Shortlists nonNegative() {
        return new Shortlists(problem.sparsity(), problem.residual(), problem.length(), problem.steps(), true);
    }

    @Override
    public CodingProblem problem() {
        return problem;
    }
}
