package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.atoms.CodeSums;
import dev.sarm.learn.atoms.Coding;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.AtomConstraint;
import dev.sarm.ops.CodingProblem;
import dev.sarm.spi.Lazy;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;

/** The atoms of an online fit and the sums that they are fitted to, resident in a workspace. */
final class OnlineState {
    /** ZᵀZ has the square of this many values. */
    static final int MOST_ATOMS = 32_768;

    /** After round t the past keeps the weight (1 − 1/t) to this power, so the last 1/FADING of a fit counts. */
    private static final double FADING = 16;

    /** In its first rounds a fit explores: it moves spare atoms, and forgets faster, since old sums hold the atoms back. */
    private static final int EXPLORING_ROUNDS = 256;

    /** A fit of fewer rounds loses more by exploring, in time and in what its sums forget, than it gains. */
    private static final int LEAST_ROUNDS_TO_EXPLORE = 192;

    /** An atom is dead when it has gone unused while the average one was used this often. */
    private static final double PATIENCE = 100;

    private static final int ROUNDS_PER_CHECK = 8;

    /** An atom that has moved needs so many rounds to find its place. */
    private static final int SETTLING_ROUNDS = 48;

    private final Workspace workspace;
    private final CodingProblem problem;
    private final AtomConstraint constraint;
    private final Shape shape;
    private final Matrix atoms;
    private final CodeSums sums;

    /** For each atom, how often the average atom was used since this one last was. */
    private final double[] idle;

    /** The sums are of signals and codes divided by this, so their squares neither overflow nor vanish. 0 until known. */
    private double unit;

    OnlineState(Workspace workspace, CodingProblem problem, AtomConstraint constraint, Shape shape, Matrix atoms) {
        this.workspace = workspace;
        this.problem = problem;
        this.constraint = constraint;
        this.shape = shape;
        this.atoms = atoms;
        sums = CodeSums.zeros(workspace, atoms.rows(), atoms.columns());
        idle = new double[atoms.rows()];
    }

    void restore(Weights stored) {
        sums.restore(stored);
        System.arraycopy(stored.get("idle", idle.length).toDoubleArray(), 0, idle, 0, idle.length);
        unit = stored.number("unit");
    }

    Map<String, Tensor> arrays() {
        Map<String, Tensor> arrays = new HashMap<>(sums.arrays());
        arrays.put(Checkpoint.ATOMS, workspace.download(atoms).reshape(shape.extents()));
        arrays.put("idle", Tensor.of(idle, idle.length));
        arrays.put("unit", Tensor.of(new double[] {unit}, 1));
        return arrays;
    }

    /** One round on a batch. */
    void learn(Matrix batch, int round, int remaining, Random random) {
        unit = unit > 0 ? unit : Rows.largestNorm(workspace, batch.columns(0, atoms.columns()));
        if (unit == 0) {
            return;
        }
        boolean exploring =
                round < EXPLORING_ROUNDS && remaining >= Math.max(SETTLING_ROUNDS, LEAST_ROUNDS_TO_EXPLORE - round);
        try (Workspace scope = workspace.scope()) {
            Coding coding = Coding.of(scope, problem, atoms, batch);
            sums.fade(StrictMath.pow(round / (round + 1.0), exploring ? exploringFading(batch.rows()) : FADING));
            BitSet used = sums.add(coding, unit);
            sums.descend(atoms, constraint);
            BitSet wasted = dead(used, Math.max(batch.rows(), coding.codes().nonZeros()));
            Supplier<Matrix> residuals = new Lazy<>(coding::residuals); // Made before any atom is moved.
            if (remaining > 0 && round % (exploring ? ROUNDS_PER_CHECK : 2 * ROUNDS_PER_CHECK) == 0) {
                Likeness likeness = new Likeness(scope, atoms, problem.signed());
                wasted.or(likeness.duplicates());
                if (exploring && round > 0) {
                    new Rebalancing(batch, coding.download(batch.rows()), Rows.norms(scope, residuals.get()))
                            .apply(scope, problem, constraint, atoms, likeness, wasted, random).stream()
                                    .forEach(this::forget);
                }
            }
            if (!wasted.isEmpty()) {
                Renewal.reseed(scope, wasted, residuals.get(), atoms, constraint, random);
                wasted.stream().forEach(this::forget);
            }
        }
    }

    /** Notes which atoms had any of so many uses, and returns those that have gone without for too long. */
    private BitSet dead(BitSet used, double uses) {
        BitSet dead = new BitSet();
        for (int atom = 0; atom < idle.length; atom++) {
            idle[atom] = used.get(atom) ? 0 : idle[atom] + uses / idle.length;
            dead.set(atom, idle[atom] > PATIENCE);
        }
        return dead;
    }

    /** The more signals a batch has for each atom, the less of the past is needed to steady it. */
    private double exploringFading(int signals) {
        return FADING * Math.max(1, Math.min(8, 1.5 * signals / atoms.rows()));
    }

    private void forget(int atom) {
        idle[atom] = 0;
        sums.forget(atom);
    }
}
