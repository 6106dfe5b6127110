package dev.sarm.cuda;

import dev.sarm.ops.Product;
import dev.sarm.spi.View;
import dev.sarm.tensor.DType;
import org.bytedeco.cuda.cublas.cublasContext;
import org.bytedeco.cuda.global.cublas;
import org.bytedeco.cuda.global.cudart;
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
        boolean single = dtype == DType.FLOAT32;
        int type = single ? cudart.CUDA_R_32F : cudart.CUDA_R_64F;
        int singleArithmetic = tf32 ? cublas.CUBLAS_COMPUTE_32F_FAST_TF32 : cublas.CUBLAS_COMPUTE_32F;
        gpu.callLibrary(
                "cublasGemmEx",
                () -> cublas.cublasGemmEx(
                        handle,
                        product.transposesB() ? cublas.CUBLAS_OP_T : cublas.CUBLAS_OP_N,
                        product.transposesA() ? cublas.CUBLAS_OP_T : cublas.CUBLAS_OP_N,
                        c.columns(),
                        c.rows(),
                        product.transposesA() ? a.rows() : a.columns(),
                        scalar(single, alpha, first),
                        CardMemory.floats(b.start()),
                        type,
                        b.stride(),
                        CardMemory.floats(a.start()),
                        type,
                        a.stride(),
                        scalar(single, beta, second),
                        CardMemory.floats(c.start()),
                        type,
                        c.stride(),
                        single ? singleArithmetic : cublas.CUBLAS_COMPUTE_64F,
                        cublas.CUBLAS_GEMM_DEFAULT));
    }

    private static Pointer scalar(boolean single, double value, DoublePointer place) {
        return single ? new FloatPointer(place).put((float) value) : place.put(value);
    }
}
