package dev.sarm.cuda;

import dev.sarm.spi.Memory;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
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

    private static final class OnCard extends Pointer {
        OnCard(Memory memory) {
            address = CardMemory.address(memory);
        }
    }
}
