package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import java.util.BitSet;
import java.util.stream.IntStream;

/** How near each unit atom is to the others, up to sign if codes are signed. */
final class Likeness {
    /** Two unit atoms whose product exceeds this count as one. */
    private static final double DUPLICATE = 0.99;

    /** Fewer rows would not pay for packing all the atoms for their product. */
    private static final int LEAST_BLOCK_ROWS = 32;

    private final int[] nearest;
    private final double[] cosines;

    Likeness(Workspace workspace, Matrix atoms, boolean signed) {
        int count = atoms.rows();
        nearest = new int[count];
        cosines = new double[count];
        workspace.forEachBlock(count, Math.max(LEAST_BLOCK_ROWS, workspace.blockRows(64L * count)), (first, rows) -> {
            try (Workspace scope = workspace.scope()) {
                // With a spare value after each row, the atoms' products with themselves form a column.
                Matrix spaced = scope.zeros(rows, count + 1);
                Matrix products = spaced.reshape(1, rows * (count + 1))
                        .columns(0, rows * count)
                        .reshape(rows, count);
                scope.gemm(Product.A_BT, 1, atoms.rows(first, rows), atoms, 0, products);
                scope.fill(0, spaced.columns(first, 1));
                if (signed) {
                    Matrix negated = scope.zeros(rows, count);
                    scope.addScaled(-1, products, 0, negated);
                    scope.zip(Binary.MAX, products, negated, products);
                }
                System.arraycopy(scope.argMax(products), 0, nearest, first, rows);
                System.arraycopy(scope.reduceRows(Reduction.MAX, products), 0, cosines, first, rows);
            }
        });
    }

    int nearest(int atom) {
        return nearest[atom];
    }

    /** The share of an atom's energy that its nearest neighbour could not take over. */
    double uniqueness(int atom) {
        return 1 - cosines[atom] * cosines[atom];
    }

    /** The atoms that nearly equal an earlier one. */
    BitSet duplicates() {
        BitSet duplicates = new BitSet();
        IntStream.range(0, nearest.length)
                .filter(atom -> cosines[atom] > DUPLICATE && nearest[atom] < atom)
                .forEach(duplicates::set);
        return duplicates;
    }
}
