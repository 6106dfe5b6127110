package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;
import static dev.sarm.jvm.HeapMemory.offset;

import dev.sarm.ops.Product;
import dev.sarm.spi.Counts;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.View;
import java.util.Arrays;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Matrix products with the Vector API, one slab of the depth at a time. Six rows of A stay in the first-level cache
 * while panels of B stream from the second, so C is visited along its rows.
 */
final class FloatVectorGemm extends EjmlFactorizations {
    private static final VectorSpecies<Float> S = FloatVector.SPECIES_PREFERRED;
    private static final int L = S.length();
    private static final int WIDTH = 2 * L;
    private static final int GROUP = 6;
    private static final int DEPTH = 256;
    private static final int COLUMNS = 1024 / Float.BYTES;

    /** The stride of packed A. A constant lets one register address all six rows. */
    private static final int PITCH = DEPTH + 16;

    private final FloatElements elements;
    private final ScratchPool<Packs> packs = new ScratchPool<>(Packs::new);

    FloatVectorGemm(FloatElements elements) {
        this.elements = elements;
    }

    private static final class Packs {
        final float[] edge = new float[GROUP * WIDTH];
        float[] a = new float[0];
        float[] b = new float[0];

        void reserve(int rows, int depth, int columns) {
            int sizeOfA = Counts.roundUp(rows, GROUP) * PITCH;
            int sizeOfB = Math.min(DEPTH, depth) * Counts.roundUp(Math.min(COLUMNS, columns), WIDTH);
            a = a.length < sizeOfA ? new float[sizeOfA] : a;
            b = b.length < sizeOfB ? new float[sizeOfB] : b;
        }
    }

    @Override
    public void gemm(Product product, double alpha, View a, View b, double beta, View c) {
        int depth = product.transposesA() ? a.rows() : a.columns();
        if (beta == 0) {
            elements.fill(0, c);
        } else if (beta != 1) {
            elements.addScaled(beta, c, 0, c);
        }
        packs.use(pack -> {
            pack.reserve(c.rows(), depth, c.columns());
            for (int front = 0; front < depth; front += DEPTH) {
                int slab = Math.min(DEPTH, depth - front);
                if (product.transposesA()) {
                    FloatElements.transpose((float) alpha, a.rows(front, slab), pack.a, 0, PITCH);
                } else {
                    elements.addScaled(
                            alpha,
                            a.columns(front, slab),
                            0,
                            new View(new HeapMemory(pack.a, 0), c.rows(), slab, PITCH));
                }
                for (int left = 0; left < c.columns(); left += COLUMNS) {
                    int columns = Math.min(COLUMNS, c.columns() - left);
                    if (product.transposesB()) {
                        packTransposed(b.block(left, columns, front, slab), pack.b);
                    } else {
                        pack(b.block(front, slab, left, columns), pack.b);
                    }
                    multiply(pack, slab, c.columns(left, columns));
                }
            }
        });
    }

    private void multiply(Packs pack, int depth, View c) {
        float[] out = array(c);
        for (int top = 0; top < c.rows(); top += GROUP) {
            int rows = Math.min(GROUP, c.rows() - top);
            for (int left = 0; left < c.columns(); left += WIDTH) {
                int columns = Math.min(WIDTH, c.columns() - left);
                if (rows == GROUP && columns == WIDTH) {
                    addBlock(depth, pack.a, top * PITCH, pack.b, left * depth, out, offset(c, top) + left, c.stride());
                    continue;
                }
                Arrays.fill(pack.edge, 0);
                addBlock(depth, pack.a, top * PITCH, pack.b, left * depth, pack.edge, 0, WIDTH);
                for (int row = 0; row < rows; row++) {
                    elements.addScaled(1, pack.edge, row * WIDTH, 1, out, offset(c, top + row) + left, columns);
                }
            }
        }
    }

    /** The loop counts on the offset into B: counting on the depth halves the speed on JDK 25. */
    private static void addBlock(int depth, float[] a, int aAt, float[] b, int bAt, float[] c, int cAt, int cStride) {
        FloatVector zero = FloatVector.zero(S);
        FloatVector c00 = zero, c01 = zero, c10 = zero, c11 = zero, c20 = zero, c21 = zero;
        FloatVector c30 = zero, c31 = zero, c40 = zero, c41 = zero, c50 = zero, c51 = zero;
        for (int end = bAt + depth * WIDTH; bAt < end; aAt++, bAt += WIDTH) {
            FloatVector b0 = FloatVector.fromArray(S, b, bAt);
            FloatVector b1 = FloatVector.fromArray(S, b, bAt + L);
            FloatVector x = FloatVector.broadcast(S, a[aAt]);
            c00 = x.fma(b0, c00);
            c01 = x.fma(b1, c01);
            x = FloatVector.broadcast(S, a[aAt + PITCH]);
            c10 = x.fma(b0, c10);
            c11 = x.fma(b1, c11);
            x = FloatVector.broadcast(S, a[aAt + 2 * PITCH]);
            c20 = x.fma(b0, c20);
            c21 = x.fma(b1, c21);
            x = FloatVector.broadcast(S, a[aAt + 3 * PITCH]);
            c30 = x.fma(b0, c30);
            c31 = x.fma(b1, c31);
            x = FloatVector.broadcast(S, a[aAt + 4 * PITCH]);
            c40 = x.fma(b0, c40);
            c41 = x.fma(b1, c41);
            x = FloatVector.broadcast(S, a[aAt + 5 * PITCH]);
            c50 = x.fma(b0, c50);
            c51 = x.fma(b1, c51);
        }
        c00.add(FloatVector.fromArray(S, c, cAt)).intoArray(c, cAt);
        c01.add(FloatVector.fromArray(S, c, cAt + L)).intoArray(c, cAt + L);
        c10.add(FloatVector.fromArray(S, c, cAt + cStride)).intoArray(c, cAt + cStride);
        c11.add(FloatVector.fromArray(S, c, cAt + cStride + L)).intoArray(c, cAt + cStride + L);
        c20.add(FloatVector.fromArray(S, c, cAt + 2 * cStride)).intoArray(c, cAt + 2 * cStride);
        c21.add(FloatVector.fromArray(S, c, cAt + 2 * cStride + L)).intoArray(c, cAt + 2 * cStride + L);
        c30.add(FloatVector.fromArray(S, c, cAt + 3 * cStride)).intoArray(c, cAt + 3 * cStride);
        c31.add(FloatVector.fromArray(S, c, cAt + 3 * cStride + L)).intoArray(c, cAt + 3 * cStride + L);
        c40.add(FloatVector.fromArray(S, c, cAt + 4 * cStride)).intoArray(c, cAt + 4 * cStride);
        c41.add(FloatVector.fromArray(S, c, cAt + 4 * cStride + L)).intoArray(c, cAt + 4 * cStride + L);
        c50.add(FloatVector.fromArray(S, c, cAt + 5 * cStride)).intoArray(c, cAt + 5 * cStride);
        c51.add(FloatVector.fromArray(S, c, cAt + 5 * cStride + L)).intoArray(c, cAt + 5 * cStride + L);
    }

    /** Rows of B into panels of [depth][WIDTH]. */
    private static void pack(View b, float[] packed) {
        int panel = b.rows() * WIDTH;
        int whole = b.columns() / WIDTH;
        for (int k = 0; k < b.rows(); k++) {
            packRow(array(b), offset(b, k), whole, packed, k * WIDTH, panel);
            if (whole * WIDTH < b.columns()) {
                System.arraycopy(
                        array(b),
                        offset(b, k) + whole * WIDTH,
                        packed,
                        whole * panel + k * WIDTH,
                        b.columns() - whole * WIDTH);
            }
        }
    }

    private static void packRow(float[] in, int from, int panels, float[] packed, int to, int panelSize) {
        for (int end = from + panels * WIDTH; from < end; from += WIDTH, to += panelSize) {
            FloatVector.fromArray(S, in, from).intoArray(packed, to);
            FloatVector.fromArray(S, in, from + L).intoArray(packed, to + L);
        }
    }

    private static void packTransposed(View b, float[] packed) {
        for (int first = 0; first < b.rows(); first += WIDTH) {
            FloatElements.transpose(
                    1, b.rows(first, Math.min(WIDTH, b.rows() - first)), packed, first * b.columns(), WIDTH);
        }
    }
}
