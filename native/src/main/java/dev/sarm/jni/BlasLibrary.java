package dev.sarm.jni;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.openblas.global.openblas_nolapack;

/**
 * The threads and the LAPACK of the very OpenBLAS that computes our products. JavaCPP's bindings for these would take
 * any other that the process has loaded, such as NumPy's.
 */
final class BlasLibrary {
    private static final int BY_COLUMNS = 102;

    /** LAPACK reads columns, so its upper triangle is the lower one of a row-major matrix. */
    private static final byte LOWER = 'U';

    private static final byte WITH_VECTORS = 'V';

    /** A lookup in the binding searches the library that it is linked to. */
    private static final SymbolLookup SYMBOLS =
            SymbolLookup.libraryLookup(Path.of(Loader.load(openblas_nolapack.class)), Arena.global());

    private BlasLibrary() {}

    /** Linking takes a while, so it waits for the first factorisation. */
    private static final class Lapack {
        static final MethodHandle CHOLESKY = link(
                "LAPACKE_dpotrf", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_BYTE, JAVA_INT, ADDRESS, JAVA_INT));
        static final MethodHandle EIGEN = link(
                "LAPACKE_dsyevd",
                FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_BYTE, JAVA_BYTE, JAVA_INT, ADDRESS, JAVA_INT, ADDRESS));
    }

    private static MethodHandle link(String name, FunctionDescriptor type) {
        return Linker.nativeLinker().downcallHandle(SYMBOLS.findOrThrow(name), type);
    }

    /** Its own threads would oversubscribe the cores, and overflow the JVM's small stacks in LAPACK. */
    static void loadWithOneThread() {
        if (!"1".equals(System.getenv("OPENBLAS_NUM_THREADS"))) {
            call(() -> {
                link("openblas_set_num_threads", FunctionDescriptor.ofVoid(JAVA_INT))
                        .invokeExact(1);
                return 0;
            });
        }
    }

    /** Returns LAPACK's status. */
    static int cholesky(double[] a, int n) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment matrix = arena.allocateFrom(JAVA_DOUBLE, a);
            int status = call(() -> (int) Lapack.CHOLESKY.invokeExact(BY_COLUMNS, LOWER, n, matrix, n));
            MemorySegment.ofArray(a).copyFrom(matrix);
            return status;
        }
    }

    /** Replaces the matrix by its eigenvectors, and returns LAPACK's status. */
    static int eigen(double[] a, int n, double[] values) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment matrix = arena.allocateFrom(JAVA_DOUBLE, a);
            MemorySegment found = arena.allocate(JAVA_DOUBLE, n);
            int status =
                    call(() -> (int) Lapack.EIGEN.invokeExact(BY_COLUMNS, WITH_VECTORS, LOWER, n, matrix, n, found));
            MemorySegment.ofArray(a).copyFrom(matrix);
            MemorySegment.ofArray(values).copyFrom(found);
            return status;
        }
    }

    private interface Call {
        int run() throws Throwable;
    }

    private static int call(Call call) {
        try {
            return call.run();
        } catch (RuntimeException | Error failure) {
            throw failure;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }
}
