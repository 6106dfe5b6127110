package dev.sarm.jvm;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The register blocks of a {@link PanelProduct}, named for their rows and their vectors in a row. Twelve sums keep both
 * multiply-add units busy and, with their operands, fill AVX2's sixteen registers. Java keeps only named locals in
 * registers, so each block is spelled out. Loops count on the offset into the weights: counting on the depth halves the
 * speed on JDK 25.
 */
final class FloatVectorProducts {
    private static final VectorSpecies<Float> S = FloatVector.SPECIES_PREFERRED;
    private static final int L = S.length();

    private FloatVectorProducts() {}

    static void sixByTwo(
            int depth, int[] offsets, float[] a, int aAt, float[] b, int bAt, float[] c, int cAt, int cStride) {
        FloatVector zero = FloatVector.zero(S);
        FloatVector c00 = zero, c01 = zero, c10 = zero, c11 = zero, c20 = zero, c21 = zero;
        FloatVector c30 = zero, c31 = zero, c40 = zero, c41 = zero, c50 = zero, c51 = zero;
        for (int k = 0, end = bAt + depth * 2 * L; bAt < end; k++, bAt += 2 * L) {
            int i = aAt + offsets[k];
            FloatVector b0 = FloatVector.fromArray(S, b, bAt);
            FloatVector b1 = FloatVector.fromArray(S, b, bAt + L);
            FloatVector x = FloatVector.broadcast(S, a[i]);
            c00 = x.fma(b0, c00);
            c01 = x.fma(b1, c01);
            x = FloatVector.broadcast(S, a[i + L]);
            c10 = x.fma(b0, c10);
            c11 = x.fma(b1, c11);
            x = FloatVector.broadcast(S, a[i + 2 * L]);
            c20 = x.fma(b0, c20);
            c21 = x.fma(b1, c21);
            x = FloatVector.broadcast(S, a[i + 3 * L]);
            c30 = x.fma(b0, c30);
            c31 = x.fma(b1, c31);
            x = FloatVector.broadcast(S, a[i + 4 * L]);
            c40 = x.fma(b0, c40);
            c41 = x.fma(b1, c41);
            x = FloatVector.broadcast(S, a[i + 5 * L]);
            c50 = x.fma(b0, c50);
            c51 = x.fma(b1, c51);
        }
        c00.intoArray(c, cAt);
        c01.intoArray(c, cAt + L);
        c10.intoArray(c, cAt + cStride);
        c11.intoArray(c, cAt + cStride + L);
        c20.intoArray(c, cAt + 2 * cStride);
        c21.intoArray(c, cAt + 2 * cStride + L);
        c30.intoArray(c, cAt + 3 * cStride);
        c31.intoArray(c, cAt + 3 * cStride + L);
        c40.intoArray(c, cAt + 4 * cStride);
        c41.intoArray(c, cAt + 4 * cStride + L);
        c50.intoArray(c, cAt + 5 * cStride);
        c51.intoArray(c, cAt + 5 * cStride + L);
    }

    static void fourByTwo(
            int depth, int[] offsets, float[] a, int aAt, float[] b, int bAt, float[] c, int cAt, int cStride) {
        FloatVector zero = FloatVector.zero(S);
        FloatVector c00 = zero, c01 = zero, c10 = zero, c11 = zero;
        FloatVector c20 = zero, c21 = zero, c30 = zero, c31 = zero;
        for (int k = 0, end = bAt + depth * 2 * L; bAt < end; k++, bAt += 2 * L) {
            int i = aAt + offsets[k];
            FloatVector b0 = FloatVector.fromArray(S, b, bAt);
            FloatVector b1 = FloatVector.fromArray(S, b, bAt + L);
            FloatVector x = FloatVector.broadcast(S, a[i]);
            c00 = x.fma(b0, c00);
            c01 = x.fma(b1, c01);
            x = FloatVector.broadcast(S, a[i + L]);
            c10 = x.fma(b0, c10);
            c11 = x.fma(b1, c11);
            x = FloatVector.broadcast(S, a[i + 2 * L]);
            c20 = x.fma(b0, c20);
            c21 = x.fma(b1, c21);
            x = FloatVector.broadcast(S, a[i + 3 * L]);
            c30 = x.fma(b0, c30);
            c31 = x.fma(b1, c31);
        }
        c00.intoArray(c, cAt);
        c01.intoArray(c, cAt + L);
        c10.intoArray(c, cAt + cStride);
        c11.intoArray(c, cAt + cStride + L);
        c20.intoArray(c, cAt + 2 * cStride);
        c21.intoArray(c, cAt + 2 * cStride + L);
        c30.intoArray(c, cAt + 3 * cStride);
        c31.intoArray(c, cAt + 3 * cStride + L);
    }

    static void twelveByOne(
            int depth, int[] offsets, float[] a, int aAt, float[] b, int bAt, float[] c, int cAt, int cStride) {
        FloatVector zero = FloatVector.zero(S);
        FloatVector c0 = zero, c1 = zero, c2 = zero, c3 = zero, c4 = zero, c5 = zero;
        FloatVector c6 = zero, c7 = zero, c8 = zero, c9 = zero, c10 = zero, c11 = zero;
        for (int k = 0, end = bAt + depth * L; bAt < end; k++, bAt += L) {
            int i = aAt + offsets[k];
            FloatVector b0 = FloatVector.fromArray(S, b, bAt);
            c0 = FloatVector.broadcast(S, a[i]).fma(b0, c0);
            c1 = FloatVector.broadcast(S, a[i + L]).fma(b0, c1);
            c2 = FloatVector.broadcast(S, a[i + 2 * L]).fma(b0, c2);
            c3 = FloatVector.broadcast(S, a[i + 3 * L]).fma(b0, c3);
            c4 = FloatVector.broadcast(S, a[i + 4 * L]).fma(b0, c4);
            c5 = FloatVector.broadcast(S, a[i + 5 * L]).fma(b0, c5);
            c6 = FloatVector.broadcast(S, a[i + 6 * L]).fma(b0, c6);
            c7 = FloatVector.broadcast(S, a[i + 7 * L]).fma(b0, c7);
            c8 = FloatVector.broadcast(S, a[i + 8 * L]).fma(b0, c8);
            c9 = FloatVector.broadcast(S, a[i + 9 * L]).fma(b0, c9);
            c10 = FloatVector.broadcast(S, a[i + 10 * L]).fma(b0, c10);
            c11 = FloatVector.broadcast(S, a[i + 11 * L]).fma(b0, c11);
        }
        c0.intoArray(c, cAt);
        c1.intoArray(c, cAt + cStride);
        c2.intoArray(c, cAt + 2 * cStride);
        c3.intoArray(c, cAt + 3 * cStride);
        c4.intoArray(c, cAt + 4 * cStride);
        c5.intoArray(c, cAt + 5 * cStride);
        c6.intoArray(c, cAt + 6 * cStride);
        c7.intoArray(c, cAt + 7 * cStride);
        c8.intoArray(c, cAt + 8 * cStride);
        c9.intoArray(c, cAt + 9 * cStride);
        c10.intoArray(c, cAt + 10 * cStride);
        c11.intoArray(c, cAt + 11 * cStride);
    }
}
