package dev.sarm.learn.layer;

import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Standardization;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Subtracts each feature's mean, and may divide by its standard deviation over all samples.
 *
 * @param scale whether to divide; a constant feature then becomes zero
 * @param indicators whether a feature with only two values is divided by half their difference instead, so that a rare
 *     category does not outweigh all else
 * @param damping the share of the mean deviation that is added to each, so that a feature that hardly varies stays small
 */
record Standardize(boolean scale, boolean indicators, double damping) implements LayerSpec {
    /** A mean alone is settled by a sample. A deviation is not, since a feature may be seldom set. */
    private static final int SAMPLES_FOR_MEAN = 1024;

    static Standardize read(Settings settings) {
        return new Standardize(
                settings.withDefault("scale", true).flag("scale"),
                settings.withDefault("indicators", false).flag("indicators"),
                settings.optionalNumber("damping", 0, 1e4).orElse(0));
    }

    @Override
    public boolean readsManySamples() {
        return scale;
    }

    @Override
    public Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        int size = input.shape().size();
        int count = input.count();
        Moments moments = Moments.of(
                input,
                scale
                        ? IntStream.range(0, count).toArray()
                        : Sampling.distinct(count, Math.min(count, SAMPLES_FOR_MEAN), random));
        Tensor mean = Tensor.of(
                moments.precision(),
                IntStream.range(0, size).mapToDouble(moments::mean).toArray(),
                size);
        if (!scale) {
            return Map.of("mean", mean);
        }
        double floor = damping
                * IntStream.range(0, size)
                        .mapToDouble(moments::deviation)
                        .average()
                        .orElseThrow();
        double[] factors = IntStream.range(0, size)
                .mapToDouble(feature -> factor(input, moments, feature, floor))
                .toArray();
        return Map.of("mean", mean, "factors", Tensor.of(input.workspace().dtype(), factors, size));
    }

    /** A feature that is constant in only a part of the samples is kept, in units of its own size. */
    private double factor(Features input, Moments moments, int feature, double floor) {
        double size = Math.abs(moments.mean(feature));
        double deviation = moments.deviation(feature);
        // Stored values are exact, whereas a layer's output may vary by its rounding alone.
        double rounding = 2 * size * (input.areStored() ? DType.FLOAT64 : moments.precision()).epsilon();
        if (deviation <= rounding) {
            return input.isPartial() ? 1 / Math.max(1, size) : 0;
        }
        return (indicators && moments.hasTwoValues(feature)) ? 2 / moments.range(feature) : 1 / (deviation + floor);
    }

    @Override
    public Role role() {
        return Role.TRANSPARENT;
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        int size = input.size();
        return new Standardization(
                input,
                weights.get("mean", size).reshape(1, size),
                scale ? Optional.of(weights.get("factors", size).reshape(1, size)) : Optional.empty());
    }
}
