package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.coding.Omp;
import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.SparseMatrix;
import java.util.Optional;

/** The coding half of a learner's round. */
final class Coding {
    static final Omp DEFAULT = Omp.withSparsity(8).orderRecursive();

    private Coding() {}

    static SparseMatrix encode(Workspace workspace, CodingProblem problem, Matrix atoms, Matrix signals) {
        try (Workspace scope = workspace.scope()) {
            return scope.sparse()
                    .prepare(problem, atoms, signals.rows())
                    .encode(signals, Optional.empty())
                    .coefficients();
        }
    }

    /** out = signals − codes × atoms. */
    static void residuals(Workspace workspace, Matrix signals, SparseMatrix codes, Matrix atoms, Matrix out) {
        workspace.copy(signals, out);
        workspace.sparse().addProduct(-1, codes, atoms, out);
    }
}
