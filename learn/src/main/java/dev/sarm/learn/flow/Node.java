package dev.sarm.learn.flow;

import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.formula.NoFormulaException;
import dev.sarm.learn.formula.Term;
import java.util.Optional;
import java.util.stream.Stream;

/** One operation of a {@link Layer}'s graph. */
public non-sealed interface Node extends Layer {
    @Override
    Transform prepare(Workspace workspace);

    @Override
    default Term formula(Term rows) {
        throw new NoFormulaException();
    }

    /** Its resident form with a gradient, if it has one. */
    default Optional<Step> step(Workspace workspace) {
        return Optional.empty();
    }

    /** Whether its {@link #step} has parameters. */
    default boolean isTunable() {
        return false;
    }

    @Override
    default int leastBlockRows() {
        return 1;
    }

    @Override
    default Stream<Node> nodes() {
        return Stream.of(this);
    }

    /** An operation with no parameters that is defined once, by its step, and runs in blocks. */
    interface Traceable extends Node {
        Step traced(Workspace workspace);

        /** About how many values it needs for each sample. */
        long width();

        @Override
        default Optional<Step> step(Workspace workspace) {
            return Optional.of(traced(workspace));
        }

        @Override
        default Transform prepare(Workspace workspace) {
            Step step = traced(workspace);
            return (in, out) -> workspace.mapBlocks(
                    width(), in, out, (scope, rows) -> step.apply(scope, rows).output());
        }
    }
}
