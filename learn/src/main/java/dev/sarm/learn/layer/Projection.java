package dev.sarm.learn.layer;

import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Affine;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Budget;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/** Multiplies each flattened sample by a Gaussian matrix with unit rows. On faces these are the random-face features. */
record Projection(int size) implements LayerSpec {
    static Projection read(Settings settings) {
        return new Projection(settings.integer("size", 1, 65_536));
    }

    @Override
    public Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        Budget.reserve(
                input.workspace(),
                4L * size * input.shape().size(),
                "a projection of " + input.shape() + " to " + size + " values");
        return Map.of(
                "directions",
                Sampling.directions(size, input.shape().size(), random)
                        .as(input.workspace().dtype()));
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        return new Affine(
                weights.get("directions", size, input.size()), Tensor.of(new double[size], size), Optional.empty());
    }
}
