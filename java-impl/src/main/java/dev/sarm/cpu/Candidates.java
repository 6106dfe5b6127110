package dev.sarm.cpu;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Exact steps of pursuit among a few listed atoms, from their products with the signal and with the chosen atoms. */
final class Candidates {
    private final UnitRows atoms;
    private final SearchKernels kernels;
    private final UnitRows signals;
    private final int signal;
    private final Support support;
    private final int[] list;

    /** Each listed atom's product with the residual, and its squared norm outside the support's span. */
    private final double[] correlations;

    private final double[] remaining;

    /** For each direction so far, its products with the listed atoms. */
    private final List<double[]> overlaps = new ArrayList<>();

    Candidates(PursuitBlock block, int signal, int[] list) {
        atoms = block.atoms();
        kernels = block.kernels();
        signals = block.signals();
        support = block.support(signal);
        this.signal = signal;
        this.list = list;
        correlations = new double[list.length];
        remaining = new double[list.length];
        restart();
    }

    /** Starts from the signal again, as is needed once atoms have left the support. */
    void restart() {
        kernels.dots(new SearchKernels.Listed(signals.rows(), new int[] {signal}, 1), listed(), correlations);
        for (int j = 0; j < list.length; j++) {
            correlations[j] *= signals.scales()[signal] * atoms.scales()[list[j]];
        }
        Arrays.fill(remaining, 1);
        overlaps.clear();
    }

    private SearchKernels.Listed listed() {
        return new SearchKernels.Listed(atoms.rows(), list, list.length);
    }

    /** Takes off the listed atoms the directions that the support has gained. */
    private void catchUp() {
        int known = overlaps.size();
        int[] added = Arrays.copyOfRange(support.atoms(), known, support.count());
        double[] products = new double[added.length * list.length];
        kernels.dots(new SearchKernels.Listed(atoms.rows(), added, added.length), listed(), products);
        for (int i = 0; i < added.length; i++) {
            double[] row = new double[list.length];
            double scale = atoms.scales()[added[i]];
            for (int j = 0; j < row.length; j++) {
                row[j] = products[i * row.length + j] * scale * atoms.scales()[list[j]];
                remaining[j] = list[j] == added[i] ? 0 : remaining[j];
            }
            orthogonalize(row, support.factorRow(known + i), support.amount(known + i));
        }
    }

    /** Four directions at a time spare most stores, and the loops' starts, which cost as much as so short a loop. */
    private void orthogonalize(double[] row, double[] factor, double amount) {
        int count = overlaps.size();
        int i = 0;
        for (; i + 4 <= count; i += 4) {
            subtractFour(row, factor, i);
        }
        for (; i < count; i++) {
            double[] earlier = overlaps.get(i);
            double weight = factor[i];
            for (int j = 0; j < row.length; j++) {
                row[j] -= weight * earlier[j];
            }
        }
        double inversePivot = 1 / factor[count];
        for (int j = 0; j < row.length; j++) {
            double overlap = row[j] * inversePivot;
            row[j] = overlap;
            correlations[j] -= amount * overlap;
            remaining[j] -= overlap * overlap;
        }
        overlaps.add(row);
    }

    private void subtractFour(double[] row, double[] factor, int first) {
        double[] a = overlaps.get(first), b = overlaps.get(first + 1);
        double[] c = overlaps.get(first + 2), d = overlaps.get(first + 3);
        double wa = factor[first], wb = factor[first + 1], wc = factor[first + 2], wd = factor[first + 3];
        for (int j = 0; j < row.length; j++) {
            row[j] -= (wa * a[j] + wb * b[j]) + (wc * c[j] + wd * d[j]);
        }
    }

    /** Adds to the support the listed atom that lowers the residual most. Returns false if none does. */
    boolean takeBest(boolean signed) {
        catchUp();
        double noise = support.noise();
        double dependent = support.dependent();
        int best = -1;
        double bestScore = 0;
        for (int j = 0; j < list.length; j++) {
            double score = correlations[j] * (signed ? correlations[j] : Math.abs(correlations[j])) - noise;
            if (score > bestScore * remaining[j] && remaining[j] > dependent) {
                bestScore = score / remaining[j];
                best = j;
            }
        }
        if (best >= 0) {
            take(best);
        }
        return best >= 0;
    }

    /** Adds the listed atoms in their order, but for those in the span of the ones before. */
    void takeAll() {
        for (int position = 0; position < list.length; position++) {
            catchUp();
            if (remaining[position] > support.dependent()) {
                take(position);
            }
        }
    }

    private void take(int position) {
        int count = support.count();
        double[] factor = new double[count + 1];
        for (int i = 0; i < count; i++) {
            factor[i] = overlaps.get(i)[position];
        }
        factor[count] = Math.sqrt(remaining[position]);
        support.add(list[position], factor, correlations[position] / factor[count]);
    }
}
