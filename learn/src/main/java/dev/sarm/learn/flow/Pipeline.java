package dev.sarm.learn.flow;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Layers prepared in a workspace. Samples pass through all of them in blocks, so no layer's whole output is held. */
public final class Pipeline {
    /** No layer's wish for many rows makes a block larger than this. */
    private static final int MOST_BLOCK_VALUES = 1 << 22;

    private final Workspace workspace;
    private final Shape input;
    private final List<Layer> layers;
    private final List<Transform> transforms;
    private final int blockRows;
    private final BlockPool inputs;
    private final BlockPool outputs;

    public Pipeline(Workspace workspace, Shape input, List<Layer> layers) {
        this(
                workspace,
                input,
                layers,
                layers.stream().map(layer -> layer.prepare(workspace)).toList());
    }

    private Pipeline(Workspace workspace, Shape input, List<Layer> layers, List<Transform> transforms) {
        this.workspace = workspace;
        this.input = input;
        this.layers = List.copyOf(layers);
        this.transforms = transforms;
        int[] widths = Stream.concat(Stream.of(input), layers.stream().map(Layer::output))
                .mapToInt(Shape::size)
                .toArray();
        if (!transforms.isEmpty() && transforms.get(0) instanceof Intake) {
            widths[0] = 1; // The samples never lie in a block.
        }
        int widest = Arrays.stream(widths).max().orElseThrow();
        int wanted = layers.stream().mapToInt(Layer::leastBlockRows).max().orElse(1);
        int liked = workspace.blockRows(widest, widths[0]);
        blockRows = Math.max(liked, Math.min(wanted, MOST_BLOCK_VALUES / Math.max(1, widest)));
        inputs = new BlockPool(workspace, Arrays.copyOf(widths, layers.size()));
        outputs = new BlockPool(workspace, widths[layers.size()]);
    }

    /** The same prepared layers, less the last. */
    public Pipeline withoutLastLayer() {
        return new Pipeline(
                workspace, input, layers.subList(0, layers.size() - 1), transforms.subList(0, layers.size() - 1));
    }

    Pipeline followedBy(Workspace scope, Layer next) {
        return new Pipeline(
                scope,
                input,
                Stream.concat(layers.stream(), Stream.of(next)).toList(),
                Stream.concat(transforms.stream(), Stream.of(next.prepare(scope)))
                        .toList());
    }

    /** The output of the last layer for these samples, computed on demand. */
    public Features over(Samples samples, Progress progress) {
        return new Features(this, samples, progress, false);
    }

    /** The shape of one sample after the last layer. */
    public Shape output() {
        return layers.isEmpty() ? input : layers.getLast().output();
    }

    boolean changesShape() {
        return layers.stream().anyMatch(layer -> !layer.output().equals(input));
    }

    boolean isEmpty() {
        return layers.isEmpty();
    }

    Workspace workspace() {
        return workspace;
    }

    int blockRows() {
        return blockRows;
    }

    BlockPool outputs() {
        return outputs;
    }

    /** Takes at most one block of samples through every layer. */
    void apply(Samples samples, int[] positions, Matrix out) {
        inputs.use(out.rows(), buffers -> {
            IntFunction<Matrix> before = layer -> layer < buffers.length ? buffers[layer] : out;
            int layer = 0;
            if (!transforms.isEmpty() && transforms.get(0) instanceof Intake intake) {
                intake.reader().read(samples, positions, before.apply(++layer));
            } else {
                workspace.upload(samples.readFinite(positions, workspace.dtype()), before.apply(0));
            }
            for (; layer < transforms.size(); layer++) {
                transforms.get(layer).apply(before.apply(layer), before.apply(layer + 1));
            }
        });
    }
}
