package dev.sarm.learn.data;

import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.Buffer;
import java.nio.FloatBuffer;
import java.util.Objects;

/** Samples that follow each other in a buffer of floats or doubles. */
record BufferSamples(Buffer values, int count, Shape shape) implements Samples {
    @Override
    public Tensor read(int[] positions) {
        int size = shape.size();
        DType dtype = values instanceof FloatBuffer ? DType.FLOAT32 : DType.FLOAT64;
        return Tensor.build(dtype, shape.times(positions.length), target -> {
            for (int first = 0, end; first < positions.length; first = end) {
                end = first + 1;
                while (end < positions.length && positions[end] == positions[end - 1] + 1) {
                    end++;
                }
                Objects.checkFromIndexSize(positions[first], end - first, count);
                Buffers.copy(values, positions[first] * size, target, first * size, (end - first) * size);
            }
        });
    }
}
