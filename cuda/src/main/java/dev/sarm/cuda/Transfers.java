package dev.sarm.cuda;

import dev.sarm.spi.Counts;
import dev.sarm.spi.Memory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.ObjIntConsumer;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.BytePointer;

/** Copies between the heap and the card through a ring of page-locked memory, so that an upload need not wait for the queue. */
final class Transfers {
    private static final int RING_BYTES = 1 << 25;
    private static final int PIECE_BYTES = 1 << 22;
    private static final int ALIGNMENT = 256;

    private final Gpu gpu;
    private final BytePointer ring = new BytePointer();
    private final ByteBuffer bytes;
    private int used;

    Transfers(Gpu gpu) {
        this.gpu = gpu;
        gpu.call("locking memory for transfers", () -> cudart.cuMemHostAlloc(ring, RING_BYTES, 0));
        bytes = ring.capacity(RING_BYTES).asByteBuffer();
    }

    /** The writer fills each piece, which starts at the given element. */
    synchronized void upload(Memory target, int elements, ObjIntConsumer<ByteBuffer> writer) {
        inPieces(target, elements, (piece, first) -> {
            writer.accept(piece, first);
            long address = CardMemory.address(target.plus(first));
            gpu.call("copying to the GPU", () -> cudart.cuMemcpyHtoDAsync(address, ring, piece.capacity(), null));
        });
    }

    synchronized void download(Memory source, int elements, ObjIntConsumer<ByteBuffer> reader) {
        inPieces(source, elements, (piece, first) -> {
            long address = CardMemory.address(source.plus(first));
            gpu.call("copying from the GPU", () -> cudart.cuMemcpyDtoHAsync(ring, address, piece.capacity(), null));
            gpu.await();
            reader.accept(piece, first);
        });
    }

    int[] downloadInts(Memory source, int elements) {
        int[] values = new int[elements];
        download(
                source,
                elements,
                (piece, first) -> piece.asIntBuffer().get(values, first, piece.limit() / Integer.BYTES));
        return values;
    }

    /** Points the ring at each piece in turn. */
    private void inPieces(Memory memory, int elements, ObjIntConsumer<ByteBuffer> copy) {
        int elementBytes = ((CardMemory) memory).elementBytes();
        gpu.traffic.transfers.increment();
        for (int first = 0, length; first < elements; first += length) {
            length = Math.min(elements - first, PIECE_BYTES / elementBytes);
            if (used + length * elementBytes > RING_BYTES) {
                gpu.await();
                used = 0;
            }
            ByteBuffer piece = bytes.slice(used, length * elementBytes).order(ByteOrder.nativeOrder());
            ring.position(used);
            used += Counts.roundUp(piece.capacity(), ALIGNMENT);
            copy.accept(piece, first);
        }
    }
}
