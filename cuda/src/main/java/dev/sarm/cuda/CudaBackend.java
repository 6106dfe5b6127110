package dev.sarm.cuda;

import dev.sarm.spi.BackendProvider;
import dev.sarm.spi.Device;
import dev.sarm.spi.DeviceException;
import dev.sarm.tensor.DType;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The backend for an NVIDIA GPU. It runs only when asked for by name. */
public final class CudaBackend implements BackendProvider {
    /** Set this system property to {@code true} to let float32 matrix products round their operands to TF32. */
    public static final String TF32 = "sarm.cuda.tf32";

    /** Set this system property, before the first use, to the number of a card other than the first, which is 0. */
    public static final String DEVICE = "sarm.cuda.device";

    @Override
    public String name() {
        return "cuda";
    }

    @Override
    public Optional<String> unavailableReason() {
        return Optional.ofNullable(Opened.ONCE.failure);
    }

    @Override
    public String description() {
        return card().gpu.name() + " with cuBLAS, cuFFT and cuSOLVER" + (Boolean.getBoolean(TF32) ? " (TF32)" : "");
    }

    @Override
    public Device open(DType dtype, int threads) {
        return new CudaDevice(card(), dtype, Boolean.getBoolean(TF32));
    }

    @Override
    public long offHeapBytes() {
        return card().gpu.liveBytes();
    }

    static Card card() {
        return Objects.requireNonNull(Opened.ONCE.card, Opened.ONCE.failure);
    }

    /** Opens the card when the backend is first asked for. */
    private record Opened(@Nullable Card card, @Nullable String failure) {
        static final Opened ONCE = open();

        private static Opened open() {
            if (CudaBackend.class.getResource(DType.FLOAT32 + Kernels.SUFFIX) == null) {
                return new Opened(null, "it was built without nvcc; install CUDA 13 and g++, and build again");
            }
            // As for the native backend: JavaCPP would count a host's memory as its own.
            System.getProperties().putIfAbsent("org.bytedeco.javacpp.maxPhysicalBytes", "0");
            try {
                Card card = new Card();
                SelfCheck.run(card);
                return new Opened(card, null);
            } catch (DeviceException failure) {
                return new Opened(null, failure.getMessage());
            } catch (LinkageError failure) {
                // The first attempt names the missing library, after the path of the binding that needed it.
                Throwable first = Objects.requireNonNullElse(failure.getCause(), failure);
                String cause = String.valueOf(first.getMessage()).replaceFirst("^/.*\\.so: ", "");
                return new Opened(
                        null, "it needs NVIDIA's driver, and CUDA 13's libraries on LD_LIBRARY_PATH (" + cause + ")");
            }
        }
    }
}
