package dev.sarm.jni;

import dev.sarm.cpu.Allocator;
import dev.sarm.spi.Memory;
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

    private final DType dtype;
    private final Map<Long, Long> sizes = new ConcurrentHashMap<>();

    NativeAllocator(DType dtype) {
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
        return new NativeMemory(address, elementBytes);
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
