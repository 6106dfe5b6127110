package dev.sarm.cpu;

import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.function.ObjIntConsumer;

/** The single-threaded pieces that make a CPU backend of one precision. */
public record CpuParts(
        DType dtype,
        Allocator allocator,
        ElementKernels elements,
        TileKernels tiles,
        SparseKernels sparse,
        GroupKernels groups,
        LinearAlgebra algebra,
        Fourier fourier) {

    /** The most elements in one buffer, far below its limit of 2 GiB. */
    static final int PIECE = 1 << 26;

    /** 1 / value, or 0 for a value so small that its reciprocal could overflow this precision. */
    double reciprocalOrZero(double value) {
        return Math.abs(value) < (dtype == DType.FLOAT32 ? Float.MIN_NORMAL : Double.MIN_NORMAL) ? 0 : 1 / value;
    }

    int[] readInts(Memory source, int count) {
        int[] values = new int[count];
        read(View.dense(source, 1, count), IntBuffer.wrap(values));
        return values;
    }

    void write(Buffer source, View target) {
        transfer(target, source, (piece, index) -> Buffers.copy(source, index, piece, 0, piece.limit()));
    }

    void read(View source, Buffer target) {
        transfer(source, target, (piece, index) -> Buffers.copy(piece, 0, target, index, piece.limit()));
    }

    void write(double[] values, View target) {
        write(DoubleBuffer.wrap(values), target);
    }

    double[] read(View source) {
        double[] values = new double[source.size()];
        read(source, DoubleBuffer.wrap(values));
        return values;
    }

    /** Visits each contiguous piece of a view as a buffer of the other's kind, with its row-major index.  */
    private void transfer(View view, Buffer other, ObjIntConsumer<Buffer> action) {
        int runs = view.isDense() ? 1 : view.rows();
        int length = view.size() / runs;
        for (int run = 0; run < runs; run++) {
            for (int done = 0, count; done < length; done += count) {
                count = Math.min(length - done, PIECE);
                Memory start = view.start().plus(run * view.stride() + done);
                action.accept(
                        other instanceof IntBuffer
                                ? allocator.intBuffer(start, count)
                                : other instanceof ByteBuffer
                                        ? allocator.byteBuffer(start, count)
                                        : allocator.buffer(start, count),
                        run * length + done);
            }
        }
    }
}
