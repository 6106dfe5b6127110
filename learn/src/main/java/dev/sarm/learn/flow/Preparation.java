package dev.sarm.learn.flow;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.BiConsumer;

/** Walks a {@link Layer}'s graph to make it run. A part that stands in several places is made resident once. */
final class Preparation {
    private final Workspace workspace;
    private final IdentityHashMap<Layer, Transform> prepared = new IdentityHashMap<>();

    Preparation(Workspace workspace) {
        this.workspace = workspace;
    }

    Transform of(Layer layer) {
        Transform transform = prepared.get(layer);
        if (transform == null) {
            transform = compose(layer);
            prepared.put(layer, transform);
        }
        return transform;
    }

    private Transform compose(Layer layer) {
        return switch (layer) {
            case Layer.Chain chain -> chain(chain);
            case Layer.Mean mean -> mean(mean);
            case Layer.Join join -> join(join);
            case Node node -> node.prepare(workspace);
        };
    }

    /** Writes the first layer's output for the samples from a given one on. */
    private interface Block {
        void fill(int start, Matrix middle);
    }

    private Transform chain(Layer.Chain chain) {
        Transform first = of(chain.first());
        Transform second = of(chain.second());
        int width = chain.first().output().size();
        BlockPool between = new BlockPool(workspace, width);
        BiConsumer<Block, Matrix> run =
                (block, out) -> between.forEachBlock(out.rows(), workspace.blockRows(width), (start, middle) -> {
                    block.fill(start, middle[0]);
                    second.apply(middle[0], out.rows(start, middle[0].rows()));
                });
        Transform both =
                (in, out) -> run.accept((start, middle) -> first.apply(in.rows(start, middle.rows()), middle), out);
        if (!(first instanceof Intake intake)) {
            return both;
        }
        return new Intake(
                both,
                (samples, positions, out) -> run.accept(
                        (start, middle) -> intake.reader()
                                .read(samples, Arrays.copyOfRange(positions, start, start + middle.rows()), middle),
                        out));
    }

    private Transform join(Layer.Join join) {
        List<Transform> branches = join.branches().stream().map(this::of).toList();
        BlockPool scratch = new BlockPool(
                workspace,
                join.branches().stream()
                        .mapToInt(branch -> branch.output().size())
                        .toArray());
        return (in, out) -> scratch.use(in.rows(), buffers -> {
            for (int index = 0, first = 0; index < buffers.length; first += buffers[index++].columns()) {
                branches.get(index).apply(in, buffers[index]);
                workspace.addScaled(
                        join.weights().get(index), buffers[index], 0, out.columns(first, buffers[index].columns()));
            }
        });
    }

    private Transform mean(Layer.Mean mean) {
        List<Transform> branches = mean.branches().stream().map(this::of).toList();
        BlockPool scratch = new BlockPool(workspace, mean.output().size());
        return (in, out) -> scratch.use(in.rows(), buffers -> {
            branches.get(0).apply(in, out);
            for (int done = 1; done < branches.size(); done++) {
                branches.get(done).apply(in, buffers[0]);
                workspace.addScaled(1.0 / (done + 1), buffers[0], done / (done + 1.0), out);
            }
        });
    }
}
