package dev.sarm.cpu;

import dev.sarm.ops.Binary;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.spi.Device;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;

/** The hot element-wise operations, with the meanings given in {@link Device}. */
public interface ElementKernels {
    void fill(double value, View out);

    void map(Unary function, View in, View out);

    void zip(Binary function, View a, View b, View out);

    void addScaled(double alpha, View a, double beta, View out);

    void transpose(View in, View out);

    void addSpectralProduct(boolean conjugate, View a, View b, View out);

    void reduceRows(Reduction function, View in, View out);

    void quantize(View in, View low, View inverseStep, Memory bytes);

    void dequantize(Memory bytes, View low, View step, View out);
}
