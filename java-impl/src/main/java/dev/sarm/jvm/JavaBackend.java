package dev.sarm.jvm;

import dev.sarm.cpu.CpuDevice;
import dev.sarm.spi.BackendProvider;
import dev.sarm.spi.Device;
import dev.sarm.tensor.DType;

/** The portable backend: Vector API kernels where the JVM allows, and plain loops where it does not. */
public final class JavaBackend implements BackendProvider {
    @Override
    public String name() {
        return "java";
    }

    @Override
    public int rank() {
        return 0;
    }

    @Override
    public String description() {
        return VectorSupport.OBSTACLE
                .map(obstacle -> "plain loops, because " + obstacle)
                .orElseGet(() -> "Vector API, " + FloatVectorTiles.bits() + " bits");
    }

    @Override
    public Device open(DType dtype, int threads) {
        boolean vectors = VectorSupport.OBSTACLE.isEmpty();
        return new CpuDevice(
                dtype == DType.FLOAT32 ? FloatParts.create(vectors) : DoubleParts.create(vectors), threads);
    }
}
