package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.coding.Omp;
import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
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

    /**
     * Fades ZᵀZ and ZᵀX by a factor, and adds a batch to them. Signals and codes count in a unit, by which the batch is divided in place.
     *
     * @param users the transposed codes
     */
    static void addSums(
            Workspace workspace,
            Matrix batch,
            SparseMatrix codes,
            SparseMatrix users,
            double unit,
            double kept,
            Matrix codeGram,
            Matrix codeSignals) {
        workspace.addScaled(1 / unit, batch, 0, batch);
        workspace.addScaled(kept, codeSignals, 0, codeSignals);
        workspace.sparse().addProduct(1 / unit, users, batch, codeSignals);
        try (Workspace scope = workspace.scope()) {
            scope.addScaled(1, scope.upload(gram(codes, unit, scope.dtype())), kept, codeGram);
        }
    }

    /** ZᵀZ / unit², from the few pairs of atoms in each code. */
    private static Tensor gram(SparseMatrix codes, double unit, DType dtype) {
        int count = codes.columns();
        double[] gram = new double[count * count];
        double[] values = codes.values().toDoubleArray();
        Arrays.setAll(values, i -> values[i] / unit);
        int[] indices = new int[values.length];
        codes.indices().get(indices);
        for (int row = 0; row < codes.rows(); row++) {
            int from = codes.start(row);
            int to = codes.start(row + 1);
            for (int i = from; i < to; i++) {
                for (int j = from; j < to; j++) {
                    gram[indices[i] * count + indices[j]] += values[i] * values[j];
                }
            }
        }
        return Tensor.of(dtype, gram, count, count);
    }
}
