package dev.sarm.cpu;

import dev.sarm.spi.Memory;
import dev.sarm.spi.Owners;
import dev.sarm.spi.View;
import dev.sarm.tensor.Shape;
import java.nio.IntBuffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;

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

    View matrix(int rows, int columns) {
        return View.dense(zeros(rows, columns), rows, columns);
    }

    Memory ints(int count) {
        return hold(parts.allocator().ints(Math.max(1, count)));
    }

    Memory copyOf(int[] table) {
        Memory memory = ints(table.length);
        parts.write(IntBuffer.wrap(table), View.dense(memory, 1, table.length));
        return memory;
    }

    /** Builds something that will own new memory, and frees that memory if the building fails. */
    static <T> T handOver(CpuParts parts, Function<Allocations, T> owner) {
        return Owners.handOver(new Allocations(parts), Allocations::close, owner);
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
