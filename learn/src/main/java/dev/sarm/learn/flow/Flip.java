package dev.sarm.learn.flow;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.formula.Term;
import dev.sarm.tensor.Shape;
import java.util.stream.IntStream;

/**
 * The left-right mirror image.
 *
 * @param output the shape of an image
 */
public record Flip(Shape output) implements Node {
    @Override
    public Term formula(Term rows) {
        int width = output.extent(1);
        Term backwards =
                Term.indices(IntStream.range(0, width).map(x -> width - 1 - x).toArray());
        return rows.images(output).pick(2, backwards).rows(output.size());
    }

    @Override
    public Transform prepare(Workspace workspace) {
        int width = output.extent(1);
        int channels = output.extent(2);
        return (images, out) ->
                workspace.forEachBlock(images.rows(), workspace.blockRows(output.size()), (first, count) -> {
                    Matrix lines = images.rows(first, count).reshape(count * output.extent(0), width * channels);
                    Matrix flipped = out.rows(first, count).reshape(lines.rows(), lines.columns());
                    for (int x = 0; x < width; x++) {
                        workspace.copy(
                                lines.columns(x * channels, channels),
                                flipped.columns((width - 1 - x) * channels, channels));
                    }
                });
    }
}
