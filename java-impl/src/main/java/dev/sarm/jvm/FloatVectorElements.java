package dev.sarm.jvm;

import dev.sarm.ops.Binary;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** Element-wise kernels with vector bodies, and the plain loops for their tails. */
final class FloatVectorElements extends FloatElements {
    private static final VectorSpecies<Float> S = FloatVector.SPECIES_PREFERRED;
    private static final int L = S.length();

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
