package dev.sarm.cpu;

import dev.sarm.spi.Memory;
import java.nio.Buffer;

/** The memory that a CPU backend's kernels work on. */
public interface Allocator {
    /** So many zeros in the backend's precision. */
    Memory values(int count);

    Memory bytes(int count);

    /** A copy of a table. */
    Memory ints(int[] table);

    void free(Memory memory);

    /** A float or double buffer over values from {@link #values}. */
    Buffer buffer(Memory start, int count);
}
