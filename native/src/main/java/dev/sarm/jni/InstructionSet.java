package dev.sarm.jni;

import dev.sarm.tensor.DType;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** The instruction sets that the C++ kernels are compiled for, narrowest first. */
@SuppressWarnings("EnumOrdinal") // The C++ enum has the same order.
enum InstructionSet {
    PORTABLE,
    AVX2,
    AVX512;

    /** Those that this processor has. */
    static List<InstructionSet> supported() {
        return Arrays.stream(values())
                .filter(set -> CppKernels.findKernels(set.ordinal(), Float.BYTES) != null)
                .toList();
    }

    CppKernels.Table kernels(DType dtype) {
        return Objects.requireNonNull(CppKernels.findKernels(ordinal(), dtype.bytes()));
    }
}
