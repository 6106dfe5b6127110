package dev.sarm.learn.coding;

import dev.sarm.ops.CodingProblem;

/**
 * Orthogonal matching pursuit: adds one atom at a time, and fits all chosen ones by least squares. It also stops when
 * no atom has anything left to give. Pass {@link MaskedSamples} to leave out missing values.
 */
public final class Omp extends SparseCoder {
    private final CodingProblem.Pursuit pursuit;
    private final CodingProblem problem;

    private Omp(boolean orderRecursive, int sparsity, double residual, int together) {
        pursuit = new CodingProblem.Pursuit(orderRecursive, sparsity, residual);
        problem = together == 1 ? pursuit : new CodingProblem.SimultaneousPursuit(pursuit, together);
    }

    /** Uses at most so many atoms for each signal. */
    public static Omp withSparsity(int sparsity) {
        return new Omp(false, sparsity, 0, 1);
    }

    /** Stops once the Euclidean norm of a signal's residual is at most this. */
    public static Omp withResidual(double norm) {
        return new Omp(false, Integer.MAX_VALUE, norm, 1);
    }

    /** Also stops at so many atoms. */
    public Omp atMost(int sparsity) {
        return new Omp(pursuit.orderRecursive(), sparsity, pursuit.residual(), problem.together());
    }

    /** Takes the atom that lowers the residual most after refitting, and not the one best correlated with it. */
    public Omp orderRecursive() {
        return new Omp(true, pursuit.sparsity(), pursuit.residual(), problem.together());
    }

    /**
     * Simultaneous pursuit: each group of so many consecutive signals shares its atoms, and the last group may have fewer.
     * The residual is then the root mean square of the residuals' norms. It takes no mask.
     */
    public Omp joint(int signals) {
        return new Omp(pursuit.orderRecursive(), pursuit.sparsity(), pursuit.residual(), signals);
    }

    @Override
    public CodingProblem problem() {
        return problem;
    }
}
