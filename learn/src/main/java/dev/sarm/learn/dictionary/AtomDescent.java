package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.SparseRows;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.atoms.Coding;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.AtomConstraint;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/** Moves all atoms at once towards the residuals of their users. It keeps two numbers for each atom. */
final class AtomDescent {
    /** A batch is a noisy guide, so steps shrink as the root of the rounds once there have been about so many. */
    private static final double EARLY_ROUNDS = 20;

    /** The weight of the past in an atom's mean energy. */
    private static final double MEMORY = 0.8;

    /** An atom is dead when it has gone unused while the average one was used this often. */
    private static final double PATIENCE = 100;

    private final Workspace workspace;
    private final Matrix atoms;
    private final AtomConstraint constraint;
    private final Matrix moves;
    private final Matrix residualRoom;
    private final Matrix changeRoom;

    /** For each atom: the fading mean of ‖z‖², and how often the average atom was used since this one last was. */
    private final double[] energies;

    private final double[] idle;

    /** Signals and codes count in this unit, so their squares neither overflow nor vanish. 0 until known. */
    private double unit;

    AtomDescent(
            Workspace workspace, Matrix atoms, AtomConstraint constraint, int batchSize, Optional<Checkpoint> from) {
        this.workspace = workspace;
        this.atoms = atoms;
        this.constraint = constraint;
        int count = atoms.rows();
        moves = workspace.zeros(count, atoms.columns());
        residualRoom = workspace.zeros(batchSize, atoms.columns());
        changeRoom = workspace.zeros(batchSize, atoms.columns());
        Optional<Weights> stored = from.map(Checkpoint::weights);
        energies = stored.map(weights -> weights.get("energies", count).toDoubleArray())
                .orElse(new double[count]);
        idle = stored.map(weights -> weights.get("idle", count).toDoubleArray()).orElse(new double[count]);
        unit = stored.map(weights -> weights.number("unit")).orElse(0.0);
    }

    void step(Coding batch, int round, int remaining, Random random) {
        unit = unit > 0 ? unit : Rows.largestNorm(workspace, batch.signals());
        if (unit == 0) {
            return;
        }
        Matrix residuals = residualRoom.rows(0, batch.signals().rows());
        batch.residuals(residuals);
        workspace.addScaled(1 / unit, residuals, 0, residuals);
        SparseRows users = batch.users();
        workspace.fill(0, moves);
        workspace.sparse().addProduct(1 / unit, users, residuals, moves);

        SparseMatrix uses = workspace.sparse().download(users, atoms.rows());
        double[] rates = rates(uses);
        double[] slopes = Rows.norms(workspace, moves);
        double slope = IntStream.range(0, rates.length)
                .mapToDouble(atom -> rates[atom] * slopes[atom] * slopes[atom])
                .sum();
        if (slope > 0) {
            Rows.scale(workspace, moves, rates);
            // Atoms that share their users would overshoot together, so a line search shortens the step.
            double step = Math.min(1, slope / curvature(batch)) / Math.sqrt(1 + round / EARLY_ROUNDS);
            workspace.addScaled(step * Stopping.stepShare(round, remaining), moves, 1, atoms);
            Projection.apply(workspace, constraint, atoms);
        }
        Renewal.reseed(workspace, dead(uses), residuals, atoms, constraint, random);
    }

    /** 1 / ‖z‖², but no more than is usual for the atom, so that one faint use cannot throw it about. */
    private double[] rates(SparseMatrix uses) {
        double[] coefficients = uses.values().toDoubleArray();
        double[] rates = new double[energies.length];
        for (int atom = 0; atom < rates.length; atom++) {
            double energy = 0;
            for (int at = uses.start(atom); at < uses.start(atom + 1); at++) {
                energy += (coefficients[at] / unit) * (coefficients[at] / unit);
            }
            energies[atom] = energies[atom] == 0 ? energy : MEMORY * energies[atom] + (1 - MEMORY) * energy;
            rates[atom] = energy > Float.MIN_NORMAL ? 1 / Math.max(energy, energies[atom]) : 0;
        }
        return rates;
    }

    /** ‖Z · moves‖². */
    private double curvature(Coding batch) {
        Matrix change = changeRoom.rows(0, batch.signals().rows());
        workspace.fill(0, change);
        workspace.sparse().addProduct(1 / unit, batch.codes(), moves, change);
        return Arrays.stream(Rows.norms(workspace, change))
                .map(norm -> norm * norm)
                .sum();
    }

    /** The atoms that have gone unused for too long, which it forgets. */
    private BitSet dead(SparseMatrix uses) {
        double usual = (double) Math.max(uses.columns(), uses.nonZeros()) / idle.length;
        BitSet dead = new BitSet();
        for (int atom = 0; atom < idle.length; atom++) {
            idle[atom] = uses.start(atom + 1) > uses.start(atom) ? 0 : idle[atom] + usual;
            if (idle[atom] > PATIENCE) {
                dead.set(atom);
                idle[atom] = 0;
                energies[atom] = 0;
            }
        }
        return dead;
    }

    void saveTo(Map<String, Tensor> arrays) {
        arrays.put("energies", Tensor.of(energies, energies.length));
        arrays.put("idle", Tensor.of(idle, idle.length));
        arrays.put("unit", Weights.of(unit));
    }
}
