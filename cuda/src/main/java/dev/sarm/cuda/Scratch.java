package dev.sarm.cuda;

import dev.sarm.spi.Element;
import dev.sarm.spi.Memory;
import dev.sarm.spi.Owners;
import dev.sarm.spi.View;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Memory on the card that is freed together. Unless a method says otherwise, it holds anything at first. */
final class Scratch implements AutoCloseable {
    private final CudaDevice device;
    private final Gpu gpu;
    private final List<Memory> held = new ArrayList<>();

    Scratch(CudaDevice device) {
        this.device = device;
        gpu = device.card.gpu;
    }

    /** Builds something that will own new memory, and frees that memory if the building fails. */
    static <T> T handOver(CudaDevice device, Function<Scratch, T> owner) {
        return Owners.handOver(new Scratch(device), Scratch::close, owner);
    }

    Memory bytes(long count) {
        return hold(gpu.allocate(count, 1));
    }

    Memory ints(long count) {
        return hold(gpu.allocate(count, Integer.BYTES));
    }

    /** One int that is 0. */
    Memory flag() {
        return hold(gpu.zeros(1, Integer.BYTES));
    }

    Memory doubles(long count) {
        return hold(gpu.allocate(count, Double.BYTES));
    }

    Memory values(long count) {
        return hold(gpu.allocate(count, device.dtype.bytes()));
    }

    View matrix(int rows, int columns) {
        return View.dense(values(Shape.of(rows, columns).size()), rows, columns);
    }

    View zeros(int rows, int columns) {
        return View.dense(
                hold(device.allocate(Element.VALUE, Shape.of(rows, columns).size())), rows, columns);
    }

    /** With a row for each entry of the first axis. */
    View copyOf(Tensor tensor) {
        View copy = matrix(tensor.shape().extent(0), tensor.shape().rowShape().size());
        device.upload(tensor.values(), copy);
        return copy;
    }

    /** With no gaps between the rows. */
    View copyOf(View view) {
        View copy = matrix(view.rows(), view.columns());
        device.addScaled(1, view, 0, copy);
        return copy;
    }

    Memory copyOf(int[] table) {
        Memory copy = ints(table.length);
        device.upload(IntBuffer.wrap(table), View.dense(copy, 1, table.length));
        return copy;
    }

    private Memory hold(Memory memory) {
        held.add(memory);
        return memory;
    }

    @Override
    public void close() {
        held.forEach(gpu::free);
        held.clear();
    }
}
