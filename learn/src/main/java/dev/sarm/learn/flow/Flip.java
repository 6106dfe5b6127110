package dev.sarm.learn.flow;

import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.tensor.Shape;
import java.util.stream.IntStream;

/**
 * The left-right mirror image.
 *
 * @param output the shape of an image
 */
public record Flip(Shape output) implements Node {
    @Override
    public Transform prepare(Workspace workspace) {
        int width = output.extent(1);
        return (images, out) -> {
            int pixels = images.rows() * output.extent(0) * width;
            workspace.gather(
                    images.reshape(pixels, output.extent(2)),
                    IntStream.range(0, pixels)
                            .map(pixel -> pixel + width - 1 - 2 * (pixel % width))
                            .toArray(),
                    out.reshape(pixels, output.extent(2)));
        };
    }
}
