package dev.sarm.learn;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.flow.Layer;
import dev.sarm.tensor.Shape;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Averages the features of each image and of its mirror image. A head on them cannot tell the two apart, which is the aim
 * of training and testing on both, but it has no more rows to keep or to read.
 */
final class Mirror {
    private Mirror() {}

    /** x ↦ (f(x) + f(x mirrored)) / 2, where f is the given layers in order. */
    static Layer averaging(Shape image, List<Layer> layers) {
        require(image.rank() == 3, "'mirror' needs images, but each sample is %s", image);
        Layer features = layers.stream().reduce(Layer::then).orElse(new Layer(image, workspace -> workspace::copy));
        return new Layer(features.output(), features.leastBlockRows(), workspace -> {
            Transform compute = features.preparation().apply(workspace);
            BlockPool scratch =
                    new BlockPool(workspace, image.size(), features.output().size());
            return (in, out) -> scratch.use(in.rows(), buffers -> {
                flip(workspace, image, in, buffers[0]);
                compute.apply(buffers[0], buffers[1]);
                compute.apply(in, out);
                workspace.addScaled(0.5, buffers[1], 0.5, out);
            });
        });
    }

    private static void flip(Workspace workspace, Shape image, Matrix images, Matrix out) {
        int width = image.extent(1);
        int pixels = images.rows() * image.extent(0) * width;
        workspace.gather(
                images.reshape(pixels, image.extent(2)),
                IntStream.range(0, pixels)
                        .map(pixel -> pixel + width - 1 - 2 * (pixel % width))
                        .toArray(),
                out.reshape(pixels, image.extent(2)));
    }
}
