package dev.sarm.learn.layer;

import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Delays;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * A patch layer along one axis. {@link Delays} makes a pixel of each patch, which a layer with patches of one pixel codes.
 *
 * @param scales if above 1, so many branches with atoms of their own, whose dilations grow by equal factors from the
 *     given one until a patch spans the series
 */
record AlongTime(int size, int stride, int dilation, int scales, LayerSpec coder) implements LayerSpec {
    /** Smoothed series change slowly, so wide scales skip patches, but keep this many within a dilation. */
    private static final int PATCHES_PER_DILATION = 4;

    private static final int LEAST_PATCHES = 100;

    static AlongTime read(Settings settings, int size, int stride, LayerSpec coder) {
        return new AlongTime(
                size,
                stride,
                settings.withDefault("dilation", 1).integer("dilation", 1, 1 << 24),
                settings.withDefault("scales", 1).integer("scales", 1, 64),
                coder);
    }

    private Join.Branch branch(int steps, int scale) {
        double growth = Math.max(1, (steps - 1.0) / Math.max(1, size - 1) / dilation);
        int own = (int) Math.round(dilation * StrictMath.pow(growth, scale / Math.max(1.0, scales - 1)));
        int skip = scales == 1 ? 1 : Math.min(own / PATCHES_PER_DILATION, steps / LEAST_PATCHES);
        LayerSpec delays = (input, _) -> new Delays(input, size, own, Math.max(stride, skip));
        return new Join.Branch(List.of(delays, coder), 1, false, false);
    }

    private Join over(Shape input) {
        return new Join(IntStream.range(0, scales)
                .mapToObj(scale -> branch(input.extent(0), scale))
                .toList());
    }

    @Override
    public Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        return over(input.shape()).fit(input, labels, random);
    }

    /** A single scale stays a series, for further layers. */
    @Override
    public Layer build(Shape input, Weights weights) {
        Layer.Join joined = over(input).build(input, weights);
        return scales == 1 ? joined.branches().getFirst() : joined;
    }

    @Override
    public Role role() {
        return Role.UNTUNABLE;
    }
}
