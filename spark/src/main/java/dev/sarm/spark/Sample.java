package dev.sarm.spark;

import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.Serializable;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.OptionalDouble;

/**
 * The contents of one cell.
 *
 * @param aspectRatio of a picture before it was stretched, or 0 for a vector
 */
@SuppressWarnings("ArrayRecordComponent") // Samples are never compared.
record Sample(float[] values, double aspectRatio) implements Serializable {
    static Samples stack(List<Sample> samples, Shape shape) {
        return withAspectRatios(Samples.of(values(samples, shape)), aspectRatios(samples));
    }

    static Tensor values(List<Sample> samples, Shape shape) {
        return Tensor.build(
                DType.FLOAT32,
                shape.times(samples.size()),
                all -> samples.forEach(sample -> ((FloatBuffer) all).put(sample.values)));
    }

    /** @param ratios of all samples, or none at all */
    static Samples withAspectRatios(Samples stretched, double[] ratios) {
        return ratios.length == 0
                ? stretched
                : new Samples() {
                    @Override
                    public int count() {
                        return stretched.count();
                    }

                    @Override
                    public Shape shape() {
                        return stretched.shape();
                    }

                    @Override
                    public Tensor read(int[] positions) {
                        return stretched.read(positions);
                    }

                    @Override
                    public OptionalDouble aspectRatio(int position) {
                        return OptionalDouble.of(ratios[position]);
                    }
                };
    }

    /** None for vectors. A column holds either only those, or only pictures. */
    static double[] aspectRatios(List<Sample> samples) {
        return samples.stream()
                .mapToDouble(Sample::aspectRatio)
                .filter(ratio -> ratio > 0)
                .toArray();
    }
}
