package dev.sarm.learn.flow;

import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.tensor.Shape;
import java.util.function.Function;

/** An operation that is given as code, and has no gradient. */
public record Routine(Shape output, int leastBlockRows, Function<Workspace, Transform> preparation) implements Node {
    public Routine(Shape output, Function<Workspace, Transform> preparation) {
        this(output, 1, preparation);
    }

    @Override
    public Transform prepare(Workspace workspace) {
        return preparation.apply(workspace);
    }
}
