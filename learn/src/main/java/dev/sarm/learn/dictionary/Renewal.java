package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import java.util.BitSet;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Random;

/** Finds atoms that are wasted, and starts them again from the residuals of the worst-fitted signals. */
final class Renewal {
    /** Two unit atoms whose product exceeds this count as one. */
    private static final double DUPLICATE = 0.99;

    private Renewal() {}

    /** The atoms that nearly equal an earlier one, up to sign if codes are signed. */
    static BitSet duplicates(Workspace workspace, Matrix atoms, boolean signed) {
        BitSet duplicates = new BitSet();
        int size = Math.min(atoms.rows(), workspace.blockRows(atoms.rows()));
        try (Workspace scope = workspace.scope()) {
            Matrix products = scope.zeros(size, atoms.rows());
            for (int first = 0; first < atoms.rows(); first += size) {
                int end = Math.min(atoms.rows(), first + size);
                Matrix block = products.rows(0, end - first).columns(0, end);
                scope.gemm(Product.A_BT, 1, atoms.rows(first, end - first), atoms.rows(0, end), 0, block);
                float[] values = scope.download(block).toFloatArray();
                for (int atom = first; atom < end; atom++) {
                    for (int earlier = 0, at = (atom - first) * end; earlier < atom; earlier++, at++) {
                        if ((signed ? Math.abs(values[at]) : values[at]) > DUPLICATE && !duplicates.get(earlier)) {
                            duplicates.set(atom);
                        }
                    }
                }
            }
        }
        return duplicates;
    }

    /** Gives each wasted atom the direction of one large residual, or a random one if no residual is left. */
    static void reseed(Workspace workspace, BitSet wasted, Matrix residuals, Matrix atoms, Random random) {
        if (wasted.isEmpty()) {
            return;
        }
        double[] norms = Rows.norms(workspace, residuals);
        PriorityQueue<Integer> worst = new PriorityQueue<>(
                Comparator.<Integer>comparingDouble(signal -> norms[signal]).thenComparing(signal -> -signal));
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
            Rows.divideBy(workspace, Reduction.NORM, atoms.row(atom), atoms.row(atom));
        });
    }
}
