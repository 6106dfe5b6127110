package dev.sarm.jvm;

import dev.sarm.spi.Memory;
import dev.sarm.spi.View;

/** A position in a primitive array. */
record HeapMemory(Object array, int index) implements Memory {
    @Override
    public Memory plus(int elements) {
        return new HeapMemory(array, index + elements);
    }

    static int offset(Memory memory) {
        return ((HeapMemory) memory).index;
    }

    /** Where a row of a view starts in its array. */
    static int offset(View view, int row) {
        return offset(view.start()) + row * view.stride();
    }

    static int[] ints(Memory memory) {
        return (int[]) ((HeapMemory) memory).array;
    }

    static byte[] bytes(Memory memory) {
        return (byte[]) ((HeapMemory) memory).array;
    }
}
