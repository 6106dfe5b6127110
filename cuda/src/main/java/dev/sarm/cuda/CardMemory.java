package dev.sarm.cuda;

import dev.sarm.spi.Memory;
import dev.sarm.tensor.DType;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;

/** An address on the card, with the size of the elements there. The processor cannot read it. */
record CardMemory(long address, int elementBytes) implements Memory {
    @Override
    public Memory plus(int elements) {
        return new CardMemory(address + (long) elements * elementBytes, elementBytes);
    }

    static long address(Memory memory) {
        return ((CardMemory) memory).address;
    }

    /** The form in which NVIDIA's libraries take it. The pointer owns nothing. */
    static FloatPointer floats(Memory memory) {
        return new FloatPointer(new OnCard(memory));
    }

    static DoublePointer doubles(Memory memory) {
        return new DoublePointer(new OnCard(memory));
    }

    static IntPointer ints(Memory memory) {
        return new IntPointer(new OnCard(memory));
    }

    /** How NVIDIA's libraries name a precision. */
    static int type(DType dtype) {
        return dtype == DType.FLOAT32 ? cudart.CUDA_R_32F : cudart.CUDA_R_64F;
    }

    private static final class OnCard extends Pointer {
        OnCard(Memory memory) {
            address = CardMemory.address(memory);
        }
    }
}
