package dev.sarm.spark;

import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.Serializable;
import java.nio.FloatBuffer;
import java.util.List;

/** Some samples in float32, with their labels. */
record RowBlock(PackedTensor samples, List<String> labels) implements Serializable {
    static RowBlock of(List<float[]> rows, List<String> labels) {
        return new RowBlock(new PackedTensor(stack(rows, Shape.of(rows.get(0).length))), List.copyOf(labels));
    }

    static Tensor stack(List<float[]> rows, Shape shape) {
        return Tensor.build(
                DType.FLOAT32, shape.times(rows.size()), values -> rows.forEach(((FloatBuffer) values)::put));
    }
}
