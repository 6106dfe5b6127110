package dev.sarm.learn.layer;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Standardization;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Takes the first axis of a sample for time and the others for channels, and gives a map of (time, 1, channels). Each
 * channel is standardised over all steps of all samples, so its units do not matter, and a series keeps its level and size.
 */
public record SeriesInput() implements LayerSpec {
    /** So few steps, of more than twice as many channels, are more likely the channels of a longer series. */
    private static final int FEW_STEPS = 8;

    private static Shape map(Shape sample) {
        int steps = sample.extent(0);
        int channels = sample.rowShape().size();
        require(
                steps > FEW_STEPS || channels <= 2 * steps,
                "series of %s steps and %s channels seem to have their channels first; store them as (n, time, channels)",
                steps,
                channels);
        require(steps > 1, "a series needs at least 2 steps, but each sample is %s", sample);
        return Shape.of(steps, 1, channels);
    }

    @Override
    public Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        Shape map = map(input.shape());
        int channels = map.extent(2);
        Moments moments = Moments.of(input, IntStream.range(0, input.count()).toArray());
        double[] means = new double[channels];
        double[] factors = new double[channels];
        for (int channel = 0; channel < channels; channel++) {
            double origin = moments.mean(channel);
            double mean = origin + average(map, channel, at -> moments.mean(at) - origin);
            double deviation = Math.sqrt(average(
                    map, channel, at -> Math.pow(moments.deviation(at), 2) + Math.pow(moments.mean(at) - mean, 2)));
            means[channel] = mean;
            factors[channel] = deviation > 0 ? 1 / deviation : 0;
        }
        return Map.of("mean", Tensor.of(means, channels), "factors", Tensor.of(factors, channels));
    }

    private static double average(Shape map, int channel, IntToDoubleFunction valueAt) {
        return IntStream.range(0, map.extent(0))
                .mapToDouble(step -> valueAt.applyAsDouble(step * map.extent(2) + channel))
                .average()
                .orElseThrow();
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        Shape map = map(input);
        return new Standardization(
                map, atEachStep(map, weights, "mean"), Optional.of(atEachStep(map, weights, "factors")));
    }

    private static Tensor atEachStep(Shape map, Weights weights, String name) {
        Tensor channels = weights.get(name, map.extent(2));
        return Tensor.table(1, map.size(), (_, at) -> channels.get(at % map.extent(2)));
    }
}
