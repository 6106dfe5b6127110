package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;

import dev.sarm.cpu.CodeBlock;
import dev.sarm.cpu.LassoTerms;
import dev.sarm.cpu.PackedAtoms;
import dev.sarm.spi.Coded;
import dev.sarm.spi.LambdaSearch;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.StopReason;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The elastic net by an active-set method. The atom that most violates optimality comes in, and its coefficient grows
 * while the active atoms' correlations are held at ±λ; one whose coefficient reaches zero on the way leaves.
 * Correlations are computed afresh from the coefficients each time, so errors do not build up. With a bound on the
 * residual, a {@link LambdaSearch} scales all λ, and the code follows from one value to the next.
 */
final class FloatLasso {
    private static final double EPSILON = FloatParts.DTYPE.epsilon();

    /** Below this the inverse loses too many digits even in double precision. */
    private static final double LEAST_PIVOT = Math.max(4 * EPSILON, 1e-11);

    /** A search that ends at a smaller share of the signal's norm is beyond float32. See {@link Coded}. */
    private static final double FAINT_LAMBDA = 1e-3;

    /** A second atom comes in from the same correlations if it then still has this share of the first one's excess. */
    private static final float RUNNER_UP_SHARE = 0.3f;

    private final PackedAtoms atoms;
    private final FloatAtoms source;
    private final FloatRows rows;
    private final InverseGram inverse;
    private final boolean signed;
    private final float[] lambdas;
    private final float[] ridges;
    private final double residual;
    private final int capacity;

    /** Each atom's λ, or infinity for one that is active or set aside. */
    private final float[] limits;

    private final float[] correlations;
    private final float[] scores;
    private final int[] active;
    private final double[] coefficients;
    private final double[] signs;
    private final double[] overlaps;
    private final float[] weights;

    /** The Gram matrix, or without one the rows of the active atoms and of the one coming in. */
    private float[] gram;

    private int count;
    private @Nullable View mask;

    /** The factor on all λ. */
    private double level = 1;

    FloatLasso(PackedAtoms atoms, int capacity, LassoTerms terms, FloatRows rows, InverseGram inverse) {
        this.atoms = atoms;
        this.capacity = capacity;
        lambdas = array(terms.lambdas());
        ridges = array(terms.ridges());
        residual = terms.residual();
        this.rows = rows;
        this.inverse = inverse;
        signed = !terms.nonNegative();
        source = new FloatAtoms(atoms, capacity, rows);
        limits = new float[atoms.padded()];
        correlations = new float[atoms.padded()];
        scores = new float[atoms.padded()];
        active = new int[capacity];
        coefficients = new double[capacity];
        signs = new double[capacity];
        overlaps = new double[capacity];
        weights = new float[capacity];
        Memory whole = atoms.gram();
        gram = whole == null ? new float[0] : array(whole);
    }

    @SuppressWarnings("EnumOrdinal")
    void run(CodeBlock block, @Nullable View observed) {
        int[] outcomes = HeapMemory.ints(block.outcomes());
        int written = 0;
        for (int row = 0; row < block.rows(); row++) {
            float[] products = array(block.correlations());
            double norm = array(block.norms())[row];
            mask = observed == null ? null : observed.row(row);
            count = 0;
            inverse.clear();
            StopReason reason = residual > 0
                    ? solveWithinBound(products, row * atoms.stride(), norm)
                    : solve(products, row * atoms.stride(), norm);
            refine(products, row * atoms.stride());
            boolean faint = residual > 0 && count > 0 && level * lambdas[active[0]] < FAINT_LAMBDA * norm;
            int start = written;
            for (int i = 0; i < count; i++) {
                if (signs[i] * (float) coefficients[i] > 0) {
                    HeapMemory.ints(block.indices())[written] = active[i];
                    array(block.values())[written++] = (float) coefficients[i];
                }
            }
            outcomes[2 * row] = written - start;
            outcomes[2 * row + 1] = reason.ordinal() + (faint ? Coded.UNRESOLVED : 0);
        }
    }

    private StopReason solveWithinBound(float[] products, int at, double norm) {
        if (norm <= residual) {
            return StopReason.RESIDUAL;
        }
        level = 0;
        for (int atom = 0; atom < lambdas.length; atom++) {
            double size = signed ? Math.abs(products[at + atom]) : products[at + atom];
            if (size > level * lambdas[atom] && lambdas[atom] > 0) {
                level = size / lambdas[atom];
            }
        }
        LambdaSearch search = new LambdaSearch(level, norm, residual, EPSILON);
        for (int step = 0; step < LambdaSearch.MOST_STEPS; step++) {
            double[] rates = rates();
            double energy = norm * norm;
            double curvature = 0;
            for (int i = 0; i < count; i++) {
                energy -= coefficients[i] * (products[at + active[i]] + level * overlaps[i]);
                curvature += overlaps[i] * rates[i];
            }
            Optional<StopReason> stop = search.advance(energy, curvature);
            if (stop.isPresent()) {
                return stop.get();
            }
            follow(rates, search.lambda());
            if (solve(products, at, norm) != StopReason.CONVERGED) {
                break;
            }
        }
        return StopReason.ITERATIONS;
    }

    /** How fast the coefficients grow as the level falls. It leaves the weighted signs in the overlaps. */
    private double[] rates() {
        for (int i = 0; i < count; i++) {
            overlaps[i] = signs[i] * lambdas[active[i]];
        }
        return inverse.times(overlaps);
    }

    /** Moves to another level with the active atoms' correlations at ±λ, and drops those that reach zero on the way. */
    private void follow(double[] firstRates, double wanted) {
        for (double[] rates = firstRates; ; rates = rates()) {
            double fall = level - wanted;
            int leaving = -1;
            for (int i = 0; i < count; i++) {
                if (signs[i] * fall * rates[i] < -Math.abs(coefficients[i])) {
                    fall = -signs[i] * Math.abs(coefficients[i]) / rates[i];
                    leaving = i;
                }
            }
            for (int i = 0; i < count; i++) {
                coefficients[i] += fall * rates[i];
            }
            if (leaving < 0) {
                level = wanted;
                return;
            }
            level -= fall;
            remove(leaving);
        }
    }

    /** Goes on from the active atoms, which must be optimal among themselves. */
    private StopReason solve(float[] products, int at, double norm) {
        float factor = (float) level;
        for (int atom = 0; atom < limits.length; atom++) {
            limits[atom] = factor * lambdas[atom];
        }
        for (int i = 0; i < count; i++) {
            limits[active[i]] = Float.POSITIVE_INFINITY;
        }
        for (int step = 0; step < 100 + 50 * capacity; step++) {
            double size = norm;
            for (int i = 0; i < count; i++) {
                weights[i] = (float) coefficients[i];
                size += Math.abs(coefficients[i]);
            }

            rows.addCombination(
                    -1,
                    atoms.gram() == null ? source.consecutive : active,
                    weights,
                    0,
                    0,
                    count,
                    gram,
                    0,
                    atoms.stride(),
                    products,
                    at,
                    correlations,
                    0,
                    correlations.length);
            float tolerance = tolerance(size);
            int atom = rows.worstViolator(correlations, limits, scores, signed, tolerance);
            if (atom < 0) {
                return StopReason.CONVERGED;
            }
            float excess = Math.abs(correlations[atom]) - limits[atom];
            bringIn(atom);
            if (atoms.gram() != null) {
                bringInRunnerUp(products, at, Math.max(tolerance, RUNNER_UP_SHARE * excess));
            }
        }
        return StopReason.ITERATIONS;
    }

    /** Computing one atom's correlation again costs far less than computing all. */
    private void bringInRunnerUp(float[] products, int at, float leastExcess) {
        int atom = rows.worstViolator(correlations, limits, scores, signed, leastExcess);
        if (atom < 0) {
            return;
        }
        float correlation = (float) correlationOf(products[at + atom], rowStart(count, atom));
        if ((signed ? Math.abs(correlation) : correlation) - limits[atom] > leastExcess) {
            correlations[atom] = correlation;
            bringIn(atom);
        }
    }

    /** An atom's product with the residual, from that with the signal and from its row of the Gram matrix. */
    private double correlationOf(double product, int row) {
        double correlation = product;
        for (int i = 0; i < count; i++) {
            correlation -= coefficients[i] * gram[row + active[i]];
        }
        return correlation;
    }

    /** The violation that counts as none. It allows for the inverse's drift, but beyond rounding never for much of λ. */
    private float tolerance(double size) {
        double lambda = count > 0 ? level * lambdas[active[0]] : 0;
        double drift = 2 * LEAST_PIVOT * size;
        return (float) (lambda > 0 ? Math.max(8 * EPSILON * size, Math.min(drift, 1e-6 * lambda)) : drift);
    }

    private int rowStart(int position, int atom) {
        return (atoms.gram() == null ? position : atom) * atoms.stride();
    }

    private void bringIn(int atom) {
        double sign = Math.signum(correlations[atom]);
        double excess = Math.max(0, sign * correlations[atom] - level * lambdas[atom]);
        double amount = 0;
        limits[atom] = Float.POSITIVE_INFINITY;
        if (atoms.gram() == null) {
            gram = gram.length > count * atoms.stride() ? gram : Arrays.copyOf(gram, 2 * (count + 1) * atoms.stride());
            source.writeGramRow(atom, mask, gram, count * atoms.stride());
        }
        while (true) {
            int row = rowStart(count, atom);
            for (int i = 0; i < count; i++) {
                overlaps[i] = gram[row + active[i]];
            }
            double[] shift = inverse.times(overlaps);
            double pivot = (double) gram[row + atom] + ridges[atom];
            double least = LEAST_PIVOT;
            for (int i = 0; i < count; i++) {
                pivot -= overlaps[i] * shift[i];
                least += LEAST_PIVOT * shift[i] * shift[i];
            }
            // An atom in the span of the active ones can only take the place of one of them.
            boolean dependent = pivot <= least || count == capacity;
            double step = dependent ? Double.MAX_VALUE : excess / pivot;
            int leaving = -1;
            for (int i = 0; i < count; i++) {
                double rate = sign * signs[i] * shift[i];
                double room = Math.abs(coefficients[i]);
                if (room < step * rate) {
                    step = room / rate;
                    leaving = i;
                }
            }
            if (dependent && leaving < 0) {
                if (amount == 0) {
                    return; // Its violation is rounding, so it stays aside.
                }
                step = 0;
            }
            for (int i = 0; i < count; i++) {
                coefficients[i] -= sign * step * shift[i];
            }
            amount += step;
            if (leaving < 0) {
                inverse.append(Math.max(pivot, least));
                active[count] = atom;
                signs[count] = sign;
                coefficients[count++] = sign * amount;
                return;
            }
            excess = Math.max(0, excess - step * pivot);
            remove(leaving);
            if (atoms.gram() == null) {
                System.arraycopy(gram, (count + 1) * atoms.stride(), gram, count * atoms.stride(), atoms.padded());
            }
        }
    }

    private void remove(int position) {
        inverse.remove(position);
        limits[active[position]] = (float) level * lambdas[active[position]];
        count--;
        active[position] = active[count];
        signs[position] = signs[count];
        coefficients[position] = coefficients[count];
        if (atoms.gram() == null) {
            System.arraycopy(gram, count * atoms.stride(), gram, position * atoms.stride(), atoms.padded());
        }
    }

    /** One Newton step in double precision on the active atoms' conditions. */
    private void refine(float[] products, int at) {
        for (int i = 0; i < count; i++) {
            int atom = active[i];
            overlaps[i] = correlationOf(products[at + atom], rowStart(i, atom))
                    - signs[i] * level * lambdas[atom]
                    - ridges[atom] * coefficients[i];
        }
        double[] correction = inverse.times(overlaps);
        for (int i = 0; i < count; i++) {
            coefficients[i] += correction[i];
        }
    }
}
