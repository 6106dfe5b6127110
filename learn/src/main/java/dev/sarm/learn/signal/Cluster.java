package dev.sarm.learn.signal;

import dev.sarm.spi.ThreadBudget;
import java.util.Arrays;
import java.util.List;

/**
 * Newton's method on a chain of overlapping codes, with their signs held and all other codes fixed. Their Gram matrix is
 * a band, and so is its Cholesky factor. Codes that would change sign are set to zero, and the others are solved again.
 */
final class Cluster {
    /** This share of the diagonal is added to it, so that dependent codes have a step, along which one of them leaves. */
    private static final double DAMPING = 1e-11;

    private final List<Coefficient> members;
    private final int size;

    /** Row i of the lower triangle runs from column firsts[i], and holds column j at rows[i] + j. */
    private final int[] firsts;

    private final int[] rows;
    private final double[] gram;
    private final double[] factor;
    private final boolean[] dropped;

    /** @param period the steps after which time wraps around */
    Cluster(List<Coefficient> members, Responses responses, int length, int period) {
        this.members = members;
        size = members.size();
        firsts = new int[size];
        rows = new int[size];
        dropped = new boolean[size];
        int entries = 0;
        for (int i = 0, first = 0; i < size; i++) {
            while (time(i) - time(first) >= length) {
                first++;
            }
            firsts[i] = period - (time(i) - time(0)) < length ? 0 : first;
            rows[i] = entries - firsts[i];
            entries = Math.addExact(entries, i + 1 - firsts[i]);
        }
        gram = new double[entries];
        factor = new double[entries];
        for (int i = 0; i < size; i++) {
            Coefficient later = members.get(i);
            for (int j = firsts[i]; j <= i; j++) {
                Coefficient earlier = members.get(j);
                int lag = later.time - earlier.time;
                gram[rows[i] + j] = responses.overlap(earlier.filter, later.filter, lag)
                        + responses.overlap(later.filter, earlier.filter, period - lag);
            }
        }
    }

    private int time(int member) {
        return members.get(member).time;
    }

    /**
     * A change of each code that lowers the objective. Codes that do not overlap hardly affect each other, so it first drops
     * many at once. Should that fail, it drops them one by one, which cannot.
     */
    double[] solve() {
        double[] changes = solve(true);
        return isProgress(changes) ? changes : solve(false);
    }

    private double[] solve(boolean hastily) {
        Arrays.fill(dropped, false);
        double[] reached = new double[size];
        double[] shares = new double[size];
        for (int stale = 0; ; ) {
            ThreadBudget.cancelIfInterrupted();
            factorize(stale);
            double[] wanted = newtonStep();
            int soonest = 0;
            for (int i = 0; i < size; i++) {
                Coefficient member = members.get(i);
                double room = Math.max(0, member.sign * (member.value + reached[i]));
                double beyond = -member.sign * (member.value + wanted[i]);
                shares[i] = beyond > 0 ? room / (room + beyond) : Double.POSITIVE_INFINITY;
                soonest = shares[i] < shares[soonest] ? i : soonest;
            }
            if (shares[soonest] == Double.POSITIVE_INFINITY) {
                return wanted;
            }
            for (int i = 0; i < size; i++) {
                reached[i] += shares[soonest] * (wanted[i] - reached[i]);
            }
            dropped[soonest] = true;
            stale = hastily ? dropSoonestOfEachOverlap(shares) : soonest;
        }
    }

    /** Drops each code that reaches zero before all that overlap it, and returns the first of them. */
    private int dropSoonestOfEachOverlap(double[] shares) {
        boolean[] beaten = new boolean[size];
        for (int i = 0; i < size; i++) {
            for (int j = firsts[i]; j < i && shares[i] < Double.POSITIVE_INFINITY; j++) {
                beaten[shares[j] <= shares[i] ? i : j] = true;
            }
        }
        int first = size;
        for (int i = size - 1; i >= 0; i--) {
            if (!beaten[i] && shares[i] < Double.POSITIVE_INFINITY) {
                dropped[i] = true;
                first = i;
            }
        }
        return first;
    }

    /** From a row on. The diagonal holds reciprocals, and a dropped code has zeros in its row and its column. */
    private void factorize(int from) {
        for (int i = from; i < size; i++) {
            int row = rows[i];
            if (dropped[i]) {
                Arrays.fill(factor, row + firsts[i], row + i + 1, 0);
                continue;
            }
            double pivot = gram[row + i];
            for (int j = firsts[i]; j < i; j++) {
                double sum = gram[row + j];
                int other = rows[j];
                for (int k = dropped[j] ? j : Math.max(firsts[i], firsts[j]); k < j; k++) {
                    sum -= factor[row + k] * factor[other + k];
                }
                double entry = sum * factor[other + j];
                factor[row + j] = entry;
                pivot -= entry * entry;
            }
            factor[row + i] = 1 / Math.sqrt(Math.max(0, pivot) + DAMPING * gram[row + i]);
        }
    }

    /** The changes that take the dropped codes to zero, and the slopes of the others. */
    private double[] newtonStep() {
        double[] leaving = new double[size];
        Arrays.setAll(leaving, i -> dropped[i] ? -members.get(i).value : 0);
        double[] step = timesGram(leaving);
        for (int i = 0; i < size; i++) {
            double sum = members.get(i).slope - step[i];
            for (int j = firsts[i], row = rows[i]; j < i; j++) {
                sum -= factor[row + j] * step[j];
            }
            step[i] = sum * factor[rows[i] + i];
        }
        for (int i = size - 1; i >= 0; i--) {
            double change = step[i] * factor[rows[i] + i];
            for (int j = firsts[i], row = rows[i]; j < i; j++) {
                step[j] -= factor[row + j] * change;
            }
            step[i] = dropped[i] ? leaving[i] : change;
        }
        return step;
    }

    private double[] timesGram(double[] vector) {
        double[] product = new double[size];
        for (int i = 0; i < size; i++) {
            double own = vector[i];
            double sum = gram[rows[i] + i] * own;
            for (int j = firsts[i], row = rows[i]; j < i; j++) {
                sum += gram[row + j] * vector[j];
                product[j] += gram[row + j] * own;
            }
            product[i] += sum;
        }
        return product;
    }

    /** Whether the objective falls, and some code comes in if any wanted to. */
    private boolean isProgress(double[] changes) {
        double[] products = timesGram(changes);
        double gain = 0;
        boolean waiting = false;
        boolean entered = false;
        for (int i = 0; i < size; i++) {
            gain += changes[i] * (members.get(i).slope - products[i] / 2);
            waiting |= members.get(i).value == 0;
            entered |= members.get(i).value == 0 && changes[i] != 0;
        }
        return gain > 0 && entered == waiting;
    }
}
