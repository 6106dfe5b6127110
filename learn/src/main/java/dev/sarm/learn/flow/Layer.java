package dev.sarm.learn.flow;

import dev.sarm.ops.Convolution;
import java.util.function.Function;
import dev.sarm.tensor.Shape;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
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

    public static Layer of(Convolution convolution) {
        return new Layer(convolution.output(), workspace -> workspace.prepare(convolution));
    }
}
