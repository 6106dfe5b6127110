package dev.sarm.learn.layer;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Dictionary learning with one non-negative atom for each signal: the simplest relative of K-SVD. */
final class SphericalKMeans {
    static final int ROUNDS = 8;

    private SphericalKMeans() {}

    /** Unit atoms for unit signals. An atom that no signal chooses starts again from a random signal. */
    static Matrix learn(Workspace workspace, Matrix signals, int atoms, int rounds, Random random, Progress progress) {
        int count = signals.rows();
        int[] starts = Sampling.distinct(count, Math.min(count, atoms), random);
        Matrix dictionary = workspace.select(
                signals,
                IntStream.range(0, atoms)
                        .map(atom -> starts[atom % starts.length])
                        .toArray());
        LongConsumer done = progress.begin("dictionary", rounds);
        for (int round = 0; round < rounds; round++) {
            int[] nearest = nearestAtoms(workspace, signals, dictionary);
            BitSet used = new BitSet(atoms);
            Arrays.stream(nearest).forEach(used::set);
            workspace.gather(
                    signals,
                    IntStream.range(0, atoms)
                            .map(atom -> used.get(atom) ? -1 : random.nextInt(count))
                            .toArray(),
                    dictionary);
            workspace.scatterAdd(signals, nearest, dictionary);
            Rows.divideBy(workspace, Reduction.NORM, dictionary, dictionary);
            done.accept(1);
        }
        return dictionary;
    }

    private static int[] nearestAtoms(Workspace workspace, Matrix signals, Matrix dictionary) {
        int[] nearest = new int[signals.rows()];
        try (Workspace scope = workspace.scope()) {
            new BlockPool(scope, dictionary.rows())
                    .forEachBlock(nearest.length, scope.blockRows(dictionary.rows()), (first, blocks) -> {
                        Matrix correlations = blocks[0];
                        scope.gemm(
                                Product.A_BT, 1, signals.rows(first, correlations.rows()), dictionary, 0, correlations);
                        System.arraycopy(scope.argMax(correlations), 0, nearest, first, correlations.rows());
                    });
        }
        return nearest;
    }
}
