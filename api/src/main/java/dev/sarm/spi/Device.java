package dev.sarm.spi;

import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import java.nio.Buffer;

/**
 * The operations of one backend in one precision. Values stay in the device's memory between calls, and only
 * {@link #download}, {@link #argMax} and the factorisations need to wait for earlier calls to finish.
 *
 * <p>The methods of {@code Workspace} and its two groups with the same names give each primitive's meaning. All else
 * is an {@link Operation}, which is composed from these unless the device offers a kernel. Views are never empty. Calls
 * may come from several threads, and a result must not depend on how many.
 */
public interface Device extends AutoCloseable {
    /** Half the heap's limit, which is the user's word on the machine's memory. */
    long HEAP_BUDGET = Runtime.getRuntime().maxMemory() / 2;

    /** How many blocks are worth working on at once: 1 for a GPU. */
    default int threads() {
        return 1;
    }

    /** How many rows of this length suit one block. The default stays within a core's share of the cache. */
    default int blockRows(int columns) {
        return Integer.highestOneBit(Math.max(1, Math.min(256, (1 << 19) / Math.max(1, columns))));
    }

    /** The bytes that a caller may plan to keep resident. */
    default long memoryBudget() {
        return HEAP_BUDGET; // It bounds a backend that allocates outside the heap too.
    }

    /** The part of that budget for copies that only save time. Unlike the budget, it may follow what other programs hold. */
    default long cacheBudget() {
        return memoryBudget();
    }

    /** The fused kernels that it offers. This is asked once. */
    default Fusions fusions() {
        return new Fusions();
    }

    /** Zeroed memory for so many elements. Throws {@link OutOfMemoryError} or {@link DeviceException} if there is none. */
    Memory allocate(Element element, int count);

    void free(Memory memory);

    /** Reads a buffer from index 0: floats or doubles into values of either precision, or ints or bytes into a dense view of the same. */
    void upload(Buffer source, View target);

    /** Writes a buffer from index 0, with the kinds of {@link #upload}. */
    void download(View source, Buffer target);

    void fill(double value, View out);

    void map(Unary function, View in, View out);

    /** {@code b} has the rows of {@code a}, perhaps through a stride of 0, and either its columns or one. */
    void zip(Binary function, View a, View b, View out);

    void addScaled(double alpha, View a, double beta, View out);

    void transpose(View in, View out);

    void reduceRows(Reduction function, View in, View out);

    void reduceColumns(Reduction function, View in, View out);

    int[] argMax(View in);

    void gather(View source, int[] rows, View out);

    void scatterAdd(View source, int[] rows, View out);

    /** bytes = round((in − low) · inverseStep), for values that this brings into 0 to 255. Both factors are rows. */
    void quantize(View in, View low, View inverseStep, Memory bytes);

    /** out = bytes · step + low. Both factors are rows. */
    void dequantize(Memory bytes, View low, View step, View out);

    void gemm(Product product, double alpha, View a, View b, double beta, View c);

    /** Returns false, and leaves the matrix as it was, if it is not positive definite. */
    boolean cholesky(View a);

    void choleskySolve(View factor, View b);

    void eigen(View a, View values, View vectors);

    void fft(int height, int width, View maps, View spectra);

    void inverseFft(int height, int width, View spectra, View maps);

    void addProduct(double alpha, SparseView a, View b, View c);

    /** {@code b} and {@code out} have the rows of {@code a}, perhaps through a stride of 0. */
    void addSpectralProduct(boolean conjugate, View a, View b, View out);

    /** Frees what the device itself holds. All memory and kernels were freed before. */
    @Override
    void close();
}
