package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/** The atoms of an online fit and the sums that they are fitted to, resident in a workspace. */
final class OnlineState {
    /** ZᵀZ has the square of this many values. */
    static final int MOST_ATOMS = 32_768;

    /** After round t the past keeps the weight (1 − 1/t) to this power, so the last 1/FADING of a fit counts. */
    private static final double FADING = 16;

    /** In its first rounds a fit explores: it moves spare atoms, and forgets faster, since old sums hold the atoms back. */
    private static final int EXPLORING_ROUNDS = 256;

    /** An atom is dead when it has gone unused while the average one was used this often. */
    private static final double PATIENCE = 100;

    private static final int ROUNDS_PER_CHECK = 8;

    /** An atom that has moved needs so many rounds to find its place. */
    private static final int SETTLING_ROUNDS = 32;

    private final Workspace workspace;
    private final CodingProblem problem;
    private final Shape shape;
    private final Matrix atoms;
    private final Matrix codeGram;
    private final Matrix codeSignals;

    /** For each atom, how often the average atom was used since this one last was. */
    private final double[] idle;

    /** The sums are of signals and codes divided by this, so their squares neither overflow nor vanish. 0 until known. */
    private double unit;

    OnlineState(Workspace workspace, CodingProblem problem, Shape shape, Matrix atoms) {
        this.workspace = workspace;
        this.problem = problem;
        this.shape = shape;
        this.atoms = atoms;
        codeGram = workspace.zeros(atoms.rows(), atoms.rows());
        codeSignals = workspace.zeros(atoms.rows(), atoms.columns());
        idle = new double[atoms.rows()];
    }

    static OnlineState restore(Workspace workspace, CodingProblem problem, Shape shape, Weights stored) {
        int count = shape.extent(0);
        OnlineState state = new OnlineState(
                workspace, problem, shape, workspace.upload(stored.get(Checkpoint.ATOMS, shape.extents())));
        workspace.upload(stored.get("code_gram", count, count), state.codeGram);
        workspace.upload(stored.get("code_signals", count, shape.rowShape().size()), state.codeSignals);
        System.arraycopy(stored.get("idle", count).toDoubleArray(), 0, state.idle, 0, count);
        state.unit = stored.number("unit");
        return state;
    }

    Map<String, Tensor> arrays() {
        return Map.of(
                Checkpoint.ATOMS,
                workspace.download(atoms).reshape(shape.extents()),
                "code_gram",
                workspace.download(codeGram),
                "code_signals",
                workspace.download(codeSignals),
                "idle",
                Tensor.of(idle, idle.length),
                "unit",
                Tensor.of(new double[] {unit}, 1));
    }

    /** One round on a batch, which it overwrites. */
    void learn(Matrix batch, int round, int remaining, Random random) {
        unit = unit > 0 ? unit : Rows.largestNorm(workspace, batch);
        if (unit == 0) {
            return;
        }
        boolean exploring = round < EXPLORING_ROUNDS && remaining >= SETTLING_ROUNDS;
        SparseMatrix codes = Coding.encode(workspace, problem, atoms, batch);
        SparseMatrix users = codes.transposed();
        Coding.addSums(
                workspace,
                batch,
                codes,
                users,
                unit,
                StrictMath.pow(round / (round + 1.0), exploring ? exploringFading(batch.rows()) : FADING),
                codeGram,
                codeSignals);
        workspace.sparse().descendAtoms(codeGram, codeSignals, atoms);

        Optional<Likeness> likeness = remaining > 0 && round % ROUNDS_PER_CHECK == 0
                ? Optional.of(new Likeness(workspace, atoms, isSigned()))
                : Optional.empty();
        BitSet wasted = likeness.map(Likeness::duplicates).orElseGet(BitSet::new);
        for (int atom = 0; atom < idle.length; atom++) {
            idle[atom] = users.start(atom + 1) > users.start(atom)
                    ? 0
                    : idle[atom] + (double) Math.max(codes.rows(), codes.nonZeros()) / idle.length;
            wasted.set(atom, wasted.get(atom) || idle[atom] > PATIENCE);
        }
        boolean rebalance = likeness.isPresent() && exploring && round > 0;
        if (rebalance || !wasted.isEmpty()) {
            try (Workspace scope = workspace.scope()) {
                Matrix residuals = scope.zeros(batch.rows(), batch.columns());
                scope.addScaled(unit, batch, 0, batch);
                Coding.residuals(scope, batch, codes, atoms, residuals);
                if (rebalance) {
                    new Rebalancing(batch, codes, Rows.norms(scope, residuals))
                            .apply(scope, problem, atoms, likeness.orElseThrow(), wasted, random).stream()
                                    .forEach(this::forget);
                }
                Renewal.reseed(scope, wasted, residuals, atoms, random);
                wasted.stream().forEach(this::forget);
            }
        }
    }

    /** The more signals a batch has for each atom, the less of the past is needed to steady it. */
    private double exploringFading(int signals) {
        return FADING * Math.max(1, Math.min(8, 1.5 * signals / atoms.rows()));
    }

    private boolean isSigned() {
        return !(problem instanceof CodingProblem.ElasticNet net && net.nonNegative());
    }

    private void forget(int atom) {
        idle[atom] = 0;
        workspace.fill(0, codeSignals.row(atom));
        workspace.fill(0, codeGram.row(atom));
        workspace.fill(0, codeGram.columns(atom, 1));
    }
}
