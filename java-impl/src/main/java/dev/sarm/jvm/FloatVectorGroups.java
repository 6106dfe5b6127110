package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;
import static dev.sarm.jvm.HeapMemory.offset;

import dev.sarm.spi.View;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** The loops of {@link FloatGroups} with the Vector API. */
final class FloatVectorGroups extends FloatGroups {
    private static final VectorSpecies<Float> S = FloatVector.SPECIES_PREFERRED;
    private static final int L = S.length();

    FloatVectorGroups(FloatElements elements) {
        super(elements);
    }

    @Override
    void measure(View guide, int side, int reference, int first, View distances) {
        int start = offset(guide, 0);
        for (int y = 0; y < distances.rows(); y += 2) {
            for (int x = 0; x < distances.columns(); x += 2 * L) {
                measureBlock(
                        guide,
                        side,
                        start + reference,
                        offset(guide, y) + first + x,
                        distances,
                        offset(distances, y) + x);
            }
        }
    }

    /** Two rows of two vectors of candidates. One loop over the whole patch compiles faster than two short ones. */
    private static void measureBlock(View guide, int side, int reference, int first, View distances, int to) {
        float[] plane = array(guide);
        int width = guide.stride();
        FloatVector zero = FloatVector.zero(S);
        FloatVector s00 = zero, s01 = zero, s10 = zero, s11 = zero;
        for (int at = 0, rowEnd = side, end = side * width; at < end; ) {
            FloatVector own = FloatVector.broadcast(S, plane[reference + at]);
            FloatVector d = FloatVector.fromArray(S, plane, first + at).sub(own);
            s00 = d.fma(d, s00);
            d = FloatVector.fromArray(S, plane, first + at + L).sub(own);
            s01 = d.fma(d, s01);
            d = FloatVector.fromArray(S, plane, first + at + width).sub(own);
            s10 = d.fma(d, s10);
            d = FloatVector.fromArray(S, plane, first + at + width + L).sub(own);
            s11 = d.fma(d, s11);
            if (++at == rowEnd) {
                at += width - side;
                rowEnd += width;
            }
        }
        float[] out = array(distances);
        s00.intoArray(out, to);
        s01.intoArray(out, to + L);
        s10.intoArray(out, to + distances.stride());
        s11.intoArray(out, to + distances.stride() + L);
    }

    @Override
    int countAtMost(float[] values, int from, int to, float bound) {
        FloatVector bounds = FloatVector.broadcast(S, bound);
        int count = 0;
        for (int at = from; at < to; at += L) {
            count += FloatVector.fromArray(S, values, at)
                    .compare(VectorOperators.LE, bounds)
                    .trueCount();
        }
        return count;
    }

    @Override
    void copyPatch(float[] plane, int from, int width, int side, float[] patch, int to) {
        // What runs over the end of a row is overwritten by the next.
        for (int y = 0, x = 0; y < side; ) {
            FloatVector.fromArray(S, plane, from + y * width + x).intoArray(patch, to + y * side + x);
            x += L;
            if (x >= side) {
                x = 0;
                y++;
            }
        }
    }

    @Override
    void addPatch(float[] patch, int from, View window, float[] plane, int to, int width) {
        float[] weights = array(window);
        int side = window.rows();
        int start = offset(window, 0);
        for (int y = 0, x = 0; y < side; ) {
            int at = to + y * width + x;
            FloatVector.fromArray(S, patch, from + y * side + x)
                    .fma(
                            FloatVector.fromArray(S, weights, start + y * window.stride() + x),
                            FloatVector.fromArray(S, plane, at))
                    .intoArray(plane, at);
            x += L;
            if (x >= side) {
                x = 0;
                y++;
            }
        }
    }

    /** The block of an odd last vector reads the spare one too, and drops those sums. */
    @Override
    public void multiply(boolean transposed, double alpha, View a, View b, double beta, View c, View out) {
        Operands operands = new Operands(
                (float) alpha, a, transposed ? 1 : a.stride(), transposed ? a.stride() : 1, b, (float) beta, c, out);
        for (int row = 0; row < out.rows(); row += BLOCK) {
            for (int column = 0; column < out.columns(); column += 2 * L) {
                operands.multiplyBlock(row, column);
            }
        }
    }

    private record Operands(float alpha, View a, int rowStep, int depthStep, View b, float beta, View c, View out) {
        void multiplyBlock(int row, int column) {
            float[] left = array(a);
            float[] right = array(b);
            FloatVector zero = FloatVector.zero(S);
            FloatVector s00 = zero, s01 = zero, s10 = zero, s11 = zero, s20 = zero, s21 = zero, s30 = zero, s31 = zero;
            int from = offset(a, 0) + row * rowStep;
            int stride = b.stride();
            for (int at = offset(b, 0) + column, end = at + b.rows() * stride;
                    at < end;
                    at += stride, from += depthStep) {
                FloatVector b0 = FloatVector.fromArray(S, right, at);
                FloatVector b1 = FloatVector.fromArray(S, right, at + L);
                FloatVector x = FloatVector.broadcast(S, left[from]);
                s00 = x.fma(b0, s00);
                s01 = x.fma(b1, s01);
                x = FloatVector.broadcast(S, left[from + rowStep]);
                s10 = x.fma(b0, s10);
                s11 = x.fma(b1, s11);
                x = FloatVector.broadcast(S, left[from + 2 * rowStep]);
                s20 = x.fma(b0, s20);
                s21 = x.fma(b1, s21);
                x = FloatVector.broadcast(S, left[from + 3 * rowStep]);
                s30 = x.fma(b0, s30);
                s31 = x.fma(b1, s31);
            }
            // Spelled out, since a vector that is passed to a method which is not inlined goes to the heap.
            FloatVector scale = FloatVector.broadcast(S, alpha);
            FloatVector share = FloatVector.broadcast(S, beta);
            float[] old = array(c);
            float[] result = array(out);
            int at = row * stride + column;
            int kept = offset(c, 0);
            int to = offset(out, 0);
            s00.fma(scale, FloatVector.fromArray(S, old, kept + at).mul(share)).intoArray(result, to + at);
            s10.fma(scale, FloatVector.fromArray(S, old, kept + at + stride).mul(share))
                    .intoArray(result, to + at + stride);
            s20.fma(scale, FloatVector.fromArray(S, old, kept + at + 2 * stride).mul(share))
                    .intoArray(result, to + at + 2 * stride);
            s30.fma(scale, FloatVector.fromArray(S, old, kept + at + 3 * stride).mul(share))
                    .intoArray(result, to + at + 3 * stride);
            if (column + L < out.columns()) {
                at += L;
                s01.fma(scale, FloatVector.fromArray(S, old, kept + at).mul(share))
                        .intoArray(result, to + at);
                s11.fma(scale, FloatVector.fromArray(S, old, kept + at + stride).mul(share))
                        .intoArray(result, to + at + stride);
                s21.fma(
                                scale,
                                FloatVector.fromArray(S, old, kept + at + 2 * stride)
                                        .mul(share))
                        .intoArray(result, to + at + 2 * stride);
                s31.fma(
                                scale,
                                FloatVector.fromArray(S, old, kept + at + 3 * stride)
                                        .mul(share))
                        .intoArray(result, to + at + 3 * stride);
            }
        }
    }
}
