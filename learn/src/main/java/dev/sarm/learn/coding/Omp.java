package dev.sarm.learn.coding;

import dev.sarm.ops.CodingProblem;

/**
 * Orthogonal matching pursuit: adds one atom at a time, and fits all chosen ones by least squares. It also stops when
 * no atom has anything left to give. Pass {@link MaskedSamples} to leave out missing values.
 */
public final class Omp extends SparseCoder {
    private final CodingProblem.Pursuit problem;

    private Omp(boolean orderRecursive, int sparsity, double residual) {
        problem = new CodingProblem.Pursuit(orderRecursive, sparsity, residual);
    }

    /** Uses at most so many atoms for each signal. */
    public static Omp withSparsity(int sparsity) {
        return new Omp(false, sparsity, 0);
    }

    /** Stops once the Euclidean norm of a signal's residual is at most this. */
    public static Omp withResidual(double norm) {
        return new Omp(false, Integer.MAX_VALUE, norm);
    }

    /** Also stops at so many atoms. */
    public Omp atMost(int sparsity) {
        return new Omp(problem.orderRecursive(), sparsity, problem.residual());
    }

    /** Takes the atom that lowers the residual most after refitting, and not the one best correlated with it. */
    public Omp orderRecursive() {
        return new Omp(true, problem.sparsity(), problem.residual());
    }

    @Override
    public CodingProblem problem() {
        return problem;
    }
}
