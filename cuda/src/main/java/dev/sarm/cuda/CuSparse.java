package dev.sarm.cuda;

import static dev.sarm.cuda.CardMemory.floats;
import static dev.sarm.cuda.CardMemory.ints;

import dev.sarm.spi.SparseView;
import dev.sarm.tensor.DType;
import org.bytedeco.cuda.cusparse.cusparseContext;
import org.bytedeco.cuda.global.cusparse;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.SizeTPointer;

/** Transposes sparse matrices. Compressed columns are the compressed rows of the transpose. */
final class CuSparse {
    private final Gpu gpu;
    private final cusparseContext handle = new cusparseContext();
    private final SizeTPointer workBytes = new SizeTPointer(1);

    CuSparse(Gpu gpu) {
        this.gpu = gpu;
        gpu.callLibrary("cusparseCreate", () -> cusparse.cusparseCreate(handle));
    }

    /** What the function and its query for working memory have in common. */
    private interface Conversion<T> {
        int call(
                cusparseContext handle,
                int rows,
                int columns,
                int nonZeros,
                Pointer values,
                IntPointer starts,
                IntPointer indices,
                Pointer newValues,
                IntPointer newStarts,
                IntPointer newIndices,
                int type,
                int action,
                int base,
                int algorithm,
                T work);
    }

    synchronized void transpose(CudaDevice device, SparseView in, SparseView out) {
        try (Scratch scratch = new Scratch(device)) {
            convert(cusparse::cusparseCsr2cscEx2_bufferSize, device.dtype, in, out, workBytes);
            Pointer work = floats(scratch.bytes(workBytes.get()));
            convert(cusparse::cusparseCsr2cscEx2, device.dtype, in, out, work);
        }
    }

    private <T> void convert(Conversion<T> function, DType dtype, SparseView in, SparseView out, T work) {
        gpu.callLibrary(
                "cusparseCsr2cscEx2",
                () -> function.call(
                        handle,
                        in.rows(),
                        in.columns(),
                        in.nonZeros(),
                        floats(in.values()),
                        ints(in.starts()),
                        ints(in.indices()),
                        floats(out.values()),
                        ints(out.starts()),
                        ints(out.indices()),
                        CardMemory.type(dtype),
                        cusparse.CUSPARSE_ACTION_NUMERIC,
                        cusparse.CUSPARSE_INDEX_BASE_ZERO,
                        cusparse.CUSPARSE_CSR2CSC_ALG1,
                        work));
    }
}
