package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.tensor.Shape;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;

/** How training features are stored, on the backend or as bytes. Storing may overwrite the matrix that it is given. */
enum Precision {
    EXACT {
        @Override
        long leastBytes(Workspace workspace, int rows, int columns) {
            return (long) rows * columns * workspace.dtype().bytes();
        }

        @Override
        Consumer<Matrix> keep(Workspace workspace, Matrix values) {
            Matrix kept = workspace.zeros(values.rows(), values.columns());
            workspace.copy(values, kept);
            return out -> workspace.copy(kept, out);
        }

        @Override
        ByteBuffer pack(Workspace workspace, Matrix values) {
            ByteBuffer bytes = ByteBuffer.allocate(
                    Shape.of(values.rows(), values.columns(), workspace.dtype().bytes())
                            .size());
            workspace.download(values, workspace.dtype().view(bytes.order(ByteOrder.nativeOrder())), 0);
            return bytes;
        }

        @Override
        void unpack(Workspace workspace, ByteBuffer bytes, Matrix out) {
            workspace.upload(workspace.dtype().view(bytes.order(ByteOrder.nativeOrder())), out);
        }
    },

    /** One byte a value, which takes a quarter of the memory of float32. */
    BYTES {
        @Override
        long leastBytes(Workspace workspace, int rows, int columns) {
            return (long) columns * (rows + 2 * workspace.dtype().bytes());
        }

        @Override
        Consumer<Matrix> keep(Workspace workspace, Matrix values) {
            return workspace.quantize(values)::restore;
        }

        @Override
        ByteBuffer pack(Workspace workspace, Matrix values) {
            try (Workspace scope = workspace.scope()) {
                return scope.quantize(values).toBytes();
            }
        }

        @Override
        void unpack(Workspace workspace, ByteBuffer bytes, Matrix out) {
            try (Workspace scope = workspace.scope()) {
                scope.quantized(bytes, out.rows(), out.columns()).restore(out);
            }
        }
    },

    /** Three bytes for each value that is not zero, always on the heap. */
    SPARSE {
        @Override
        long leastBytes(Workspace workspace, int rows, int columns) {
            return 1;
        }

        @Override
        Consumer<Matrix> keep(Workspace workspace, Matrix values) {
            ByteBuffer bytes = pack(workspace, values);
            return out -> unpack(workspace, bytes, out);
        }

        @Override
        ByteBuffer pack(Workspace workspace, Matrix values) {
            return PackedRows.pack(workspace, values);
        }

        @Override
        void unpack(Workspace workspace, ByteBuffer bytes, Matrix out) {
            PackedRows.unpack(workspace, bytes, out);
        }
    };

    /** The size of a block, as far as it is known beforehand. */
    abstract long leastBytes(Workspace workspace, int rows, int columns);

    /** A copy that lives in the workspace, as a way to write it out again. */
    abstract Consumer<Matrix> keep(Workspace workspace, Matrix values);

    abstract ByteBuffer pack(Workspace workspace, Matrix values);

    abstract void unpack(Workspace workspace, ByteBuffer bytes, Matrix out);
}
