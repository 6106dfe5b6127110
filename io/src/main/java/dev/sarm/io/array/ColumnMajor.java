package dev.sarm.io.array;

import dev.sarm.io.support.ByteSink;
import dev.sarm.io.support.ByteSource;
import dev.sarm.spi.Counts;
import dev.sarm.tensor.Shape;

/** Arrays whose first axis varies fastest, as Fortran and MATLAB store them. */
final class ColumnMajor {
    private static final int BLOCK_BYTES = 1 << 24;

    private ColumnMajor() {}

    /** Where the value at a row-major index lies. */
    static int index(Shape shape, int index) {
        int stored = 0;
        for (int axis = shape.rank() - 1, rest = index; axis >= 0; rest /= shape.extent(axis--)) {
            stored = stored * shape.extent(axis) + rest % shape.extent(axis);
        }
        return stored;
    }

    /** A row-major copy, made a block of samples at a time, since each sample is scattered over the whole array. */
    static ByteSource toRows(ArrayHeader header, ByteSource columns) {
        Shape shape = header.rowShape();
        int size = header.type().bytes();
        int rowBytes = shape.size() * size;
        int blockRows = Counts.evenSize(header.rows(), BLOCK_BYTES / rowBytes);
        byte[] block = new byte[blockRows * rowBytes];
        byte[] column = new byte[blockRows * size];
        try (ByteSink sink = new ByteSink()) {
            for (int first = 0, rows; first < header.rows(); first += rows) {
                rows = Math.min(blockRows, header.rows() - first);
                for (int index = 0; index < shape.size(); index++) {
                    columns.read(((long) index(shape, index) * header.rows() + first) * size, column, 0, rows * size);
                    for (int row = 0; row < rows; row++) {
                        System.arraycopy(column, row * size, block, row * rowBytes + index * size, size);
                    }
                }
                sink.write(block, rows * rowBytes);
            }
            return sink.finish();
        }
    }
}
