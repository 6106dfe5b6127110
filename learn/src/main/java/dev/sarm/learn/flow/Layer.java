package dev.sarm.learn.flow;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Convolution;
import dev.sarm.tensor.Shape;
import java.util.function.Function;

/**
 * A fitted function of one sample.
 *
 * @param output the shape of its result
 * @param leastBlockRows how many samples it needs at once to run at full speed, such as to pay for reading large weights
 * @param preparation makes its weights resident in a workspace
 */
public record Layer(Shape output, int leastBlockRows, Function<Workspace, Transform> preparation) {
    public Layer(Shape output, Function<Workspace, Transform> preparation) {
        this(output, 1, preparation);
    }

    /** This layer followed by another, a few samples at a time, so that the results in between stay small. */
    public Layer then(Layer next) {
        return new Layer(next.output, Math.max(leastBlockRows, next.leastBlockRows), workspace -> {
            Transform first = preparation.apply(workspace);
            Transform second = next.preparation.apply(workspace);
            BlockPool between = new BlockPool(workspace, output.size());
            return (in, out) -> between.forEachBlock(in.rows(), workspace.blockRows(output.size()), (start, middle) -> {
                first.apply(in.rows(start, middle[0].rows()), middle[0]);
                second.apply(middle[0], out.rows(start, middle[0].rows()));
            });
        });
    }

    public static Layer of(Convolution convolution) {
        return new Layer(convolution.output(), workspace -> workspace.prepare(convolution));
    }
}
