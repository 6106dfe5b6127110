package dev.sarm.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.backend.Backend;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.conformance.BackendConformance;
import dev.sarm.conformance.Backends;
import dev.sarm.ops.Product;
import dev.sarm.spi.DeviceException;
import dev.sarm.spi.Memory;
import dev.sarm.tensor.Tensor;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The GPU against the definitions and against the Java backend. */
class CudaConformanceTest extends BackendConformance {
    @Override
    protected Backend backend() {
        return Backends.get("cuda");
    }

    @Override
    protected Optional<Backend> peer() {
        return Optional.of(Backends.get("java"));
    }

    @BeforeEach
    void skipWithoutAGpu() {
        backend();
    }

    @Test
    void runsOnlyByName() {
        assertThat(Backend.preferred().name()).isNotEqualTo("cuda");
    }

    @Test
    void runningOutOfMemoryIsAnExceptionAndLeavesTheCardUsable() {
        Gpu gpu = CudaBackend.card().gpu;
        assertThatThrownBy(() -> gpu.allocate(2 * gpu.capacity, 1))
                .isInstanceOf(DeviceException.class)
                .hasMessageContainingAll("MB on the GPU", "out of memory");
        SelfCheck.run(CudaBackend.card());
    }

    @Test
    void onlyCachesFollowTheMemoryThatIsFree() {
        Gpu gpu = CudaBackend.card().gpu;
        Memory held = gpu.allocate(gpu.capacity / 16, 1);
        try {
            Gpu crowded = new Gpu();
            assertThat(crowded.capacity).isEqualTo(gpu.capacity);
            assertThat(crowded.freeAtStart).isLessThanOrEqualTo(gpu.capacity - gpu.capacity / 16);
        } finally {
            gpu.free(held);
        }
    }

    @Test
    @Tag("card")
    void productsKeepAllBitsOfFloat32UnlessTf32IsAskedFor() {
        double value = 1 + 0x1p-20;
        assertThat(timesIdentity(value)).isEqualTo(value);
        System.setProperty(CudaBackend.TF32, "true");
        try {
            assertThat(timesIdentity(value)).isEqualTo(1);
        } finally {
            System.clearProperty(CudaBackend.TF32);
        }
    }

    private double timesIdentity(double value) {
        try (Workspace workspace = backend().open()) {
            Matrix values = workspace.upload(Tensor.table(512, 512, (i, j) -> value));
            Matrix identity = workspace.upload(Tensor.table(512, 512, (i, j) -> i == j ? 1 : 0));
            return workspace
                    .download(workspace.multiply(Product.A_B, values, identity))
                    .get(3, 5);
        }
    }
}
