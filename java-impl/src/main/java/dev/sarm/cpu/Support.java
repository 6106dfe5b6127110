package dev.sarm.cpu;

import dev.sarm.tensor.DType;
import dev.sarm.tensor.StopReason;
import java.util.Arrays;
import java.util.Optional;

/**
 * The atoms that a pursuit has chosen for one unit signal. It keeps the Cholesky factor L of their Gram matrix, whose
 * rows give each atom in orthonormal directions, and the signal's amount of each direction.
 */
final class Support {
    private final double epsilon;
    private int[] atoms = new int[8];
    private double[][] factor = new double[8][];
    private double[] amounts = new double[8];
    private int count;
    private double energy = 1;

    /** The least squared pivot. */
    private double weakest = 1;

    Support(DType dtype) {
        epsilon = dtype.epsilon();
    }

    int count() {
        return count;
    }

    /** Only the first {@link #count} are in use. */
    int[] atoms() {
        return atoms;
    }

    double[] factorRow(int index) {
        return factor[index];
    }

    double amount(int index) {
        return amounts[index];
    }

    void add(int atom, double[] factorRow, double amount) {
        if (count == atoms.length) {
            atoms = Arrays.copyOf(atoms, 2 * count);
            factor = Arrays.copyOf(factor, 2 * count);
            amounts = Arrays.copyOf(amounts, 2 * count);
        }
        weakest = Math.min(weakest, factorRow[count] * factorRow[count]);
        energy -= amount * amount;
        atoms[count] = atom;
        factor[count] = factorRow;
        amounts[count++] = amount;
    }

    void clear() {
        count = 0;
        energy = 1;
        weakest = 1;
    }

    /** The least-squares coefficients of the unit atoms. */
    double[] coefficients() {
        return ofAtoms(Arrays.copyOf(amounts, count));
    }

    /** The combination of the unit atoms that makes the newest direction. */
    double[] lastDirection() {
        double[] unit = new double[count];
        unit[count - 1] = 1;
        return ofAtoms(unit);
    }

    /** Solves Lᵀ z = y in place. */
    private double[] ofAtoms(double[] values) {
        for (int j = count - 1; j >= 0; j--) {
            double[] row = factor[j];
            double coefficient = values[j] / row[j];
            values[j] = coefficient;
            for (int i = 0; i < j; i++) {
                values[i] -= coefficient * row[i];
            }
        }
        return values;
    }

    double dependent() {
        return PursuitBounds.dependent(epsilon);
    }

    double noise() {
        return PursuitBounds.noise(epsilon, Math.max(1, count) / weakest);
    }

    /** Why a pursuit with this target for its residual's norm ends here, if it does. */
    Optional<StopReason> end(double target, int capacity) {
        if (target >= 1 || PursuitBounds.reached(epsilon, energy, target)) {
            return Optional.of(StopReason.RESIDUAL);
        }
        return count == capacity ? Optional.of(StopReason.SPARSITY) : Optional.empty();
    }

    boolean isUnresolved(StopReason reason) {
        return reason == StopReason.NO_GAIN || PursuitBounds.isDoubtful(amounts, count, weakest);
    }
}
