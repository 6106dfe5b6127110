package dev.sarm.learn.flow;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.formula.Term;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;

/**
 * Space to depth: each square of stride × stride pixels becomes one pixel with all their channels, in the order (row,
 * column, channel). Rows and columns that do not fill a square are dropped.
 */
public record Fold(Shape input, int stride) implements Node {
    public Fold {
        require(
                input.extent(0) >= stride && input.extent(1) >= stride,
                "images of %s are smaller than the stride of %s",
                input,
                stride);
    }

    @Override
    public Shape output() {
        return Shape.of(input.extent(0) / stride, input.extent(1) / stride, stride * stride * input.extent(2));
    }

    /** Filters that do on folded images what these do at this stride. Their side is filled up with zeros. */
    public Tensor filters(Tensor bank) {
        int side = bank.shape().extent(1);
        int channels = input.extent(2);
        int folded = Math.ceilDiv(side, stride);
        int depth = output().extent(2);
        int count = bank.shape().extent(0);
        return Tensor.table(count, folded * folded * depth, (filter, tap) -> {
                    int within = tap % depth / channels;
                    int y = tap / depth / folded * stride + within / stride;
                    int x = tap / depth % folded * stride + within % stride;
                    return y < side && x < side ? bank.get(filter, y, x, tap % channels) : 0;
                })
                .reshape(count, folded, folded, depth);
    }

    @Override
    public Term formula(Term rows) {
        int height = output().extent(0);
        int width = output().extent(1);
        return rows.images(input)
                .apply("Slice", Term.indices(0, 0), Term.indices(height * stride, width * stride), Term.indices(1, 2))
                .reshape(Term.ANY, height, stride, width, stride * input.extent(2))
                .transpose(0, 1, 3, 2, 4)
                .rows(output().size());
    }

    @Override
    public Transform prepare(Workspace workspace) {
        int height = output().extent(0);
        int width = output().extent(1);
        int run = stride * input.extent(2);
        int line = input.rowShape().size();
        int kept = height * stride * line;
        BlockPool scratch = new BlockPool(workspace, kept, height * width * run);
        return (images, out) ->
                scratch.forEachBlock(images.rows(), workspace.blockRows(8L * kept), (first, buffers) -> {
                    int count = buffers[0].rows();
                    workspace.copy(images.rows(first, count).columns(0, kept), buffers[0]);
                    Matrix bands = buffers[0].reshape(count * height, stride * line);
                    Matrix pixels = out.rows(first, count).reshape(count * height * width, stride * run);
                    for (int row = 0; row < stride; row++) {
                        workspace.copy(
                                bands.columns(row * line, width * run), buffers[1].reshape(bands.rows(), width * run));
                        workspace.copy(buffers[1].reshape(pixels.rows(), run), pixels.columns(row * run, run));
                    }
                });
    }
}
