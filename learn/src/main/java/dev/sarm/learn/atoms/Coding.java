package dev.sarm.learn.atoms;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.PreparedCoder;
import dev.sarm.backend.SparseRows;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.coding.Omp;
import dev.sarm.ops.Binary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.SparseMatrix;
import java.util.Optional;

/**
 * The coding half of a learner's round: the codes of a batch, resident in a scope. In a batch twice as wide as the atoms, each
 * signal is followed by its mask. Its gaps are then filled in from its code, so that they add nothing to the error, and every
 * way to fit atoms works unchanged.
 */
public record Coding(Workspace scope, Matrix signals, Matrix atoms, SparseRows codes) {
    public static final Omp DEFAULT = Omp.withSparsity(8).orderRecursive();

    public static Coding of(Workspace scope, CodingProblem problem, Matrix atoms, Matrix signals) {
        try (Workspace brief = scope.scope()) {
            return of(scope, brief.sparse().prepare(problem, atoms, signals.rows()), atoms, signals);
        }
    }

    public static Coding of(Workspace scope, PreparedCoder coder, Matrix atoms, Matrix signals) {
        int size = atoms.columns();
        if (signals.columns() == size) {
            return new Coding(scope, signals, atoms, coder.encodeResident(scope, signals, Optional.empty()));
        }
        Matrix known = signals.columns(0, size);
        Matrix observed = signals.columns(size, size);
        SparseRows codes = coder.encodeResident(scope, known, Optional.of(observed));
        Matrix completed = scope.zeros(signals.rows(), size);
        try (Workspace brief = scope.scope()) {
            Matrix fitted = brief.zeros(signals.rows(), size);
            brief.sparse().addProduct(1, codes, atoms, fitted);
            brief.zip(Binary.MULTIPLY, fitted, observed, completed);
            brief.addScaled(1, fitted, -1, completed);
            brief.addScaled(1, known, 1, completed);
        }
        return new Coding(scope, completed, atoms, codes);
    }

    /** out = signals − codes × atoms. */
    public void residuals(Matrix out) {
        scope.copy(signals, out);
        scope.sparse().addProduct(-1, codes, atoms, out);
    }

    /** The residuals as a new matrix. */
    public Matrix residuals() {
        Matrix out = scope.zeros(signals.rows(), signals.columns());
        residuals(out);
        return out;
    }

    /** The transposed codes, as a new matrix. */
    public SparseRows users() {
        return scope.sparse().transposed(codes);
    }

    /** The codes of the first so many signals, on the heap. */
    public SparseMatrix download(int count) {
        return scope.sparse().download(codes, count);
    }
}
