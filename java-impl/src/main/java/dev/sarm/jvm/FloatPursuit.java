package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;

import dev.sarm.cpu.CodeBlock;
import dev.sarm.cpu.PackedAtoms;
import dev.sarm.cpu.PursuitBounds;
import dev.sarm.spi.Coded;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.StopReason;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Pursuit by Gram-Schmidt on the Gram matrix. Row j of the directions holds the products of the j-th orthonormal
 * direction with every atom, so its entries at the chosen atoms form the triangular factor. Signals are scaled to unit
 * norm, which makes every threshold relative. A group that shares its atoms is pursued as one signal, whose correlations
 * are the norms of its members'.
 */
final class FloatPursuit {
    private static final float EPSILON = (float) FloatParts.DTYPE.epsilon();
    private static final float DEPENDENT = (float) PursuitBounds.dependent(EPSILON);

    private final PackedAtoms atoms;
    private final FloatAtoms gram;
    private final FloatRows rows;
    private final boolean orderRecursive;
    private final int[] chosen;
    private final double[] amounts;

    /** For a group: at each step, each member's part of the amount. */
    private final double[] shares;

    private final float[] groupSteps;
    private final double[] inversePivots;
    private final float[] overlaps;

    private final float[] scales;

    /** From {@code start} on: the correlations, the remaining squared norms, the scores, and the rows of the directions. */
    private float[] state = new float[0];

    private int start;
    private int directions;
    private int directionRows;
    private int count;

    /** The signals in the present group. */
    private int width;

    /** The least squared pivot. */
    private double weakest;

    FloatPursuit(PackedAtoms atoms, CodeBlock block, boolean orderRecursive, FloatRows rows) {
        int capacity = block.capacity();
        this.atoms = atoms;
        this.rows = rows;
        this.orderRecursive = orderRecursive;
        gram = new FloatAtoms(atoms, capacity, rows);
        chosen = new int[capacity];
        amounts = new double[capacity];
        groupSteps = new float[Math.min(block.together(), block.rows())];
        shares = groupSteps.length == 1 ? amounts : new double[capacity * groupSteps.length];
        inversePivots = new double[capacity];
        overlaps = new float[capacity];

        scales = new float[atoms.padded()];
        reserve(Math.min(capacity, 32));
    }

    private void reserve(int newRows) {
        float[] larger = new float[Shape.of(newRows + 3, atoms.stride()).size() + FloatRows.ALIGNMENT_SLACK];
        int newStart = rows.alignedStart(larger);
        if (directionRows > 0) {
            System.arraycopy(state, start, larger, newStart, (directionRows + 3) * atoms.stride());
        }
        state = larger;
        start = newStart;
        directions = start + 3 * atoms.stride();
        directionRows = newRows;
    }

    @SuppressWarnings("EnumOrdinal")
    void run(CodeBlock block, double residual, @Nullable View observed, @Nullable Memory observedSquares) {
        int[] outcomes = HeapMemory.ints(block.outcomes());
        int written = 0;
        for (int row = 0; row < block.rows(); row += width) {
            width = Math.min(block.together(), block.rows() - row);
            double norm = array(block.norms())[row];
            for (int member = 1; member < width; member++) {
                norm = Math.hypot(norm, array(block.norms())[row + member]);
            }
            double bound = residual * Math.sqrt(width);
            if (observedSquares != null) {
                findScales(array(observedSquares), row * atoms.stride());
            }
            count = 0;
            weakest = 1;
            StopReason reason = residual > 0 && norm <= bound
                    ? StopReason.RESIDUAL
                    : norm < Float.MIN_NORMAL
                            ? StopReason.NO_GAIN
                            : select(
                                    array(block.correlations()),
                                    row * atoms.stride(),
                                    norm,
                                    bound / norm,
                                    observed == null ? null : observed.row(row));
            int flag = isUnresolved(reason, norm) ? Coded.UNRESOLVED : 0;
            solve();
            for (int member = 0; member < width; member++) {
                for (int i = 0; i < count; i++, written++) {
                    HeapMemory.ints(block.indices())[written] = chosen[i];
                    array(block.values())[written] =
                            (float) (norm * shares[i * width + member] * (observed == null ? 1 : scales[chosen[i]]));
                }
                outcomes[2 * (row + member)] = count;
                outcomes[2 * (row + member) + 1] = reason.ordinal() + flag;
            }
        }
    }

    /** Whether rounding may have hidden a gain, or decided more than a stray step. See {@link Coded}. */
    private boolean isUnresolved(StopReason reason, double norm) {
        return PursuitBounds.isDoubtful(amounts, count, weakest) || (reason == StopReason.NO_GAIN && norm > 0);
    }

    /** What gives each atom unit norm over the known values, or 0 if it has next to none there. */
    private void findScales(float[] squares, int at) {
        for (int j = 0; j < scales.length; j++) {
            scales[j] = squares[at + j] > EPSILON ? 1 / (float) Math.sqrt(squares[at + j]) : 0;
        }
    }

    private void rescale(float factor, float[] values, int at) {
        for (int j = 0; j < scales.length; j++) {
            values[at + j] *= factor * scales[j];
        }
    }

    private StopReason select(float[] products, int at, double norm, double target, @Nullable View observed) {
        int padded = atoms.padded();
        if (observed != null) {
            rescale(1, products, at);
        }
        int atom = begin(products, at, (float) (1 / norm));
        double energy = 1;
        while (atom >= 0) {
            double remaining = state[start + padded + atom];
            double inversePivot = 1 / Math.sqrt(remaining);
            double amount = state[start + atom] * inversePivot;
            weakest = remaining < weakest ? remaining : weakest;
            energy -= amount * amount;
            int step = count++;
            chosen[step] = atom;
            inversePivots[step] = inversePivot;
            amounts[step] = amount;
            shares[step * width] = amount;
            for (int member = 0; width > 1 && member < width; member++) {
                shares[step * width + member] = products[at + member * atoms.stride() + atom] * inversePivot;
                groupSteps[member] = (float) (-shares[step * width + member] * inversePivot);
            }
            if (PursuitBounds.reached(EPSILON, energy, target)) {
                return StopReason.RESIDUAL;
            }
            if (count == chosen.length) {
                return StopReason.SPARSITY;
            }
            if (count > directionRows) {
                reserve(Math.min(2 * count, chosen.length));
            }
            orthogonalize(atom, step, observed);
            state[start + padded + atom] = 0;
            if (width > 1) {
                rows.advanceGroup(
                        products,
                        at,
                        atoms.stride(),
                        1,
                        groupSteps,
                        width,
                        state,
                        directions + step * atoms.stride(),
                        start,
                        padded);
            }
            atom = rows.advance(
                    state,
                    start,
                    padded,
                    directions + step * atoms.stride(),
                    (float) inversePivot,
                    width > 1 ? 0 : (float) amount,
                    DEPENDENT,
                    noise(count / weakest),
                    orderRecursive);
        }
        return StopReason.NO_GAIN;
    }

    private int begin(float[] products, int at, float scale) {
        if (width == 1) {
            return rows.begin(products, at, scale, state, start, atoms.padded(), noise(1));
        }
        Arrays.fill(groupSteps, 0);
        Arrays.fill(state, start, start + atoms.padded(), 0);
        rows.advanceGroup(products, at, atoms.stride(), scale, groupSteps, width, state, start, start, atoms.padded());
        return rows.begin(state, start, 1, state, start, atoms.padded(), noise(1));
    }

    /** Writes the next row of the directions: an atom's products with all, less the earlier directions' shares. */
    private void orthogonalize(int atom, int step, @Nullable View observed) {
        int stride = atoms.stride();
        int next = directions + step * stride;
        Memory stored = observed == null ? atoms.gram() : null;
        if (stored == null) {
            gram.writeGramRow(atom, observed, state, next);
        }
        if (observed != null) {
            rescale(scales[atom], state, next);
        }
        for (int i = 0; i < step; i++) {
            overlaps[i] = state[directions + i * stride + atom];
        }
        rows.addCombination(
                -1,
                gram.consecutive,
                overlaps,
                0,
                0,
                step,
                state,
                directions,
                stride,
                stored == null ? state : array(stored),
                stored == null ? next : atom * stride,
                state,
                next,
                atoms.padded());
    }

    private static float noise(double growth) {
        return (float) PursuitBounds.noise(EPSILON, growth);
    }

    /** Turns the amounts of the directions into coefficients of the atoms. */
    private void solve() {
        for (int j = count - 1; j >= 0; j--) {
            for (int member = 0; member < width; member++) {
                double coefficient = shares[j * width + member] *= inversePivots[j];
                for (int i = 0; i < j; i++) {
                    shares[i * width + member] -= coefficient * state[directions + i * atoms.stride() + chosen[j]];
                }
            }
        }
    }
}
