package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;
import static dev.sarm.jvm.HeapMemory.offset;

import dev.sarm.cpu.PoolPass;
import dev.sarm.spi.Memory;
import java.util.Arrays;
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
        for (int line = 0; line < count; line++, inAt += inSkip, outAt += outSkip) {
            if (points == 6) {
                FloatVectorWinograd.input6(in, inAt, inStep, out, outAt, outStep);
            } else {
                FloatVectorWinograd.input8(in, inAt, inStep, out, outAt, outStep);
            }
        }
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
        for (int line = 0; line < count; line++, inAt += inSkip, outAt += outSkip) {
            if (points == 6) {
                FloatVectorWinograd.output6(results, in, inAt, inStep, out, outAt, outStep);
            } else {
                FloatVectorWinograd.output8(results, in, inAt, inStep, out, outAt, outStep);
            }
        }
    }

    @Override
    void copyVectors(int count, float[] in, int inAt, int inStep, float[] out, int outAt, int outStep) {
        for (int i = 0; i < count; i++, inAt += inStep, outAt += outStep) {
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
    void poolWindow(PoolPass pass, float[] weights, int first, int taps, float[] in, int inAt, float[] out, int outAt) {
        int length = pass.length();
        if (!pass.accumulate()) {
            Arrays.fill(out, outAt, outAt + length, 0);
        }
        for (int tap = first; tap < first + taps; tap++, inAt += pass.sourceStep()) {
            if (pass.maximum()) {
                keepLarger(weights[tap], in, inAt, out, outAt, length);
            } else {
                addWeighted(weights[tap], in, inAt, out, outAt, length);
            }
        }
    }

    private static void keepLarger(float weight, float[] in, int inAt, float[] out, int outAt, int length) {
        for (int i = 0; i < length; i += L) {
            FloatVector old = FloatVector.fromArray(S, out, outAt + i);
            FloatVector term = FloatVector.fromArray(S, in, inAt + i).mul(weight);
            old.blend(term, old.lt(term)).intoArray(out, outAt + i);
        }
    }

    private static void addWeighted(float weight, float[] in, int inAt, float[] out, int outAt, int length) {
        FloatVector factor = FloatVector.broadcast(S, weight);
        for (int i = 0; i < length; i += L) {
            FloatVector.fromArray(S, in, inAt + i)
                    .fma(factor, FloatVector.fromArray(S, out, outAt + i))
                    .intoArray(out, outAt + i);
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
