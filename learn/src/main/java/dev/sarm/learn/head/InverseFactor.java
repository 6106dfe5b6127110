package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Product;
import dev.sarm.tensor.Tensor;

/** The inverse of a Cholesky factor, built a panel of rows at a time so that nearly all the work is in products. */
final class InverseFactor {
    private static final int PANEL = 96;
    private static final int WIDE_PANEL = 512;
    private static final int MOST_ATTEMPTS = 40;

    private InverseFactor() {}

    /**
     * A new lower triangular M with MᵀM = (A + αI)⁻¹, for a symmetric A. If rounding has made the system singular, α is
     * raised until it is not.
     */
    static Matrix of(Workspace owner, Matrix a, double alpha) {
        Matrix inverse = owner.zeros(a.rows(), a.rows());
        for (int attempt = 0; ; attempt++) {
            try {
                for (int first = 0; first < a.rows(); first += PANEL) {
                    addPanel(owner, a, Math.scalb(alpha, 2 * attempt), first, inverse);
                }
                return inverse;
            } catch (ArithmeticException singular) {
                if (attempt == MOST_ATTEMPTS) {
                    throw singular;
                }
            }
        }
    }

    /** With L₂₁ = A₂₁ M₁₁ᵀ and L₂₂ L₂₂ᵀ = A₂₂ + αI − L₂₁ L₂₁ᵀ, the new rows are M₂₂ = L₂₂⁻¹ and M₂₁ = −M₂₂ L₂₁ M₁₁. */
    private static void addPanel(Workspace workspace, Matrix a, double alpha, int first, Matrix inverse) {
        int rows = Math.min(PANEL, a.rows() - first);
        try (Workspace scope = workspace.scope()) {
            Matrix corner = scope.upload(Tensor.table(rows, rows, (row, column) -> row == column ? alpha : 0));
            scope.addScaled(1, a.rows(first, rows).columns(first, rows), 1, corner);
            Matrix panel = inverse.rows(first, rows);
            if (first == 0) {
                scope.transpose(transposedInverse(scope, corner), panel.columns(0, rows));
                return;
            }
            Matrix above = inverse.rows(0, first).columns(0, first);
            Matrix left = apply(scope, above, a.rows(first, rows).columns(0, first));
            scope.gemm(Product.A_BT, -1, left, left, 1, corner);
            Matrix transposed = transposedInverse(scope, corner);
            scope.gemm(
                    Product.AT_B, -1, transposed, scope.multiply(Product.A_B, left, above), 0, panel.columns(0, first));
            scope.transpose(transposed, panel.columns(first, rows));
        }
    }

    /** L⁻ᵀ = (L Lᵀ)⁻¹ L. The matrix is overwritten by L. */
    private static Matrix transposedInverse(Workspace scope, Matrix square) {
        scope.cholesky(square);
        Matrix result = scope.zeros(square.rows(), square.rows());
        scope.copy(square, result);
        scope.choleskySolve(square, result);
        return result;
    }

    /** A new matrix that holds rows Mᵀ. Most of the zeros above the diagonal are skipped. */
    static Matrix apply(Workspace scope, Matrix inverse, Matrix rows) {
        Matrix out = scope.zeros(rows.rows(), inverse.rows());
        for (int first = 0, count; first < inverse.rows(); first += count) {
            count = Math.min(WIDE_PANEL, inverse.rows() - first);
            Matrix panel = inverse.rows(first, count).columns(0, first + count);
            scope.gemm(Product.A_BT, 1, rows.columns(0, first + count), panel, 0, out.columns(first, count));
        }
        return out;
    }

    /** A new matrix that holds MᵀM b. */
    static Matrix solve(Workspace scope, Matrix inverse, Matrix b) {
        return scope.multiply(Product.AT_B, inverse, scope.multiply(Product.A_B, inverse, b));
    }
}
