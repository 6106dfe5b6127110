package dev.sarm.learn.data;

import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.DoubleBuffer;
import java.util.Objects;
import java.util.function.IntFunction;

/** Samples that are recordings of one shape. */
record RecordingSamples(int count, Shape shape, IntFunction<Recording> recordings) implements Samples {
    @Override
    public Recording recording(int position) {
        return recordings.apply(Objects.checkIndex(position, count));
    }

    @Override
    public Tensor read(int[] positions) {
        return Tensor.build(DType.FLOAT64, shape.times(positions.length), target -> {
            for (int i = 0; i < positions.length; i++) {
                double[] values = recording(positions[i]).read(0, shape.extent(0));
                Buffers.copy(DoubleBuffer.wrap(values), 0, target, i * shape.size(), shape.size());
            }
        });
    }
}
