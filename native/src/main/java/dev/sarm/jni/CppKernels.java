package dev.sarm.jni;

import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Const;
import org.bytedeco.javacpp.annotation.Name;
import org.bytedeco.javacpp.annotation.Namespace;
import org.bytedeco.javacpp.annotation.NoException;
import org.bytedeco.javacpp.annotation.Platform;
import org.jspecify.annotations.Nullable;

/** The declarations of {@code sarm/kernels.hpp}, from which JavaCPP writes the JNI code. Addresses travel as longs. */
@Platform(include = "sarm/dispatch.hpp")
@Namespace("sarm")
@NoException
final class CppKernels {
    static {
        Loader.load();
    }

    private CppKernels() {}

    /** Memory that holds anything, or 0 if there is no memory. */
    static native @Cast("void*") long allocate(@Cast("std::size_t") long bytes);

    static native void clear(@Cast("void*") long address, @Cast("std::size_t") long bytes);

    static native void release(@Cast("void*") long address);

    static native @Const @Nullable Table findKernels(@Cast("sarm::InstructionSet") int set, int valueBytes);

    @Name("Kernels")
    static final class Table extends Pointer {
        Table(Pointer pointer) {
            super(pointer);
        }

        native int lanes();

        native void fill(int rows, int columns, double value, @Cast("void*") long out, int outStride);

        native void map(
                @Cast("sarm::Unary") int function,
                int rows,
                int columns,
                @Cast("void*") long in,
                int inStride,
                @Cast("void*") long out,
                int outStride);

        native void zip(
                @Cast("sarm::Binary") int function,
                int rows,
                int columns,
                @Cast("void*") long a,
                int aStride,
                @Cast("void*") long b,
                int bStride,
                boolean bIsColumn,
                @Cast("void*") long out,
                int outStride);

        native void addScaled(
                int rows,
                int columns,
                double alpha,
                @Cast("void*") long a,
                int aStride,
                double beta,
                @Cast("void*") long out,
                int outStride);

        native void transpose(
                int rows, int columns, @Cast("void*") long in, int inStride, @Cast("void*") long out, int outStride);

        native void reduceRows(
                @Cast("sarm::Reduction") int function,
                int rows,
                int columns,
                @Cast("void*") long in,
                int inStride,
                @Cast("void*") long out,
                int outStride);

        native void quantize(
                int rows,
                int columns,
                @Cast("void*") long in,
                int inStride,
                @Cast("void*") long low,
                @Cast("void*") long inverseStep,
                @Cast("void*") long bytes);

        native void dequantize(
                int rows,
                int columns,
                @Cast("void*") long bytes,
                @Cast("void*") long low,
                @Cast("void*") long step,
                @Cast("void*") long out,
                int outStride);

        native boolean pursue(
                int[] sizes,
                @Cast("void**") long[] addresses,
                boolean orderRecursive,
                double residual,
                @Cast("void*") long observed,
                int observedStride,
                @Cast("void*") long observedSquares);

        native boolean lasso(
                int[] sizes,
                @Cast("void**") long[] addresses,
                boolean nonNegative,
                @Cast("void*") long lambdas,
                @Cast("void*") long ridges,
                double residual,
                @Cast("void*") long observed,
                int observedStride);

        native void addProduct(
                double alpha,
                int rows,
                int columns,
                @Cast("void*") long starts,
                @Cast("void*") long indices,
                @Cast("void*") long values,
                @Cast("void*") long b,
                int bStride,
                @Cast("void*") long c,
                int cStride);

        native void addDots(
                double alpha,
                int length,
                int rows,
                @Cast("void*") long many,
                int manyStride,
                int others,
                @Cast("void*") long few,
                int fewStride,
                @Cast("void*") long out,
                int manyStep,
                int fewStep);

        native void addCombinations(
                double alpha,
                int rows,
                int depth,
                int columns,
                @Cast("void*") long weights,
                int rowStep,
                int depthStep,
                @Cast("void*") long b,
                int bStride,
                @Cast("void*") long c,
                int cStride);

        native void correlate(
                @Cast("void*") long signal,
                int count,
                int dimension,
                @Cast("void*") long atoms,
                int stride,
                @Cast("void*") long scales,
                @Cast("void*") long out);

        native void compact(
                int rows,
                int columns,
                @Cast("void*") long dense,
                int stride,
                @Cast("void*") long starts,
                @Cast("void*") long indices,
                @Cast("void*") long values);

        native void replaceAtom(
                int count,
                @Cast("void*") long indices,
                @Cast("void*") long values,
                @Cast("void*") long oldAtom,
                @Cast("void*") long newAtom,
                int length,
                @Cast("void*") long residuals,
                int stride);

        native void shrinkAndStamp(
                int filters,
                int responseStride,
                int channels,
                int side,
                int rowLength,
                int filterStride,
                int canvasStride,
                @Cast("void*") long weights,
                int pixels,
                @Cast("void*") long responses,
                double threshold,
                boolean signed,
                @Cast("void*") long codes,
                @Cast("void*") long canvas,
                @Cast("void*") long measures);

        native void addSpectralProduct(
                boolean conjugate,
                int rows,
                int columns,
                @Cast("void*") long a,
                int aStride,
                @Cast("void*") long b,
                int bStride,
                @Cast("void*") long out,
                int outStride);

        native void spread(
                int rows,
                int width,
                int channels,
                @Cast("void*") long image,
                int imageStride,
                @Cast("void*") long planes,
                int pitch,
                int planeStride);

        native void multiply(
                int batches,
                int batchStride,
                int rows,
                int depth,
                @Cast("void*") long offsets,
                int width,
                int outStride,
                @Cast("void*") long planes,
                @Cast("void*") long weights,
                @Cast("void*") long out);

        native void transformInput(
                int points,
                int step,
                int rows,
                int columns,
                int planeCount,
                int pitch,
                int planeStride,
                int transformedStride,
                @Cast("void*") long planes,
                @Cast("void*") long transformed);

        native void transformOutput(
                int points,
                int step,
                int rows,
                int columns,
                int productStride,
                int width,
                @Cast("void*") long products,
                @Cast("void*") long panel);

        native void addSquares(@Cast("void*") long panel, int pixels, int width, @Cast("void*") long sums);

        native void takeNorms(@Cast("void*") long sums, int pixels, double scale, @Cast("void*") long norms);

        native void threshold(
                @Cast("void*") long panel,
                int pixels,
                int width,
                @Cast("void*") long thresholds,
                @Cast("void*") long norms);

        native void pool(
                boolean maximum,
                boolean accumulate,
                int windows,
                @Cast("void*") long table,
                @Cast("void*") long weights,
                int length,
                int sourceStep,
                int targetStep,
                int batches,
                int sourceBatch,
                int targetBatch,
                @Cast("void*") long source,
                @Cast("void*") long target);

        native void finish(
                int cells,
                int filters,
                @Cast("void*") long pooled,
                int pooledStride,
                double rootOffset,
                @Cast("void*") long out);

        native void matchPatches(
                int side,
                int count,
                int rows,
                int columns,
                @Cast("void*") long guide,
                int width,
                int reference,
                int first,
                @Cast("void*") long distances,
                int pitch,
                @Cast("void*") long corners);

        native void cutPatches(
                @Cast("void*") long plane,
                int width,
                int side,
                @Cast("void*") long corners,
                int count,
                int length,
                @Cast("void*") long patches,
                int stride,
                @Cast("void*") long mean);

        native void multiplyPadded(
                int rows,
                int depth,
                int columns,
                double alpha,
                @Cast("void*") long a,
                int rowStep,
                int depthStep,
                @Cast("void*") long b,
                double beta,
                @Cast("void*") long c,
                @Cast("void*") long out,
                int stride);

        native void invertPadded(
                double ridge, int size, int columns, @Cast("void*") long a, int stride, @Cast("void*") long spare);

        native void pastePatches(
                int count,
                @Cast("void*") long patches,
                int stride,
                @Cast("void*") long mean,
                int side,
                @Cast("void*") long window,
                int windowStride,
                @Cast("void*") long corners,
                @Cast("void*") long plane,
                int width);
    }
}
