package dev.sarm.learn.layer;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.support.Progress;
import dev.sarm.spi.ScratchPool;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Layers prepared in a workspace. Samples pass through all of them in blocks, so no layer's whole output is held. */
public final class Pipeline {
    private final Workspace workspace;
    private final List<Shape> shapes;
    private final List<Transform> transforms;
    private final int blockRows;
    private final ScratchPool<List<Matrix>> inputs;

    public Pipeline(Workspace workspace, Shape input, List<Layer> layers) {
        this(
                workspace,
                Stream.concat(Stream.of(input), layers.stream().map(Layer::output))
                        .toList(),
                layers.stream()
                        .map(layer -> layer.preparation().apply(workspace))
                        .toList());
    }

    private Pipeline(Workspace workspace, List<Shape> shapes, List<Transform> transforms) {
        this.workspace = workspace;
        this.shapes = shapes;
        this.transforms = transforms;
        blockRows =
                workspace.blockRows(shapes.stream().mapToInt(Shape::size).max().orElseThrow());
        inputs = new ScratchPool<>(() -> shapes.stream()
                .limit(transforms.size())
                .map(shape -> workspace.zeros(blockRows, shape.size()))
                .toList());
    }

    /** The same prepared layers, less the last. */
    public Pipeline withoutLastLayer() {
        return new Pipeline(
                workspace, shapes.subList(0, transforms.size()), transforms.subList(0, transforms.size() - 1));
    }

    /** The output of the last layer for these samples, computed on demand. */
    public Features over(Samples samples, Progress progress) {
        return new Features(this, samples, progress);
    }

    Workspace workspace() {
        return workspace;
    }

    /** The shape of one sample after the last layer. */
    public Shape output() {
        return shapes.get(shapes.size() - 1);
    }

    int blockRows() {
        return blockRows;
    }

    /** Takes at most one block of samples through every layer. */
    void apply(Tensor block, Matrix out) {
        inputs.use(buffers -> {
            IntFunction<Matrix> before =
                    layer -> layer < buffers.size() ? buffers.get(layer).rows(0, out.rows()) : out;
            workspace.upload(block, before.apply(0));
            for (int layer = 0; layer < transforms.size(); layer++) {
                transforms.get(layer).apply(before.apply(layer), before.apply(layer + 1));
            }
        });
    }
}
