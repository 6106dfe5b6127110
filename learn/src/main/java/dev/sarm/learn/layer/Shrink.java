package dev.sarm.learn.layer;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Resampling;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Shape;
import java.util.function.IntUnaryOperator;

/** Shrinks images that have more than side² pixels to that area, and keeps their aspect ratio. */
public record Shrink(int side) implements LayerSpec {
    static Shrink read(Settings settings) {
        return new Shrink(settings.integer("side", 8, 4096));
    }

    /** The (height, width) that images of this shape get. */
    public Shape size(Shape image) {
        double factor = Math.min(1, side / Math.sqrt((double) image.extent(0) * image.extent(1)));
        IntUnaryOperator extent = axis -> (int) Math.max(1, Math.floor(factor * image.extent(axis) + 1e-9));
        return Shape.of(extent.applyAsInt(0), extent.applyAsInt(1));
    }

    @Override
    public int leastSide() {
        return 1;
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        return layer(input);
    }

    Layer layer(Shape input) {
        require(input.rank() == 3, "shrinking needs images, but each sample is %s", input);
        Shape size = size(input);
        return Resampling.layer(input, size.extent(0), size.extent(1));
    }
}
