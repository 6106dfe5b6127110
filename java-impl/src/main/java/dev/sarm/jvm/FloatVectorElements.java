package dev.sarm.jvm;

import dev.sarm.ops.Binary;
import dev.sarm.ops.Unary;
import java.util.Arrays;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** Element-wise kernels with vector bodies, and the plain loops for their tails. */
final class FloatVectorElements extends FloatElements {
    private static final VectorSpecies<Float> S = FloatVector.SPECIES_PREFERRED;
    private static final int L = S.length();

    @Override
    void map(Unary function, float[] in, int inAt, float[] out, int outAt, int count) {
        int body = S.loopBound(count);
        switch (function) {
            case SIGMOID -> sigmoid(in, inAt, out, outAt, body);
            case STEP -> step(in, inAt, out, outAt, body);
            default -> body = 0;
        }
        super.map(function, in, inAt + body, out, outAt + body, count - body);
    }

    private static void step(float[] in, int inAt, float[] out, int outAt, int count) {
        FloatVector zero = FloatVector.zero(S);
        for (int i = 0; i < count; i += L) {
            zero.blend(1, zero.lt(FloatVector.fromArray(S, in, inAt + i))).intoArray(out, outAt + i);
        }
    }

    /** The plain formula, with one sweep over the row for each term, since a term must wait for the one before. */
    private static void sigmoid(float[] in, int inAt, float[] out, int outAt, int count) {
        float[] y = new float[count];
        for (int i = 0; i < count; i += L) {
            FloatVector.fromArray(S, in, inAt + i)
                    .max(-SIGMOID_LIMIT)
                    .min(SIGMOID_LIMIT)
                    .div(-(1 << DOUBLINGS))
                    .intoArray(y, i);
        }
        Arrays.fill(out, outAt, outAt + count, 0);
        for (float factor : SERIES) {
            for (int i = 0; i < count; i += L) {
                FloatVector.fromArray(S, y, i)
                        .mul(factor)
                        .mul(FloatVector.fromArray(S, out, outAt + i).add(1))
                        .intoArray(out, outAt + i);
            }
        }
        for (int step = 0; step < DOUBLINGS; step++) {
            for (int at = outAt; at < outAt + count; at += L) {
                FloatVector u = FloatVector.fromArray(S, out, at);
                u.mul(u.add(2)).intoArray(out, at);
            }
        }
        for (int at = outAt; at < outAt + count; at += L) {
            FloatVector.broadcast(S, 1)
                    .div(FloatVector.fromArray(S, out, at).add(2))
                    .intoArray(out, at);
        }
    }

    @Override
    void zip(Binary function, float[] a, int aAt, float[] b, int bAt, float[] out, int outAt, int count) {
        int body = S.loopBound(count);
        for (int i = 0; i < body; i += L) {
            FloatVector x = FloatVector.fromArray(S, a, aAt + i);
            FloatVector y = FloatVector.fromArray(S, b, bAt + i);
            // Each branch stores its own result: a vector that flows out of a switch is boxed.
            switch (function) {
                case ADD -> x.add(y).intoArray(out, outAt + i);
                case SUBTRACT -> x.sub(y).intoArray(out, outAt + i);
                case MULTIPLY -> x.mul(y).intoArray(out, outAt + i);
                case DIVIDE -> x.div(y).intoArray(out, outAt + i);
                case MAX -> x.blend(y, x.lt(y)).intoArray(out, outAt + i);
                case MIN -> x.blend(y, y.lt(x)).intoArray(out, outAt + i);
            }
        }
        super.zip(function, a, aAt + body, b, bAt + body, out, outAt + body, count - body);
    }

    @Override
    int countNonZeros(float[] values, int from, int to) {
        int count = 0;
        for (; from + L <= to; from += L) {
            count += FloatVector.fromArray(S, values, from)
                    .compare(VectorOperators.NE, 0)
                    .trueCount();
        }
        return count + super.countNonZeros(values, from, to);
    }

    @Override
    void addScaled(float alpha, float[] a, int aAt, float beta, float[] out, int outAt, int count) {
        int body = S.loopBound(count);
        if (beta == 0) {
            for (int i = 0; i < body; i += L) {
                FloatVector.fromArray(S, a, aAt + i).mul(alpha).intoArray(out, outAt + i);
            }
        } else {
            for (int i = 0; i < body; i += L) {
                FloatVector old = FloatVector.fromArray(S, out, outAt + i).mul(beta);
                FloatVector.fromArray(S, a, aAt + i).mul(alpha).add(old).intoArray(out, outAt + i);
            }
        }
        super.addScaled(alpha, a, aAt + body, beta, out, outAt + body, count - body);
    }
}
