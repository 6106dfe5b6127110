package dev.sarm.jni;

import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import java.nio.ByteBuffer;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.Pointer;

/** An address outside the heap, with the size of the elements there. */
record NativeMemory(long address, int elementBytes) implements Memory {
    @Override
    public Memory plus(int elements) {
        return new NativeMemory(address + (long) elements * elementBytes, elementBytes);
    }

    static long address(Memory memory) {
        return ((NativeMemory) memory).address;
    }

    static long address(View view) {
        return address(view.start());
    }

    static FloatPointer floats(Memory memory) {
        return new FloatPointer(new Borrowed(address(memory)));
    }

    static DoublePointer doubles(Memory memory) {
        return new DoublePointer(new Borrowed(address(memory)));
    }

    /** So many elements as bytes in the machine's order. */
    static ByteBuffer buffer(Memory memory, int count) {
        long bytes = (long) count * ((NativeMemory) memory).elementBytes;
        return new BytePointer(new Borrowed(address(memory))).capacity(bytes).asByteBuffer();
    }

    /** A pointer that owns nothing, so JavaCPP neither counts nor frees it. */
    private static final class Borrowed extends Pointer {
        Borrowed(long start) {
            address = start;
        }
    }
}
