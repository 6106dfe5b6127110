package dev.sarm.learn.data;

import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.OptionalDouble;

/** Samples that are the rows of a tensor. */
record TensorSamples(Tensor tensor, List<OptionalDouble> aspectRatios) implements Samples {
    @Override
    public OptionalDouble aspectRatio(int position) {
        return aspectRatios.isEmpty() ? OptionalDouble.empty() : aspectRatios.get(position);
    }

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
        int consecutive = 0;
        while (consecutive < positions.length && positions[consecutive] == positions[0] + consecutive) {
            consecutive++;
        }
        if (consecutive > 0 && consecutive == positions.length) {
            return tensor.rows(positions[0], positions.length);
        }
        return new BufferSamples(tensor.values(), count(), shape()).read(positions);
    }
}
