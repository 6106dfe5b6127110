package dev.sarm.learn.layer;

import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Convolution;
import dev.sarm.tensor.Shape;
import java.util.function.Function;

/**
 * A fitted function of one sample.
 *
 * @param output the shape of its result
 * @param preparation makes its weights resident in a workspace
 */
public record Layer(Shape output, Function<Workspace, Transform> preparation) {
    public static Layer of(Convolution convolution) {
        return new Layer(convolution.output(), workspace -> workspace.prepare(convolution));
    }
}
