package dev.sarm.io.support;

import dev.sarm.learn.support.SpillFile;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects bytes on the heap, and moves them to a temporary file once they are many. Closing it before it is finished frees that. */
public final class ByteSink implements AutoCloseable {
    private static final int CHUNK = 1 << 18;

    private final long heapLimit;
    private final List<byte[]> chunks = new ArrayList<>();
    private byte[] last = new byte[1 << 10];
    private int used;
    private long size;
    private @Nullable SpillFile file;
    private boolean finished;

    public ByteSink() {
        this(ByteSource.HEAP_LIMIT);
    }

    public ByteSink(long heapLimit) {
        this.heapLimit = heapLimit;
    }

    public long size() {
        return size;
    }

    public void write(byte[] bytes) {
        write(bytes, bytes.length);
    }

    /** In little-endian order. */
    public void write(Tensor values, DType dtype) {
        ByteBuffer bytes = ByteBuffer.allocate(
                        Shape.of(values.shape().size(), dtype.bytes()).size())
                .order(ByteOrder.LITTLE_ENDIAN);
        Buffers.copy(values.values(), 0, dtype.view(bytes), 0, values.shape().size());
        write(bytes.array());
    }

    public void write(byte[] bytes, int length) {
        for (int done = 0, step; done < length; done += step) {
            if (used == last.length) {
                grow();
            }
            step = Math.min(length - done, last.length - used);
            System.arraycopy(bytes, done, last, used, step);
            used += step;
            size += step;
        }
    }

    private void grow() {
        if (last.length < CHUNK) {
            last = Arrays.copyOf(last, 2 * last.length);
            return;
        }
        chunks.add(last);
        if (size > heapLimit) {
            spill();
        }
        last = new byte[CHUNK];
        used = 0;
    }

    private void spill() {
        SpillFile target = file == null ? new SpillFile() : file;
        file = target;
        chunks.forEach(chunk -> target.append(ByteBuffer.wrap(chunk)));
        chunks.clear();
    }

    /** All that was written, which outlives this sink. The collector closes any file. */
    public ByteSource finish() {
        finished = true;
        return view();
    }

    /** All that was written, until this sink is closed. Nothing may be written after this. */
    public ByteSource view() {
        chunks.add(last);
        if (file != null) {
            spill();
            return file::read;
        }
        return (position, target, offset, count) -> {
            for (int done = 0, step; done < count; done += step) {
                int within = (int) ((position + done) % CHUNK);
                step = Math.min(count - done, CHUNK - within);
                System.arraycopy(chunks.get((int) ((position + done) / CHUNK)), within, target, offset + done, step);
            }
        };
    }

    @Override
    public void close() {
        if (file != null && !finished) {
            file.close();
        }
    }
}
