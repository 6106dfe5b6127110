package dev.sarm.jvm;

import dev.sarm.cpu.LinearAlgebra;
import java.util.Objects;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.decomposition.TriangularSolver_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.ejml.interfaces.decomposition.CholeskyDecomposition_F64;
import org.ejml.interfaces.decomposition.EigenDecomposition_F64;

/** The part of the Java backend's linear algebra that does not depend on its precision. */
abstract class EjmlFactorizations implements LinearAlgebra {
    @Override
    public final boolean cholesky(double[] a, int n) {
        CholeskyDecomposition_F64<DMatrixRMaj> cholesky = DecompositionFactory_DDRM.chol(n, true);
        if (!cholesky.decompose(DMatrixRMaj.wrap(n, n, a.clone()))) {
            return false;
        }
        cholesky.getT(DMatrixRMaj.wrap(n, n, a));
        return true;
    }

    @Override
    public final void choleskySolve(double[] factor, int n, double[] b, int columns) {
        double[] x = new double[n];
        for (int column = 0; column < columns; column++) {
            for (int i = 0; i < n; i++) {
                x[i] = b[i * columns + column];
            }
            TriangularSolver_DDRM.solveL(factor, x, n);
            TriangularSolver_DDRM.solveTranL(factor, x, n);
            for (int i = 0; i < n; i++) {
                b[i * columns + column] = x[i];
            }
        }
    }

    @Override
    public final double[] eigen(double[] a, int n) {
        EigenDecomposition_F64<DMatrixRMaj> eigen = DecompositionFactory_DDRM.eig(n, true, true);
        if (!eigen.decompose(DMatrixRMaj.wrap(n, n, a.clone()))) {
            throw new ArithmeticException("the eigenvalues did not converge");
        }
        double[] values = new double[n];
        for (int i = 0; i < n; i++) {
            values[i] = eigen.getEigenvalue(i).getReal();
            System.arraycopy(Objects.requireNonNull(eigen.getEigenVector(i)).data, 0, a, i * n, n);
        }
        return values;
    }
}
