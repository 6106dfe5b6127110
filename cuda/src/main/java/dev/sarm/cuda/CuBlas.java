package dev.sarm.cuda;

import dev.sarm.ops.Product;
import dev.sarm.spi.Operation;
import dev.sarm.spi.View;
import dev.sarm.tensor.DType;
import org.bytedeco.cuda.cublas.cublasContext;
import org.bytedeco.cuda.global.cublas;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.Pointer;

/** Matrix products. cuBLAS works by columns, so it is asked for cᵀ = op(b)ᵀ op(a)ᵀ. */
final class CuBlas {
    private final Gpu gpu;
    private final cublasContext handle = new cublasContext();
    private final DoublePointer first = new DoublePointer(1);
    private final DoublePointer second = new DoublePointer(1);

    CuBlas(Gpu gpu) {
        this.gpu = gpu;
        gpu.callLibrary("cublasCreate", () -> cublas.cublasCreate_v2(handle));
    }

    /** @param tf32 whether float32 operands may be rounded to 10 bits after the point */
    synchronized void gemm(
            DType dtype, boolean tf32, Product product, double alpha, View a, View b, double beta, View c) {
        int type = CardMemory.type(dtype);
        gpu.callLibrary(
                "cublasGemmEx",
                () -> cublas.cublasGemmEx(
                        handle,
                        transposing(product.transposesB()),
                        transposing(product.transposesA()),
                        c.columns(),
                        c.rows(),
                        product.transposesA() ? a.rows() : a.columns(),
                        scalar(dtype, alpha, first),
                        CardMemory.floats(b.start()),
                        type,
                        b.stride(),
                        CardMemory.floats(a.start()),
                        type,
                        a.stride(),
                        scalar(dtype, beta, second),
                        CardMemory.floats(c.start()),
                        type,
                        c.stride(),
                        arithmetic(dtype, tf32),
                        cublas.CUBLAS_GEMM_DEFAULT));
    }

    synchronized void gemmEach(DType dtype, boolean tf32, Operation.GemmEach each) {
        int type = CardMemory.type(dtype);
        int depth = each.depth();
        int rows = each.a().columns() / depth;
        int columns = each.b().columns() / depth;
        gpu.callLibrary(
                "cublasGemmStridedBatchedEx",
                () -> cublas.cublasGemmStridedBatchedEx(
                        handle,
                        transposing(each.product().transposesB()),
                        transposing(each.product().transposesA()),
                        columns,
                        rows,
                        depth,
                        scalar(dtype, 1, first),
                        CardMemory.floats(each.b().start()),
                        type,
                        each.product().transposesB() ? depth : columns,
                        each.b().stride(),
                        CardMemory.floats(each.a().start()),
                        type,
                        each.product().transposesA() ? rows : depth,
                        each.a().stride(),
                        scalar(dtype, 0, second),
                        CardMemory.floats(each.c().start()),
                        type,
                        columns,
                        each.c().stride(),
                        each.c().rows(),
                        arithmetic(dtype, tf32),
                        cublas.CUBLAS_GEMM_DEFAULT));
    }

    private static int transposing(boolean transposed) {
        return transposed ? cublas.CUBLAS_OP_T : cublas.CUBLAS_OP_N;
    }

    private static int arithmetic(DType dtype, boolean tf32) {
        int single = tf32 ? cublas.CUBLAS_COMPUTE_32F_FAST_TF32 : cublas.CUBLAS_COMPUTE_32F;
        return dtype == DType.FLOAT32 ? single : cublas.CUBLAS_COMPUTE_64F;
    }

    private static Pointer scalar(DType dtype, double value, DoublePointer place) {
        return dtype == DType.FLOAT32 ? new FloatPointer(place).put((float) value) : place.put(value);
    }
}
