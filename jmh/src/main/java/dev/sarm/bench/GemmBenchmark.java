package dev.sarm.bench;

import dev.sarm.backend.Matrix;
import dev.sarm.ops.Product;
import org.openjdk.jmh.annotations.Param;

/** Matrix products of rows x depth x columns. */
public class GemmBenchmark extends OnBackend {
    @Param({"2048x2048x2048", "300x300x300", "64x6400x10", "10000x100x700"})
    String size;

    @Param("A_B")
    Product product;

    @Override
    Runnable prepare() {
        int[] n = sizes(size);
        Matrix a = product.transposesA() ? random(n[1], n[0]) : random(n[0], n[1]);
        Matrix b = product.transposesB() ? random(n[2], n[1]) : random(n[1], n[2]);
        Matrix c = workspace.zeros(n[0], n[2]);
        return () -> workspace.gemm(product, 1, a, b, 0, c);
    }
}
