package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.AtomConstraint;
import dev.sarm.ops.Binary;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Carries unit atoms on along their last move. Alternating between codes and atoms creeps where atoms are alike. */
final class Momentum {
    private static final String VELOCITY = "velocity";
    private static final double SHARE = 0.8;

    private final Workspace workspace;
    private final Matrix atoms;
    private final AtomConstraint constraint;
    private final Matrix before;
    private final Matrix velocity;

    /** Starts from rest, or as a checkpoint says. */
    Momentum(Workspace workspace, Matrix atoms, AtomConstraint constraint, Optional<Checkpoint> from) {
        this.workspace = workspace;
        this.atoms = atoms;
        this.constraint = constraint;
        before = workspace.zeros(atoms.rows(), atoms.columns());
        velocity = workspace.zeros(atoms.rows(), atoms.columns());
        from.flatMap(checkpoint -> checkpoint.optional(VELOCITY, atoms.rows(), atoms.columns()))
                .ifPresent(stored -> workspace.upload(stored, velocity));
    }

    /** Moves the atoms ahead, lets the update correct them, and notes how far they went in all. */
    <T> T around(Supplier<T> update) {
        workspace.copy(atoms, before);
        workspace.addScaled(SHARE, velocity, 1, atoms);
        Projection.apply(workspace, constraint, atoms);
        T result = update.get();
        workspace.zip(Binary.SUBTRACT, atoms, before, velocity);
        return result;
    }

    void stop(int atom) {
        workspace.fill(0, velocity.row(atom));
    }

    void stopAll() {
        workspace.fill(0, velocity);
    }

    void saveTo(Map<String, Tensor> arrays) {
        arrays.put(VELOCITY, workspace.download(velocity));
    }
}
