package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;
import static dev.sarm.jvm.HeapMemory.offset;

import dev.sarm.ops.Product;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.View;

/**
 * Matrix products as plain loops. The JIT compiler vectorises a loop only if it has one index into whole arrays, so
 * rows of B and C are copied into arrays of their own. A product with few columns is computed transposed.
 */
final class FloatPlainGemm extends EjmlFactorizations {
    private static final int DEPTH = 64;

    private final ScratchPool<float[][]> slabs = new ScratchPool<>(() -> new float[DEPTH][0]);

    /** An operand as its entries lie in memory. */
    private static final class Strided {
        final float[] values;
        final int start;
        final int rowStep;
        final int columnStep;

        Strided(View view, boolean transposed) {
            values = array(view);
            start = offset(view, 0);
            rowStep = transposed ? 1 : view.stride();
            columnStep = transposed ? view.stride() : 1;
        }

        int index(int row, int column) {
            return start + row * rowStep + column * columnStep;
        }
    }

    @Override
    public void gemm(Product product, double alpha, View a, View b, double beta, View c) {
        int depth = product.transposesA() ? a.rows() : a.columns();
        boolean flip = c.columns() < Math.min(c.rows(), DEPTH);
        Strided left = flip ? new Strided(b, !product.transposesB()) : new Strided(a, product.transposesA());
        Strided right = flip ? new Strided(a, !product.transposesA()) : new Strided(b, product.transposesB());
        float[][] sums = flip ? new float[c.columns()][c.rows()] : new float[c.rows()][c.columns()];
        slabs.use(slab -> multiply(left, right, depth, slab, sums));
        Strided out = new Strided(c, flip);
        for (int i = 0; i < sums.length; i++) {
            for (int j = 0, at = out.index(i, 0); j < sums[i].length; j++, at += out.columnStep) {
                out.values[at] = (float) alpha * sums[i][j] + (beta == 0 ? 0 : (float) beta * out.values[at]);
            }
        }
    }

    private static void multiply(Strided a, Strided b, int depth, float[][] slab, float[][] sums) {
        int columns = sums[0].length;
        for (int front = 0; front < depth; front += DEPTH) {
            int count = Math.min(DEPTH, depth - front);
            for (int k = 0; k < count; k++) {
                float[] row = slab[k].length < columns ? new float[columns] : slab[k];
                slab[k] = row;
                for (int j = 0, at = b.index(front + k, 0); j < columns; j++, at += b.columnStep) {
                    row[j] = b.values[at];
                }
            }
            float[] left = a.values;
            int step = a.columnStep;
            for (int i = 0; i < sums.length; i++) {
                int k = 0;
                int at = a.index(i, front);
                for (; k + 2 <= count; k += 2, at += 2 * step) {
                    addTwo(sums[i], left[at], slab[k], left[at + step], slab[k + 1]);
                }
                if (k < count) {
                    addTwo(sums[i], left[at], slab[k], 0, slab[k]);
                }
            }
        }
    }

    /** A longer body is not unrolled, and so not vectorised. */
    private static void addTwo(float[] sums, float a0, float[] b0, float a1, float[] b1) {
        for (int j = 0; j < sums.length; j++) {
            sums[j] += a0 * b0[j] + a1 * b1[j];
        }
    }
}
