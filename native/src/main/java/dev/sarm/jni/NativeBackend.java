package dev.sarm.jni;

import dev.sarm.cpu.Allocator;
import dev.sarm.cpu.CpuDevice;
import dev.sarm.cpu.CpuParts;
import dev.sarm.cpu.ElementKernels;
import dev.sarm.spi.BackendProvider;
import dev.sarm.spi.Device;
import dev.sarm.tensor.DType;
import java.util.Collections;
import java.util.Locale;
import java.util.Optional;

/** The backend of OpenBLAS, FFTW and our C++ kernels. The kernels are those of the widest instruction set at hand. */
public final class NativeBackend implements BackendProvider {
    private final Optional<InstructionSet> forced;

    public NativeBackend() {
        forced = Optional.empty();
    }

    NativeBackend(InstructionSet set) {
        forced = Optional.of(set);
    }

    @Override
    public String name() {
        return "native";
    }

    @Override
    public int rank() {
        return 10;
    }

    @Override
    public Optional<String> unavailableReason() {
        return Libraries.FAILURE;
    }

    private InstructionSet instructionSet() {
        return forced.orElseGet(() -> Collections.max(InstructionSet.supported()));
    }

    @Override
    public String description() {
        return "OpenBLAS, FFTW and C++ kernels (" + instructionSet().name().toLowerCase(Locale.ROOT) + ")";
    }

    @Override
    public Device open(DType dtype, int threads) {
        CppKernels.Table cpp = instructionSet().kernels(dtype);
        Allocator allocator = new NativeAllocator(dtype, threads);
        ElementKernels elements = new NativeElements(cpp);
        return new CpuDevice(
                new CpuParts(
                        dtype,
                        allocator,
                        elements,
                        new NativeTiles(cpp, cpp.lanes()),
                        new NativeSparse(cpp),
                        new NativeGroups(cpp),
                        new OpenBlas(dtype, new ThinProducts(cpp)),
                        new Fftw(dtype, allocator, elements)),
                threads);
    }

    @Override
    public long offHeapBytes() {
        return NativeAllocator.liveBytes();
    }
}
