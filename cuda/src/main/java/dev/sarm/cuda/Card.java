package dev.sarm.cuda;

import dev.sarm.tensor.DType;
import java.util.EnumMap;
import java.util.Map;

/** The GPU with its libraries and kernels, which the whole process shares. */
final class Card {
    final Gpu gpu = new Gpu();
    final Transfers transfers = new Transfers(gpu);
    final CuBlas blas = new CuBlas(gpu);
    final CuFft fft = new CuFft(gpu);
    final CuSolver solver = new CuSolver(gpu);
    final CuSparse sparse = new CuSparse(gpu);
    private final Map<DType, Kernels> kernels = new EnumMap<>(DType.class);

    synchronized Kernels kernels(DType dtype) {
        return kernels.computeIfAbsent(dtype, key -> new Kernels(gpu, dtype));
    }
}
