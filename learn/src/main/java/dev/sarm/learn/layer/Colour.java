package dev.sarm.learn.layer;

import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.PixelMap;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;

/**
 * Splits each pixel into its luma y and its chroma, which is each channel less y, and weighs the two. A part with a weight
 * of 0 is left out. The luma of three channels is that of ITU-R BT.601, and of any other number their mean.
 */
record Colour(double luma, double chroma) implements LayerSpec {
    static Colour read(Settings settings) {
        Colour colour = new Colour(
                settings.withDefault("luma", 1).number("luma", 0, 1000),
                settings.withDefault("chroma", 0).number("chroma", 0, 1000));
        settings.check(colour.luma + colour.chroma > 0, "'luma' or 'chroma' must be above 0");
        return colour;
    }

    @Override
    public int leastSide() {
        return 1;
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        int channels = PatchSampler.length(input, 1);
        if (channels == 1 && luma == 1 && chroma == 0) {
            return Layer.identity(input);
        }
        IntToDoubleFunction share = channel -> channels == 3 ? PatchLearner.YUV[0][channel] : 1.0 / channels;
        int first = luma > 0 ? 1 : 0;
        Tensor rows = Tensor.table(
                first + (chroma > 0 ? channels : 0),
                channels,
                (row, channel) -> row < first
                        ? luma * share.applyAsDouble(channel)
                        : chroma * ((row - first == channel ? 1 : 0) - share.applyAsDouble(channel)));
        return new PixelMap(input, rows, Optional.empty());
    }
}
