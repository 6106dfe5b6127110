package dev.sarm.cuda;

import dev.sarm.spi.DeviceException;
import dev.sarm.spi.Memory;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import org.bytedeco.cuda.cudart.CUctx_st;
import org.bytedeco.cuda.cudart.CUmemPoolHandle_st;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.SizeTPointer;

/** One card and its memory. All work joins one queue, the default stream, so it runs in the order of the calls. */
final class Gpu {
    /** An idle process keeps at most this share of the card, so that its next call need not wait for the driver. */
    private static final int IDLE_SHARE = 16;

    private final CUctx_st context = new CUctx_st();
    private final CUmemPoolHandle_st pool = new CUmemPoolHandle_st();
    private final int device;
    private final Map<Long, Long> sizes = new ConcurrentHashMap<>();
    private final AtomicLong liveBytes = new AtomicLong();

    final int processors;
    final int mostSharedBytes;

    /** All the card's memory. Blocks and methods follow this, so that results do not depend on other programs. */
    final long capacity;

    /** What other programs left free when this one began. */
    final long freeAtStart;

    final Traffic traffic = new Traffic();

    Gpu() {
        int[] first = new int[1];
        check("starting the CUDA driver", cudart.cuInit(0));
        check("finding a GPU", cudart.cuDeviceGet(first, Integer.getInteger(CudaBackend.DEVICE, 0)));
        device = first[0];
        check("opening the GPU", cudart.cuDevicePrimaryCtxRetain(context, device));
        processors = attribute(cudart.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
        mostSharedBytes = attribute(cudart.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
        try (SizeTPointer free = new SizeTPointer(1);
                SizeTPointer total = new SizeTPointer(1);
                LongPointer never = new LongPointer(new long[] {Long.MAX_VALUE})) {
            call("measuring the GPU's memory", () -> cudart.cuMemGetInfo(free, total));
            capacity = total.get();
            freeAtStart = free.get();
            call("finding the GPU's memory pool", () -> cudart.cuDeviceGetDefaultMemPool(pool, device));
            call(
                    "setting up the GPU's memory pool",
                    () -> cudart.cuMemPoolSetAttribute(pool, cudart.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, never));
        }
    }

    private int attribute(int which) {
        int[] value = new int[1];
        check("describing the GPU", cudart.cuDeviceGetAttribute(value, which, device));
        return value[0];
    }

    String name() {
        byte[] name = new byte[256];
        check("naming the GPU", cudart.cuDeviceGetName(name, name.length, device));
        return new String(name, StandardCharsets.UTF_8).trim();
    }

    /** Calls the driver from any thread. */
    void call(String purpose, IntSupplier driver) {
        check(purpose, inContext(driver));
    }

    /** Calls cuBLAS, cuFFT or cuSOLVER from any thread. Their handles serve one call at a time. */
    void callLibrary(String function, IntSupplier library) {
        traffic.launches.increment();
        int status = inContext(library);
        if (status != 0) {
            await(); // If the card itself has failed, the driver says why.
            throw new DeviceException(function + " failed on the GPU with status " + status);
        }
    }

    private synchronized int inContext(IntSupplier call) {
        int status = cudart.cuCtxSetCurrent(context);
        return status == cudart.CUDA_SUCCESS ? call.getAsInt() : status;
    }

    private static void check(String purpose, int status) {
        if (status != cudart.CUDA_SUCCESS) {
            BytePointer text = new BytePointer();
            boolean known = cudart.cuGetErrorString(status, text) == cudart.CUDA_SUCCESS;
            throw new DeviceException(purpose + " failed: " + (known ? text.getString() : "CUDA error " + status));
        }
    }

    /** Waits until the queue is empty. */
    void await() {
        traffic.waits.increment();
        call("work on the GPU", () -> cudart.cuStreamSynchronize(null));
    }

    /** Memory that holds anything. */
    Memory allocate(long count, int elementBytes) {
        long bytes = Math.max(1, count) * elementBytes;
        long[] address = new long[1];
        int status = inContext(() -> cudart.cuMemAllocAsync(address, bytes, null));
        if (status != cudart.CUDA_SUCCESS) {
            check(
                    "allocating " + (bytes >> 20) + " MB on the GPU beside " + (liveBytes() >> 20) + " MB in use",
                    status);
        }
        sizes.put(address[0], bytes);
        liveBytes.addAndGet(bytes);
        return new CardMemory(address[0], elementBytes);
    }

    Memory zeros(long count, int elementBytes) {
        Memory memory = allocate(count, elementBytes);
        call(
                "clearing GPU memory",
                () -> cudart.cuMemsetD8Async(CardMemory.address(memory), (byte) 0, count * elementBytes, null));
        return memory;
    }

    /** Work that is already queued may still use the memory. Freeing never throws, so that closing always ends. */
    void free(Memory memory) {
        long address = CardMemory.address(memory);
        liveBytes.addAndGet(-Objects.requireNonNull(sizes.remove(address), "the memory was already freed"));
        inContext(() -> cudart.cuMemFreeAsync(address, null));
    }

    /** Gives freed memory back to other programs, if none is in use. */
    void trimIfIdle() {
        if (liveBytes() == 0) {
            inContext(() -> cudart.cuStreamSynchronize(null));
            inContext(() -> cudart.cuMemPoolTrimTo(pool, freeAtStart / IDLE_SHARE));
        }
    }

    long liveBytes() {
        return liveBytes.get();
    }
}
