package dev.sarm.io.array;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.ByteSink;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;

/** Collects samples that arrive in batches, in float32 or as unsigned bytes: on the heap while they are few, and then in a temporary file. */
public final class SampleStore implements AutoCloseable {
    private final Shape shape;
    private final ByteSink sink;
    private final boolean holdsBytes;
    private int count;

    /** A store that keeps at most about so many bytes on the heap. */
    public SampleStore(Shape shape, boolean holdsBytes, long heapBytes) {
        sink = new ByteSink(heapBytes);
        this.shape = shape;
        this.holdsBytes = holdsBytes;
    }

    public boolean holdsBytes() {
        return holdsBytes;
    }

    /** Adds whole samples to a store of bytes. */
    public void add(byte[] batch) {
        sink.write(batch);
        count = Math.addExact(count, batch.length / shape.size());
    }

    /** Adds to a store of float32. */
    public void add(Tensor batch) {
        require(
                batch.shape().rowShape().size() == shape.size(),
                "samples of %s do not fit a store of %s",
                batch.shape().rowShape(),
                shape);
        sink.write(batch, DType.FLOAT32);
        count = Math.addExact(count, batch.shape().extent(0));
    }

    /** All that were added, which can be read until the store is closed. Nothing may be added after this. */
    public Samples samples() {
        return StoredArray.of(holdsBytes ? "|u1" : "<f4", count, shape, sink.view());
    }

    @Override
    public void close() {
        sink.close();
    }
}
