package dev.sarm.cpu;

import dev.sarm.spi.View;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.util.function.ObjIntConsumer;

/** The single-threaded pieces that make a CPU backend of one precision. */
public record CpuParts(
        DType dtype,
        Allocator allocator,
        ElementKernels elements,
        TileKernels tiles,
        LinearAlgebra algebra,
        Fourier fourier) {

    /** Zeroed memory for a dense matrix. */
    View allocate(int rows, int columns) {
        return View.dense(allocator.values(Shape.of(rows, columns).size()), rows, columns);
    }

    void write(Buffer source, View target) {
        transfer(target, (piece, index) -> Buffers.copy(source, index, piece, 0, piece.limit()));
    }

    void read(View source, Buffer target) {
        transfer(source, (piece, index) -> Buffers.copy(piece, 0, target, index, piece.limit()));
    }

    void write(double[] values, View target) {
        write(DoubleBuffer.wrap(values), target);
    }

    double[] read(View source) {
        double[] values = new double[source.size()];
        read(source, DoubleBuffer.wrap(values));
        return values;
    }

    /** Visits each contiguous piece of a view with its row-major index. Pieces stay far below a buffer's 2 GiB. */
    private void transfer(View view, ObjIntConsumer<Buffer> action) {
        int runs = view.isDense() ? 1 : view.rows();
        int length = view.size() / runs;
        for (int run = 0; run < runs; run++) {
            for (int done = 0, count; done < length; done += count) {
                count = Math.min(length - done, 1 << 26);
                action.accept(
                        allocator.buffer(view.start().plus(run * view.stride() + done), count), run * length + done);
            }
        }
    }
}
