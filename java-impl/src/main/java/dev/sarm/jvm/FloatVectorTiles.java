package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;
import static dev.sarm.jvm.HeapMemory.offset;

import dev.sarm.cpu.PoolPass;
import dev.sarm.spi.Memory;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/** The tile kernels with the Vector API. */
final class FloatVectorTiles extends FloatTiles {
    private static final VectorSpecies<Float> S = FloatVector.SPECIES_PREFERRED;
    private static final int L = S.length();

    FloatVectorTiles() {
        super(L);
    }

    static int bits() {
        return S.vectorBitSize();
    }

    @Override
    int multiplyRows(
            int rows,
            int width,
            int depth,
            int[] offsets,
            float[] a,
            int aAt,
            float[] b,
            int bAt,
            float[] c,
            int cAt,
            int cStride) {
        if (width == L) {
            FloatVectorProducts.twelveByOne(depth, offsets, a, aAt, b, bAt, c, cAt, cStride);
            return 12;
        }
        if (rows <= 4 || rows == 7 || rows == 8) {
            FloatVectorProducts.fourByTwo(depth, offsets, a, aAt, b, bAt, c, cAt, cStride);
            return 4;
        }
        FloatVectorProducts.sixByTwo(depth, offsets, a, aAt, b, bAt, c, cAt, cStride);
        return 6;
    }

    @Override
    void inputLines(
            int points,
            int count,
            float[] in,
            int inAt,
            int inStep,
            int inSkip,
            float[] out,
            int outAt,
            int outStep,
            int outSkip) {
        FloatVectorWinograd.inputLines(points, count, in, inAt, inStep, inSkip, out, outAt, outStep, outSkip);
    }

    @Override
    void outputLines(
            int points,
            int results,
            int count,
            float[] in,
            int inAt,
            int inStep,
            int inSkip,
            float[] out,
            int outAt,
            int outStep,
            int outSkip) {
        FloatVectorWinograd.outputLines(points, results, count, in, inAt, inStep, inSkip, out, outAt, outStep, outSkip);
    }

    @Override
    void copyVectors(int count, float[] in, int inAt, int inStep, float[] out, int outAt, int outStep) {
        for (int end = outAt + count * outStep; outAt != end; inAt += inStep, outAt += outStep) {
            FloatVector.fromArray(S, in, inAt).intoArray(out, outAt);
        }
    }

    @Override
    public void addSquares(Memory panel, int pixels, int width, Memory sums) {
        float[] in = array(panel);
        float[] out = array(sums);
        for (int n = 0; n < width; n += L) {
            int at = offset(panel) + n;
            for (int to = offset(sums), end = to + pixels * L; to < end; to += L, at += width) {
                FloatVector value = FloatVector.fromArray(S, in, at);
                value.fma(value, FloatVector.fromArray(S, out, to)).intoArray(out, to);
            }
        }
    }

    @Override
    public void threshold(Memory panel, int pixels, int width, Memory thresholds, Memory norms) {
        float[] values = array(panel);
        float[] varying = array(norms);
        FloatVector zero = FloatVector.zero(S);
        for (int n = 0; n < width; n += L) {
            FloatVector fixed = FloatVector.fromArray(S, array(thresholds), offset(thresholds) + n);
            int at = offset(panel) + n;
            for (int pixel = offset(norms), end = pixel + pixels; pixel < end; pixel++, at += width) {
                FloatVector excess =
                        FloatVector.fromArray(S, values, at).sub(fixed).sub(varying[pixel]);
                // max() takes six instructions on x86, for the sake of NaN and -0.
                excess.blend(zero, excess.lt(zero)).intoArray(values, at);
            }
        }
    }

    @Override
    void poolWindow(
            PoolPass pass,
            boolean two,
            float[] weights,
            int first,
            int taps,
            float[] in,
            int inAt,
            float[] out,
            int outAt) {
        for (int i = 0; i < pass.length(); i += two ? L : 2 * L) {
            int along = i + L < pass.length() ? L : 0;
            poolPair(
                    pass,
                    weights,
                    first,
                    taps,
                    in,
                    inAt + i,
                    two ? pass.sourceBatch() : along,
                    out,
                    outAt + i,
                    two ? pass.targetBatch() : along);
        }
    }

    /** Pools two vectors that lie a gap apart; with no gap, one vector. */
    private static void poolPair(
            PoolPass pass,
            float[] weights,
            int first,
            int taps,
            float[] in,
            int inAt,
            int inGap,
            float[] out,
            int outAt,
            int outGap) {
        if (!pass.accumulate()) {
            FloatVector.zero(S).intoArray(out, outAt);
            FloatVector.zero(S).intoArray(out, outAt + outGap);
        }
        FloatVector left = FloatVector.fromArray(S, out, outAt);
        FloatVector right = FloatVector.fromArray(S, out, outAt + outGap);
        int step = pass.sourceStep();
        // An equality test on the offset keeps the compiler from splitting so short a loop into three.
        int end = inAt + taps * step;
        if (pass.maximum()) {
            for (; inAt != end; first++, inAt += step) {
                FloatVector leftTerm = FloatVector.fromArray(S, in, inAt).mul(weights[first]);
                FloatVector rightTerm =
                        FloatVector.fromArray(S, in, inAt + inGap).mul(weights[first]);
                left = left.blend(leftTerm, left.lt(leftTerm));
                right = right.blend(rightTerm, right.lt(rightTerm));
            }
            left.intoArray(out, outAt);
            right.intoArray(out, outAt + outGap);
        } else {
            for (; inAt != end; first++, inAt += step) {
                FloatVector weight = FloatVector.broadcast(S, weights[first]);
                left = FloatVector.fromArray(S, in, inAt).fma(weight, left);
                right = FloatVector.fromArray(S, in, inAt + inGap).fma(weight, right);
            }
            left.intoArray(out, outAt);
            right.intoArray(out, outAt + outGap);
        }
    }

    @Override
    void root(float offset, float[] in, int inAt, float[] out, int outAt, int count) {
        float floor = (float) Math.sqrt(offset);
        int body = S.loopBound(count);
        for (int i = 0; i < body; i += L) {
            FloatVector.fromArray(S, in, inAt + i).add(offset).sqrt().sub(floor).intoArray(out, outAt + i);
        }
        super.root(offset, in, inAt + body, out, outAt + body, count - body);
    }
}
