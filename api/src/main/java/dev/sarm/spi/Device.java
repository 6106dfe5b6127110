package dev.sarm.spi;

import dev.sarm.ops.Binary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.FilterBank;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * The operations of one backend in one precision. Values stay in the device's memory between calls, and only
 * {@link #download}, {@link #argMax} and the factorisations need to wait for earlier calls to finish.
 *
 * <p>The methods of {@code Workspace} and its two groups of operations with the same names give each operation's meaning. Views are never empty. Calls
 * may come from several threads, and a result must not depend on how many.
 */
public interface Device extends AutoCloseable {
    /** Half the heap's limit, which is the user's word on the machine's memory. */
    long HEAP_BUDGET = Runtime.getRuntime().maxMemory() / 2;

    /** How many blocks are worth working on at once: 1 for a GPU. */
    int threads();

    /** How many rows of this length suit one block: cache-sized on a CPU, card-filling on a GPU. */
    int blockRows(int columns);

    /** The bytes that a caller may plan to keep resident. */
    long memoryBudget();

    /** Zeroed memory for so many values. Throws {@link OutOfMemoryError} or {@link DeviceException} if there is none. */
    Memory allocate(int count);

    /** Memory for {@link #quantize}, whose elements are single bytes. */
    Memory allocateBytes(int count);

    void free(Memory memory);

    /** Reads a float or double buffer from index 0, converting its precision. */
    void upload(Buffer source, View target);

    /** Writes a float or double buffer from index 0, converting the precision. */
    void download(View source, Buffer target);

    /** Copies all of a buffer into memory from {@link #allocateBytes}. */
    void uploadBytes(ByteBuffer source, Memory target);

    /** Fills a buffer from memory from {@link #allocateBytes}. */
    void downloadBytes(Memory source, ByteBuffer target);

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

    void syrk(double alpha, View a, double beta, View c);

    /** Returns false, and leaves the matrix as it was, if it is not positive definite. */
    boolean cholesky(View a);

    void choleskySolve(View factor, View b);

    void eigen(View a, View values, View vectors);

    void fft(int height, int width, View maps, View spectra);

    void inverseFft(int height, int width, View spectra, View maps);

    void addProduct(double alpha, SparseMatrix a, View b, View c);

    /** c += a b, for an {@code a} that is mostly zeros or has very few rows. */
    default void addProduct(View a, View b, View c) {
        gemm(Product.A_B, 1, a, b, 1, c);
    }

    void refitAtoms(SparseMatrix users, View residuals, View atoms);

    void descendAtoms(View codeGram, View codeSignals, View atoms);

    void keepLargest(int count, View rows);

    CodingKernel prepare(CodingProblem problem, View dictionary, long expectedSignals);

    /** {@code b} and {@code out} have the rows of {@code a}, perhaps through a stride of 0. */
    void addSpectralProduct(boolean conjugate, View a, View b, View out);

    void filterGradient(FilterBank bank, View codes, View canvases, View out);

    /** The fused step with direct filtering, or nothing to have it composed from FFTs. */
    default Optional<CodeStepKernel> prepare(FilterBank bank) {
        return Optional.empty();
    }

    /** A kernel that adds input × weights to its output, or nothing to have {@link #gemm} do that. */
    default Optional<Kernel> prepareProduct(View weights) {
        return Optional.empty();
    }

    /** The fused kernel, or nothing to have it composed from the primitives. */
    default Optional<Kernel> prepare(Convolution convolution) {
        return Optional.empty();
    }

    /** The fused step, for a device whose dense products outrun any that skip zeros, or nothing. */
    default Optional<ArmStepKernel> prepareArmStep(View knees) {
        return Optional.empty();
    }

    /**
     * The fused form of {@code FrequencySolve.advance}. Returns false, having done nothing, to have it composed.
     *
     * @param inverse a spectrum for each entry of the channels × channels matrices, row by row
     */
    default boolean advanceSolve(Shape canvas, View inverse, double rho, View residuals, View multipliers, View drive) {
        return false;
    }

    /** Frees what the device itself holds. All memory and kernels were freed before. */
    @Override
    void close();
}
