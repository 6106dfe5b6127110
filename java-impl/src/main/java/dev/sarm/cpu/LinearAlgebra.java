package dev.sarm.cpu;

import dev.sarm.ops.Product;
import dev.sarm.spi.View;

/** Matrix products on backend memory, and factorisations of row-major n × n arrays in double precision. */
public interface LinearAlgebra {
    void gemm(Product product, double alpha, View a, View b, double beta, View c);

    /** Whether a large product is quicker on the tile kernels, with its right side packed once, than in tiles of {@link #gemm}. */
    default boolean gainsFromSharedPacking() {
        return false;
    }

    /** Leaves the factor in the lower triangle, or returns false if the matrix is not positive definite. */
    boolean cholesky(double[] a, int n);

    /** Solves in place for an n × columns right side. */
    void choleskySolve(double[] factor, int n, double[] b, int columns);

    /** Returns the eigenvalues in any order, and leaves the matching eigenvectors in the rows of the matrix. */
    double[] eigen(double[] a, int n);
}
