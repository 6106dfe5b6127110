package dev.sarm.cuda;

import static dev.sarm.cuda.CardMemory.doubles;
import static dev.sarm.cuda.CardMemory.ints;

import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import org.bytedeco.cuda.cusolver.cusolverDnContext;
import org.bytedeco.cuda.global.cublas;
import org.bytedeco.cuda.global.cusolver;
import org.bytedeco.javacpp.IntPointer;

/** Factorisations, on copies in double precision that are stored by columns. */
final class CuSolver {
    private static final int LOWER = cublas.CUBLAS_FILL_MODE_LOWER;
    private static final int WITH_VECTORS = cusolver.CUSOLVER_EIG_MODE_VECTOR;

    private final Gpu gpu;
    private final cusolverDnContext handle = new cusolverDnContext();
    private final IntPointer workSize = new IntPointer(1);

    CuSolver(Gpu gpu) {
        this.gpu = gpu;
        gpu.callLibrary("cusolverDnCreate", () -> cusolver.cusolverDnCreate(handle));
    }

    synchronized boolean cholesky(CudaDevice device, View a) {
        int n = a.rows();
        try (Scratch scratch = new Scratch(device)) {
            Memory failed = scratch.flag();
            Memory factor = widen(device, a, failed, scratch);
            if (device.isSet(failed)) {
                return false;
            }
            gpu.callLibrary(
                    "cusolverDnDpotrf",
                    () -> cusolver.cusolverDnDpotrf_bufferSize(handle, LOWER, n, doubles(factor), n, workSize));
            Memory work = scratch.doubles(workSize.get());
            gpu.callLibrary(
                    "cusolverDnDpotrf",
                    () -> cusolver.cusolverDnDpotrf(
                            handle, LOWER, n, doubles(factor), n, doubles(work), workSize.get(), ints(failed)));
            if (device.isSet(failed)) {
                return false;
            }
            device.kernels.run("narrow", Grid.visiting(a), factor, true, a);
            return true;
        }
    }

    synchronized void choleskySolve(CudaDevice device, View factor, View b) {
        int n = factor.rows();
        try (Scratch scratch = new Scratch(device)) {
            Memory unread = scratch.flag();
            Memory lower = widen(device, factor, unread, scratch);
            Memory solution = widen(device, b, unread, scratch);
            gpu.callLibrary(
                    "cusolverDnDpotrs",
                    () -> cusolver.cusolverDnDpotrs(
                            handle, LOWER, n, b.columns(), doubles(lower), n, doubles(solution), n, ints(unread)));
            device.kernels.run("narrow", Grid.visiting(b), solution, false, b);
        }
    }

    synchronized void eigen(CudaDevice device, View a, View values, View vectors) {
        int n = a.rows();
        try (Scratch scratch = new Scratch(device)) {
            Memory failed = scratch.flag();
            Memory columns = widen(device, a, failed, scratch);
            if (device.isSet(failed)) {
                throw new ArithmeticException("a matrix with NaN or infinity has no eigenvalues");
            }
            Memory rising = scratch.doubles(n);
            gpu.callLibrary(
                    "cusolverDnDsyevd",
                    () -> cusolver.cusolverDnDsyevd_bufferSize(
                            handle, WITH_VECTORS, LOWER, n, doubles(columns), n, doubles(rising), workSize));
            Memory work = scratch.doubles(workSize.get());
            gpu.callLibrary(
                    "cusolverDnDsyevd",
                    () -> cusolver.cusolverDnDsyevd(
                            handle,
                            WITH_VECTORS,
                            LOWER,
                            n,
                            doubles(columns),
                            n,
                            doubles(rising),
                            doubles(work),
                            workSize.get(),
                            ints(failed)));
            if (device.isSet(failed)) {
                throw new ArithmeticException("the eigenvalues did not converge");
            }
            device.kernels.run("arrangeEigen", Grid.byRow(vectors), rising, columns, values, vectors);
        }
    }

    private static Memory widen(CudaDevice device, View matrix, Memory notFinite, Scratch scratch) {
        Memory columns = scratch.doubles(matrix.size());
        device.kernels.run("widen", Grid.visiting(matrix), matrix, columns, notFinite);
        return columns;
    }
}
