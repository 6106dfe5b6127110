package dev.sarm.learn.layer;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.PixelMap;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Spectrum;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Product;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/**
 * Replaces the channels of each pixel, less their mean, by their leading principal components. The cost of the next
 * layer's filters is in proportion to the channels that are left.
 *
 * @param channels the most that are kept
 */
record Squeeze(int channels) implements LayerSpec {
    private static final int SAMPLE_PIXELS = 20_000;

    static Squeeze read(Settings settings) {
        return new Squeeze(settings.integer("channels", 1, 8192));
    }

    @Override
    public int leastSide() {
        return 1;
    }

    @Override
    public Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        try (Workspace scope = input.workspace().scope()) {
            Matrix pixels = PatchSampler.sample(scope, input, labels, 1, SAMPLE_PIXELS, FilterSource.PCA, random)
                    .rows();
            Matrix mean = Rows.center(scope, pixels);
            Matrix directions = Spectrum.ofRows(scope, pixels).vectors().rows(0, Math.min(channels, pixels.columns()));
            return Map.of(
                    "directions",
                    scope.download(directions),
                    "offsets",
                    scope.download(scope.multiply(Product.A_BT, mean, directions)));
        }
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        int given = PatchSampler.length(input, 1);
        int kept = Math.min(channels, given);
        return new PixelMap(
                input, weights.get("directions", kept, given), Optional.of(weights.get("offsets", 1, kept)));
    }
}
