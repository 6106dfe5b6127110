package dev.sarm.learn.atoms;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.PreparedCoder;
import dev.sarm.backend.SparseRows;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.coding.Omp;
import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.SparseMatrix;
import java.util.Optional;

/** The coding half of a learner's round: the codes of a batch, resident in a scope. */
public record Coding(Workspace scope, Matrix signals, Matrix atoms, SparseRows codes) {
    public static final Omp DEFAULT = Omp.withSparsity(8).orderRecursive();

    public static Coding of(Workspace scope, CodingProblem problem, Matrix atoms, Matrix signals) {
        try (Workspace brief = scope.scope()) {
            return of(scope, brief.sparse().prepare(problem, atoms, signals.rows()), atoms, signals);
        }
    }

    public static Coding of(Workspace scope, PreparedCoder coder, Matrix atoms, Matrix signals) {
        return new Coding(scope, signals, atoms, coder.encodeResident(scope, signals, Optional.empty()));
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
