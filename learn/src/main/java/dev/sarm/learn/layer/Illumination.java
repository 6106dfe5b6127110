package dev.sarm.learn.layer;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.MapPooling;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Pooling;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.tensor.Shape;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/**
 * Removes slow changes of lighting. Light multiplies, so with G a Gaussian blur and m the mean of the image:
 *
 * <pre>
 * d = log(x / m + offset)      h = d − G d      out = h / √(G h² + floor)
 * </pre>
 *
 * @param deviation of the blur, in pixels
 */
record Illumination(double deviation, double offset) implements LayerSpec {
    /** Contrasts below the root of this, 3%, are not raised to full strength. */
    private static final double FLOOR = 1e-3;

    static Illumination read(Settings settings) {
        return new Illumination(
                settings.withDefault("deviation", 2).number("deviation", 0.5, 100),
                settings.withDefault("offset", 0.02).number("offset", 1e-4, 100));
    }

    @Override
    public int leastSide() {
        return 1;
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        require(input.rank() == 3, "an illumination layer needs images, but each sample is %s", input);
        MapPooling blur = new MapPooling(
                input, new Pooling(false, bells(input.extent(0)), bells(input.extent(1))), OptionalDouble.empty());
        return Layer.inBlocks(input, 8L * input.size(), workspace -> (scope, images) -> {
            Matrix detail = logarithms(scope, images);
            scope.addScaled(-1, blur.apply(scope, detail).output(), 1, detail);
            Matrix squares = scope.zeros(detail.rows(), detail.columns());
            scope.zip(Binary.MULTIPLY, detail, detail, squares);
            Matrix contrast = blur.apply(scope, squares).output();
            scope.zip(Binary.ADD, contrast, scope.row(FLOOR), contrast);
            scope.map(Unary.SQRT, contrast, contrast);
            scope.zip(Binary.DIVIDE, detail, contrast, detail);
            return detail;
        });
    }

    private Matrix logarithms(Workspace scope, Matrix images) {
        require(
                Arrays.stream(scope.reduceRows(Reduction.MIN, images)).allMatch(least -> least >= 0),
                "an illumination layer needs brightness, but an image has negative values");
        Matrix values = scope.zeros(images.rows(), images.columns());
        Rows.divideBy(scope, Reduction.SUM, images, values);
        scope.addScaled(images.columns(), values, 0, values);
        scope.zip(Binary.ADD, values, scope.row(offset), values);
        scope.map(Unary.LOG, values, values);
        return values;
    }

    private List<Pooling.Window> bells(int extent) {
        return IntStream.range(0, extent)
                .mapToObj(centre -> PoolSpec.bell(extent, centre, deviation))
                .toList();
    }
}
