package dev.sarm.learn.support;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Binary;

/** Regularised least squares, from sums over the samples. */
public final class Ridge {
    private Ridge() {}

    /**
     * A new matrix that holds (XᵀX + αI)⁻¹ XᵀT. If rounding has made the system singular, α is raised until it is not.
     *
     * @param gram XᵀX, which is overwritten
     */
    public static Matrix solve(Workspace scope, Matrix gram, Matrix cross, double alpha) {
        Matrix solution = scope.zeros(cross.rows(), cross.columns());
        scope.copy(cross, solution);
        double rounding = scope.dtype().epsilon() * Rows.largestNorm(scope, gram);
        double added = alpha;
        while (!factorise(scope, gram, added)) {
            require(Double.isFinite(4 * added + rounding), "the sums of squares overflow %s", scope.dtype());
            added = Math.max(4 * added, Math.max(rounding, Float.MIN_NORMAL));
        }
        scope.choleskySolve(gram, solution);
        return solution;
    }

    private static boolean factorise(Workspace scope, Matrix gram, double added) {
        int size = gram.rows();
        Matrix flat = gram.reshape(size * size, 1);
        Matrix amount = scope.row(added);
        Matrix last = flat.row(size * size - 1);
        scope.zip(Binary.ADD, last, amount, last);
        if (size > 1) {
            Matrix diagonal =
                    flat.rows(0, size * size - 1).reshape(size - 1, size + 1).columns(0, 1);
            scope.zip(Binary.ADD, diagonal, amount, diagonal);
        }
        try {
            scope.cholesky(gram);
            return true;
        } catch (ArithmeticException singular) {
            return false;
        }
    }
}
