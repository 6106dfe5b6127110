package dev.sarm.cuda;

import dev.sarm.spi.DeviceException;
import dev.sarm.spi.View;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A calculation with a known answer, which passes through each library and some of our kernels. */
final class SelfCheck {
    /** For L = (2, 0; 1, 3), the factor of L Lᵀ is L, and its DFT is (6, 0; −2, 4). */
    private static final double[] TRANSPOSED = {2, 1, 0, 3};

    private static final double[] SPECTRUM = {6, 0, 0, 0, -2, 0, 4, 0};

    private SelfCheck() {}

    static void run(Card card) {
        try (CudaDevice device = new CudaDevice(card, DType.FLOAT32, false);
                Scratch scratch = new Scratch(device)) {
            View square = scratch.matrix(2, 2);
            View spectrum = scratch.zeros(1, SPECTRUM.length);
            device.syrk(1, scratch.copyOf(Tensor.of(TRANSPOSED, 2, 2)), 0, square);
            if (device.cholesky(square)) {
                device.fft(2, 2, View.dense(square.start(), 1, 4), spectrum);
            }
            double[] found = new double[SPECTRUM.length];
            device.download(spectrum, DoubleBuffer.wrap(found));
            if (!IntStream.range(0, found.length).allMatch(i -> Math.abs(found[i] - SPECTRUM[i]) < 1e-5)) {
                throw new DeviceException(
                        "the GPU computed " + Arrays.toString(found) + " in place of " + Arrays.toString(SPECTRUM));
            }
        }
    }
}
