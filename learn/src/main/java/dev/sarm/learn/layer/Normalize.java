package dev.sarm.learn.layer;

import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.Random;

/** Divides each sample by its own size, so that what follows does not depend on its units. A blank sample stays blank. */
record Normalize(Measure by) implements LayerSpec {
    enum Measure {
        /** The largest magnitude. */
        PEAK,
        /** The Euclidean norm. */
        NORM
    }

    static Normalize read(Settings settings) {
        return new Normalize(settings.withDefault("by", "norm").choice("by", Measure.class));
    }

    @Override
    public Map<String, Tensor> fit(Features input, Random random) {
        return Map.of();
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        Reduction size = by == Measure.PEAK ? Reduction.PEAK : Reduction.NORM;
        return new Layer(input, workspace -> (in, out) -> Rows.divideBy(workspace, size, in, out));
    }
}
