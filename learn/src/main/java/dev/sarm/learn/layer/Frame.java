package dev.sarm.learn.layer;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.ByAspectRatio;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Resampling;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleFunction;

/**
 * Joined branches that see each picture at its own aspect ratio, with at most a given area. They are fitted on the samples
 * as they are stored, which is stretched to one shape.
 *
 * @param stretch whether to leave every picture in that shape
 */
public record Frame(Shrink shrink, LayerSpec branches, boolean stretch) implements LayerSpec {
    static Frame read(Settings settings) {
        return new Frame(
                Shrink.read(settings),
                Join.read(settings),
                settings.withDefault("stretch", false).flag("stretch"));
    }

    @Override
    public int leastSide() {
        return Math.max(1, branches.leastSide());
    }

    @Override
    public Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        try (Workspace scope = input.workspace().scope()) {
            return branches.fit(input.through(scope, shrink.layer(input.shape())), labels, random);
        }
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        Shape size = shrink.layer(input).output();
        DoubleFunction<Layer> widened = factor -> {
            Layer resized = Resampling.layer(
                    input, scaled(size.extent(0), 1 / Math.sqrt(factor)), scaled(size.extent(1), Math.sqrt(factor)));
            return resized.then(branches.build(resized.output(), weights));
        };
        return stretch ? widened.apply(1) : new ByAspectRatio(input, widened.apply(1), widened);
    }

    /** A narrow side is not made so narrow that the filters would no longer fit. */
    private int scaled(int extent, double factor) {
        return (int) Math.max(Math.min(extent, leastSide()), Math.round(extent * factor));
    }

    @Override
    public Role role() {
        return Role.UNTUNABLE;
    }
}
