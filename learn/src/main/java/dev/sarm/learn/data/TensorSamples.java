package dev.sarm.learn.data;

import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.Buffer;
import java.util.Objects;
import java.util.stream.IntStream;

/** Samples that are the rows of a tensor. */
record TensorSamples(Tensor tensor) implements Samples {
    @Override
    public int count() {
        return tensor.shape().extent(0);
    }

    @Override
    public Shape shape() {
        return tensor.shape().rowShape();
    }

    @Override
    public Tensor read(int[] positions) {
        if (positions.length > 0
                && IntStream.range(0, positions.length).allMatch(i -> positions[i] == positions[0] + i)) {
            return tensor.rows(positions[0], positions.length);
        }
        int size = shape().size();
        Buffer source = tensor.values();
        return Tensor.build(tensor.dtype(), shape().times(positions.length), target -> {
            for (int i = 0; i < positions.length; i++) {
                Buffers.copy(source, Objects.checkIndex(positions[i], count()) * size, target, i * size, size);
            }
        });
    }
}
