package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.AtomConstraint;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;

/** Turns directions into atoms that meet a constraint. */
final class Projection {
    private Projection() {}

    /**
     * Takes each row to the nearest such atom, in place, and leaves a row of zeros so. If atoms are non-negative, a row with
     * no positive value is negated first.
     */
    static void apply(Workspace workspace, AtomConstraint constraint, Matrix rows) {
        if (constraint == AtomConstraint.NON_NEGATIVE) {
            try (Workspace scope = workspace.scope()) {
                Matrix signs = scope.zeros(rows.rows(), 1);
                scope.reduceRows(Reduction.MAX, rows, signs);
                scope.map(Unary.STEP, signs, signs);
                scope.zip(Binary.SUBTRACT, signs, scope.row(0.5), signs);
                scope.zip(Binary.MULTIPLY, rows, signs, rows);
                scope.zip(Binary.MAX, rows, scope.zeros(1, 1), rows);
            }
        }
        Rows.divideBy(workspace, Reduction.NORM, rows, rows);
    }
}
