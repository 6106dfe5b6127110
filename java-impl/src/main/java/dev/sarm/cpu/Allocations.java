package dev.sarm.cpu;

import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.Shape;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Memory that is freed together. */
final class Allocations implements AutoCloseable {
    private final CpuParts parts;
    private final Queue<Memory> held = new ConcurrentLinkedQueue<>();

    Allocations(CpuParts parts) {
        this.parts = parts;
    }

    /** Zeros, as many as the product of the extents. */
    Memory zeros(int... extents) {
        return hold(parts.allocator().values(Math.max(1, Shape.of(extents).size())));
    }

    Memory copyOf(double[] values) {
        Memory memory = zeros(values.length);
        parts.write(values, View.dense(memory, 1, values.length));
        return memory;
    }

    Memory copyOf(int[] table) {
        return hold(parts.allocator().ints(table));
    }

    private Memory hold(Memory memory) {
        held.add(memory);
        return memory;
    }

    @Override
    public void close() {
        held.forEach(parts.allocator()::free);
        held.clear();
    }
}
