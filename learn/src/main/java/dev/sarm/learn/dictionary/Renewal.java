package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.AtomConstraint;
import java.util.BitSet;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Random;

/** Starts wasted atoms again from the residuals of the worst-fitted signals. */
final class Renewal {

    private Renewal() {}

    /** Gives each wasted atom the direction of one large residual, or a random one if no residual is left. */
    static void reseed(
            Workspace workspace,
            BitSet wasted,
            Matrix residuals,
            Matrix atoms,
            AtomConstraint constraint,
            Random random) {
        if (wasted.isEmpty()) {
            return;
        }
        double[] norms = Rows.norms(workspace, residuals);
        PriorityQueue<Integer> worst = new PriorityQueue<>(
                Comparator.<Integer>comparingDouble(signal -> norms[signal]).thenComparingInt(signal -> -signal));
        int wanted = wasted.cardinality();
        for (int signal = 0; signal < norms.length; signal++) {
            if (norms[signal] > (worst.size() < wanted ? Float.MIN_NORMAL : norms[worst.element()])) {
                worst.add(signal);
            }
            if (worst.size() > wanted) {
                worst.remove();
            }
        }
        wasted.stream().forEach(atom -> {
            if (worst.isEmpty()) {
                workspace.upload(Sampling.uniform(1, atoms.columns(), random), atoms.row(atom));
            } else {
                workspace.copy(residuals.row(worst.remove()), atoms.row(atom));
            }
            Projection.apply(workspace, constraint, atoms.row(atom));
        });
    }
}
