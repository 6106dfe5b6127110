package dev.sarm.jni;

import dev.sarm.cpu.Allocator;
import dev.sarm.spi.Memory;
import dev.sarm.spi.Owners;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.tensor.DType;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Memory outside the heap, freed explicitly and never by the collector. */
final class NativeAllocator implements Allocator {
    private static final AtomicLong LIVE_BYTES = new AtomicLong();

    /** Clearing touches each page for the first time, which is worth a task for so many bytes. */
    private static final long CLEARED_BYTES = 1 << 19;

    private final DType dtype;
    private final int threads;
    private final Map<Long, Long> sizes = new ConcurrentHashMap<>();

    NativeAllocator(DType dtype, int threads) {
        this.threads = threads;
        this.dtype = dtype;
    }

    static long liveBytes() {
        return LIVE_BYTES.get();
    }

    @Override
    public Memory values(int count) {
        return allocate(count, dtype.bytes());
    }

    @Override
    public Memory bytes(int count) {
        return allocate(count, 1);
    }

    @Override
    public Memory ints(int count) {
        return allocate(count, Integer.BYTES);
    }

    @Override
    public ByteBuffer byteBuffer(Memory start, int count) {
        return NativeMemory.buffer(start, count);
    }

    @Override
    public IntBuffer intBuffer(Memory start, int count) {
        return NativeMemory.buffer(start, count).asIntBuffer();
    }

    private Memory allocate(int count, int elementBytes) {
        long bytes = (long) count * elementBytes;
        long address = CppKernels.allocate(bytes);
        if (address == 0) {
            throw new OutOfMemoryError("cannot allocate " + bytes + " bytes outside the heap");
        }
        sizes.put(address, bytes);
        LIVE_BYTES.addAndGet(bytes);
        return Owners.<Memory, Memory>handOver(new NativeMemory(address, elementBytes), this::free, memory -> {
            clear(address, bytes);
            return memory;
        });
    }

    private void clear(long address, long bytes) {
        if (bytes <= 2 * CLEARED_BYTES) {
            CppKernels.clear(address, bytes);
        } else {
            ThreadBudget.run(
                    threads,
                    (int) ((bytes - 1) / CLEARED_BYTES + 1),
                    piece -> CppKernels.clear(
                            address + piece * CLEARED_BYTES, Math.min(CLEARED_BYTES, bytes - piece * CLEARED_BYTES)));
        }
    }

    @Override
    public void free(Memory memory) {
        long address = NativeMemory.address(memory);
        LIVE_BYTES.addAndGet(-Objects.requireNonNull(sizes.remove(address), "the memory was already freed"));
        CppKernels.release(address);
    }

    @Override
    public Buffer buffer(Memory start, int count) {
        return dtype.view(NativeMemory.buffer(start, count));
    }
}
