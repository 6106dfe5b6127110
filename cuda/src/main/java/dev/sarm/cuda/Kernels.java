package dev.sarm.cuda;

import dev.sarm.spi.Counts;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.DType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.bytedeco.cuda.cudart.CUfunc_st;
import org.bytedeco.cuda.cudart.CUmod_st;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.SizeTPointer;

/** Launches the kernels of {@code sarm/kernels.cu} in one precision. */
final class Kernels {
    static final String SUFFIX = ".fatbin";
    static final Memory NULL = new CardMemory(0, 0);
    static final View NO_VIEW = new View(NULL, 0, 0, 0);

    private static final int MOST_ARGUMENT_BYTES = 512;

    private final Gpu gpu;
    private final CUmod_st module = new CUmod_st();
    private final BytePointer image;
    private final Map<String, CUfunc_st> functions = new HashMap<>();
    private final BytePointer packed = new BytePointer(MOST_ARGUMENT_BYTES);
    private final ByteBuffer arguments = packed.asByteBuffer().order(ByteOrder.nativeOrder());
    private final SizeTPointer packedSize = new SizeTPointer(1);
    private final PointerPointer<Pointer> launch = new PointerPointer<>(
            cudart.CU_LAUNCH_PARAM_BUFFER_POINTER,
            packed,
            cudart.CU_LAUNCH_PARAM_BUFFER_SIZE,
            packedSize,
            cudart.CU_LAUNCH_PARAM_END);

    Kernels(Gpu gpu, DType dtype) {
        this.gpu = gpu;
        try (InputStream in = Objects.requireNonNull(Kernels.class.getResourceAsStream(dtype + SUFFIX))) {
            image = new BytePointer(in.readAllBytes()); // The driver may read it again at a kernel's first use.
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        gpu.call(
                "loading the kernels, which need compute capability 8.0,",
                () -> cudart.cuModuleLoadData(module, image));
    }

    /**
     * Queues a kernel. An int, a boolean or an enum becomes a C int. A list becomes a struct, which is aligned
     * to 8 bytes unless all its fields are integers.
     */
    synchronized void run(String name, Grid grid, Object... values) {
        CUfunc_st function = functions.computeIfAbsent(name, this::find);
        arguments.clear();
        for (Object value : values) {
            put(value);
        }
        gpu.traffic.launches.increment();
        packedSize.put(arguments.position());
        if (grid.sharedBytes() > 0) {
            gpu.call(
                    name,
                    () -> cudart.cuFuncSetAttribute(
                            function, cudart.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, grid.sharedBytes()));
        }
        gpu.call(
                name,
                () -> cudart.cuLaunchKernel(
                        function, grid.blocks(), 1, 1, grid.threads(), 1, 1, grid.sharedBytes(), null, null, launch));
    }

    private CUfunc_st find(String name) {
        CUfunc_st function = new CUfunc_st();
        gpu.call(name, () -> cudart.cuModuleGetFunction(function, module, name));
        return function;
    }

    @SuppressWarnings("EnumOrdinal") // The C++ enums have the same order.
    private void put(Object value) {
        switch (value) {
            case View(Memory start, int rows, int columns, int stride) -> put(List.of(start, rows, columns, stride));
            case List<?> fields -> {
                boolean wide = !fields.stream().allMatch(Integer.class::isInstance);
                align(wide);
                fields.forEach(this::put);
                align(wide);
            }
            case Memory memory -> align(true).putLong(CardMemory.address(memory));
            case Long number -> align(true).putLong(number);
            case Double number -> align(true).putDouble(number);
            case Boolean flag -> arguments.putInt(flag ? 1 : 0);
            case Enum<?> constant -> arguments.putInt(constant.ordinal());
            default -> arguments.putInt((Integer) value);
        }
    }

    private ByteBuffer align(boolean wide) {
        return arguments.position(Counts.roundUp(arguments.position(), wide ? Long.BYTES : Integer.BYTES));
    }
}
