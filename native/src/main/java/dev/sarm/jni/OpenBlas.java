package dev.sarm.jni;

import static dev.sarm.jni.NativeMemory.doubles;
import static dev.sarm.jni.NativeMemory.floats;

import dev.sarm.cpu.LinearAlgebra;
import dev.sarm.ops.Product;
import dev.sarm.spi.View;
import dev.sarm.tensor.DType;
import org.bytedeco.openblas.global.openblas_nolapack;

/** Linear algebra from OpenBLAS, which runs single-threaded inside the thread budget. */
record OpenBlas(DType dtype, ThinProducts thin) implements LinearAlgebra {
    @Override
    public boolean gainsFromSharedPacking() {
        return true;
    }

    @Override
    public void gemm(Product product, double alpha, View a, View b, double beta, View c) {
        if (ThinProducts.suit(product, b, c)) {
            thin.gemm(product, alpha, a, b, beta, c);
            return;
        }
        int opA = product.transposesA() ? openblas_nolapack.CblasTrans : openblas_nolapack.CblasNoTrans;
        int opB = product.transposesB() ? openblas_nolapack.CblasTrans : openblas_nolapack.CblasNoTrans;
        int depth = product.transposesA() ? a.rows() : a.columns();
        if (dtype == DType.FLOAT32) {
            openblas_nolapack.cblas_sgemm(
                    openblas_nolapack.CblasRowMajor,
                    opA,
                    opB,
                    c.rows(),
                    c.columns(),
                    depth,
                    (float) alpha,
                    floats(a.start()),
                    a.stride(),
                    floats(b.start()),
                    b.stride(),
                    (float) beta,
                    floats(c.start()),
                    c.stride());
        } else {
            openblas_nolapack.cblas_dgemm(
                    openblas_nolapack.CblasRowMajor,
                    opA,
                    opB,
                    c.rows(),
                    c.columns(),
                    depth,
                    alpha,
                    doubles(a.start()),
                    a.stride(),
                    doubles(b.start()),
                    b.stride(),
                    beta,
                    doubles(c.start()),
                    c.stride());
        }
    }

    @Override
    public boolean cholesky(double[] a, int n) {
        return BlasLibrary.cholesky(a, n) == 0;
    }

    @Override
    public void choleskySolve(double[] factor, int n, double[] b, int columns) {
        for (int transpose : new int[] {openblas_nolapack.CblasNoTrans, openblas_nolapack.CblasTrans}) {
            openblas_nolapack.cblas_dtrsm(
                    openblas_nolapack.CblasRowMajor,
                    openblas_nolapack.CblasLeft,
                    openblas_nolapack.CblasLower,
                    transpose,
                    openblas_nolapack.CblasNonUnit,
                    n,
                    columns,
                    1,
                    factor,
                    n,
                    b,
                    columns);
        }
    }

    @Override
    public double[] eigen(double[] a, int n) {
        double[] values = new double[n];
        int status = BlasLibrary.eigen(a, n, values);
        if (status != 0) {
            throw new ArithmeticException("the eigenvalues were not found: LAPACK's status is " + status);
        }
        return values;
    }
}
