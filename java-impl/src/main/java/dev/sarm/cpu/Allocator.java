package dev.sarm.cpu;

import dev.sarm.spi.Memory;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;

/** The memory that a CPU backend's kernels work on. */
public interface Allocator {
    /** So many zeros in the backend's precision. */
    Memory values(int count);

    Memory bytes(int count);

    Memory ints(int count);

    void free(Memory memory);

    /** A float or double buffer over values from {@link #values}. */
    Buffer buffer(Memory start, int count);

    /** A buffer over bytes from {@link #bytes}. */
    ByteBuffer byteBuffer(Memory start, int count);

    /** A buffer over ints from {@link #ints}. */
    IntBuffer intBuffer(Memory start, int count);
}
