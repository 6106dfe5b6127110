package dev.sarm.learn.flow;

import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.formula.NoFormulaException;
import dev.sarm.learn.formula.Term;
import dev.sarm.tensor.Shape;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** An operation that is given as code, and has no gradient. */
public record Routine(
        Shape output,
        int leastBlockRows,
        Function<Workspace, Transform> preparation,
        Optional<UnaryOperator<Term>> written)
        implements Node {
    public Routine(Shape output, int leastBlockRows, Function<Workspace, Transform> preparation) {
        this(output, leastBlockRows, preparation, Optional.empty());
    }

    public Routine(Shape output, Function<Workspace, Transform> preparation) {
        this(output, 1, preparation);
    }

    @Override
    public Term formula(Term rows) {
        return written.orElseThrow(NoFormulaException::new).apply(rows);
    }

    @Override
    public Transform prepare(Workspace workspace) {
        return preparation.apply(workspace);
    }
}
