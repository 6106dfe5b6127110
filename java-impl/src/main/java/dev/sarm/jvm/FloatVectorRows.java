package dev.sarm.jvm;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** The passes of {@link FloatRows} with the Vector API. Scores are compared by their bits, which for positive values are in the
 * same order: the maximum of integers takes one instruction, and that of floats six. */
final class FloatVectorRows extends FloatRows {
    private static final VectorSpecies<Float> S = FloatVector.SPECIES_PREFERRED;
    private static final int L = S.length();
    private static final int PROBE_VECTORS = 64;
    private static final int PROBE_REPEATS = 4;

    /** Where vectors are taken apart, so an instance serves one thread. */
    private final float[] lanes = new float[L];

    @Override
    void addCombination(
            float alpha,
            int[] indices,
            float[] weights,
            int weightShift,
            int from,
            int to,
            float[] rows,
            int base,
            int stride,
            float[] first,
            int firstAt,
            float[] out,
            int outAt,
            int length) {
        if (from == to) {
            System.arraycopy(first, firstAt, out, outAt, length);
            return;
        }
        int j = 0;
        for (; j + 8 * L <= length; j += 8 * L) {
            addEight(
                    alpha,
                    indices,
                    weights,
                    weightShift,
                    from,
                    to,
                    rows,
                    base + j,
                    stride,
                    first,
                    firstAt + j,
                    out,
                    outAt + j);
        }
        for (; j + 2 * L <= length; j += 2 * L) {
            FloatVector left = FloatVector.fromArray(S, first, firstAt + j);
            FloatVector right = FloatVector.fromArray(S, first, firstAt + j + L);
            for (int i = from; i < to; i++) {
                int at = base + indices[i] * stride + j;
                FloatVector weight = FloatVector.broadcast(S, alpha * weights[weightShift + i]);
                left = FloatVector.fromArray(S, rows, at).fma(weight, left);
                right = FloatVector.fromArray(S, rows, at + L).fma(weight, right);
            }
            left.intoArray(out, outAt + j);
            right.intoArray(out, outAt + j + L);
        }
        for (; j + L <= length; j += L) {
            FloatVector sum = FloatVector.fromArray(S, first, firstAt + j);
            for (int i = from; i < to; i++) {
                sum = FloatVector.fromArray(S, rows, base + indices[i] * stride + j)
                        .fma(FloatVector.broadcast(S, alpha * weights[weightShift + i]), sum);
            }
            sum.intoArray(out, outAt + j);
        }
        if (j < length) {
            super.addCombination(
                    alpha,
                    indices,
                    weights,
                    weightShift,
                    from,
                    to,
                    rows,
                    base + j,
                    stride,
                    first,
                    firstAt + j,
                    out,
                    outAt + j,
                    length - j);
        }
    }

    /** Eight sums hide the latency of the multiply-add. */
    private static void addEight(
            float alpha,
            int[] indices,
            float[] weights,
            int weightShift,
            int from,
            int to,
            float[] rows,
            int base,
            int stride,
            float[] first,
            int firstAt,
            float[] out,
            int outAt) {
        FloatVector s0 = FloatVector.fromArray(S, first, firstAt);
        FloatVector s1 = FloatVector.fromArray(S, first, firstAt + L);
        FloatVector s2 = FloatVector.fromArray(S, first, firstAt + 2 * L);
        FloatVector s3 = FloatVector.fromArray(S, first, firstAt + 3 * L);
        FloatVector s4 = FloatVector.fromArray(S, first, firstAt + 4 * L);
        FloatVector s5 = FloatVector.fromArray(S, first, firstAt + 5 * L);
        FloatVector s6 = FloatVector.fromArray(S, first, firstAt + 6 * L);
        FloatVector s7 = FloatVector.fromArray(S, first, firstAt + 7 * L);
        for (int i = from; i < to; i++) {
            int at = base + indices[i] * stride;
            FloatVector weight = FloatVector.broadcast(S, alpha * weights[weightShift + i]);
            s0 = FloatVector.fromArray(S, rows, at).fma(weight, s0);
            s1 = FloatVector.fromArray(S, rows, at + L).fma(weight, s1);
            s2 = FloatVector.fromArray(S, rows, at + 2 * L).fma(weight, s2);
            s3 = FloatVector.fromArray(S, rows, at + 3 * L).fma(weight, s3);
            s4 = FloatVector.fromArray(S, rows, at + 4 * L).fma(weight, s4);
            s5 = FloatVector.fromArray(S, rows, at + 5 * L).fma(weight, s5);
            s6 = FloatVector.fromArray(S, rows, at + 6 * L).fma(weight, s6);
            s7 = FloatVector.fromArray(S, rows, at + 7 * L).fma(weight, s7);
        }
        s0.intoArray(out, outAt);
        s1.intoArray(out, outAt + L);
        s2.intoArray(out, outAt + 2 * L);
        s3.intoArray(out, outAt + 3 * L);
        s4.intoArray(out, outAt + 4 * L);
        s5.intoArray(out, outAt + 5 * L);
        s6.intoArray(out, outAt + 6 * L);
        s7.intoArray(out, outAt + 7 * L);
    }

    @Override
    void addSquareAndCombine(
            int count,
            float factor,
            float[] vector,
            float[] weights,
            float[] rows,
            int stride,
            float[] out,
            int length) {
        // Rows are short, so the inner loops run down them.
        int j = 0;
        for (; j + 2 * L <= length; j += 2 * L) {
            FloatVector left = FloatVector.fromArray(S, vector, j).mul(factor);
            FloatVector right = FloatVector.fromArray(S, vector, j + L).mul(factor);
            FloatVector leftSum = FloatVector.fromArray(S, out, j);
            FloatVector rightSum = FloatVector.fromArray(S, out, j + L);
            for (int i = 0, at = j; i < count; i++, at += stride) {
                FloatVector update = FloatVector.broadcast(S, vector[i]);
                FloatVector weight = FloatVector.broadcast(S, weights[i]);
                FloatVector first = left.fma(update, FloatVector.fromArray(S, rows, at));
                FloatVector second = right.fma(update, FloatVector.fromArray(S, rows, at + L));
                first.intoArray(rows, at);
                second.intoArray(rows, at + L);
                leftSum = first.fma(weight, leftSum);
                rightSum = second.fma(weight, rightSum);
            }
            leftSum.intoArray(out, j);
            rightSum.intoArray(out, j + L);
        }
        if (j < length) {
            FloatVector part = FloatVector.fromArray(S, vector, j).mul(factor);
            FloatVector sum = FloatVector.fromArray(S, out, j);
            for (int i = 0, at = j; i < count; i++, at += stride) {
                FloatVector entries = part.fma(FloatVector.broadcast(S, vector[i]), FloatVector.fromArray(S, rows, at));
                entries.intoArray(rows, at);
                sum = entries.fma(FloatVector.broadcast(S, weights[i]), sum);
            }
            sum.intoArray(out, j);
        }
    }

    @Override
    float dot(float[] a, int aAt, float[] b, int bAt, int length) {
        int body = length - length % (2 * L);
        FloatVector even = FloatVector.zero(S);
        FloatVector odd = even;
        for (int j = 0; j < body; j += 2 * L) {
            even = FloatVector.fromArray(S, a, aAt + j).fma(FloatVector.fromArray(S, b, bAt + j), even);
            odd = FloatVector.fromArray(S, a, aAt + j + L).fma(FloatVector.fromArray(S, b, bAt + j + L), odd);
        }
        // reduceLanes may add in any order, so its bits could change once it is compiled.
        even.add(odd).intoArray(lanes, 0);
        float sum = super.dot(a, aAt + body, b, bAt + body, length - body);
        for (int lane = 0; lane < L; lane += 2) {
            sum += lanes[lane] + lanes[lane + 1];
        }
        return sum;
    }

    @Override
    void addScaled(float factor, float[] vector, int at, float[] row, int rowAt, int length) {
        int body = S.loopBound(length);
        FloatVector factors = FloatVector.broadcast(S, factor);
        for (int j = 0; j < body; j += L) {
            FloatVector.fromArray(S, vector, at + j)
                    .fma(factors, FloatVector.fromArray(S, row, rowAt + j))
                    .intoArray(row, rowAt + j);
        }
        super.addScaled(factor, vector, at + body, row, rowAt + body, length - body);
    }

    /**
     * Arrays lie on any multiple of 8 bytes, and vectors that straddle cache lines make a pursuit half as slow again.
     * Java does not tell where an array is, so this times a few stores at each possible start.
     */
    @Override
    int alignedStart(float[] array) {
        int span = Math.min(array.length - ALIGNMENT_SLACK, PROBE_VECTORS * L);
        int best = 0;
        long shortest = Long.MAX_VALUE;
        for (int trial = 0; trial < 2 * L; trial += 8 / Float.BYTES) {
            long began = System.nanoTime();
            for (int repeat = 0; repeat < PROBE_REPEATS; repeat++) {
                clear(array, trial % L, span);
            }
            long spent = System.nanoTime() - began;
            if (spent < shortest) {
                shortest = spent;
                best = trial % L;
            }
        }
        return best;
    }

    private static void clear(float[] array, int from, int count) {
        for (int end = from + count; from < end; from += L) {
            FloatVector.zero(S).intoArray(array, from);
        }
    }

    @Override
    int begin(float[] products, int at, float scale, float[] state, int start, int length, float noise) {
        FloatVector one = FloatVector.broadcast(S, 1);
        FloatVector factor = FloatVector.broadcast(S, scale);
        var best = FloatVector.zero(S).viewAsIntegralLanes();
        for (int j = 0; j < length; j += L) {
            FloatVector correlation = FloatVector.fromArray(S, products, at + j).mul(factor);
            correlation.intoArray(state, start + j);
            one.intoArray(state, start + length + j);
            FloatVector score = correlation.mul(correlation);
            score.intoArray(state, start + 2 * length + j);
            best = best.max(score.viewAsIntegralLanes());
        }
        return firstAbove(noise, best.reduceLanes(VectorOperators.MAX), state, start + 2 * length, length);
    }

    /** Scalars are broadcast before the loop, since JDK 17 would do it on every turn. */
    @Override
    int advance(
            float[] state,
            int start,
            int length,
            int at,
            float scale,
            float amount,
            float floor,
            float noise,
            boolean divide) {
        FloatVector factor = FloatVector.broadcast(S, scale);
        FloatVector negatedAmount = FloatVector.broadcast(S, -amount);
        FloatVector negatedNoise = FloatVector.broadcast(S, -noise);
        // No remaining norm is above 1, so that bound on the divisor gives the plain rule.
        var leastDivisor = FloatVector.broadcast(S, divide ? floor : 1).viewAsIntegralLanes();
        // The ceiling is far above any score, or negative for an atom whose remaining norm is below the floor.
        FloatVector steep = FloatVector.broadcast(S, 0x1p100f);
        FloatVector foot = FloatVector.broadcast(S, -0x1p100f * floor);
        var best = FloatVector.zero(S).viewAsIntegralLanes();
        for (int j = 0; j < length; j += L) {
            FloatVector u = FloatVector.fromArray(S, state, at + j).mul(factor);
            u.intoArray(state, at + j);
            FloatVector correlation = u.fma(negatedAmount, FloatVector.fromArray(S, state, start + j));
            correlation.intoArray(state, start + j);
            FloatVector left =
                    FloatVector.fromArray(S, state, start + length + j).sub(u.mul(u));
            left.intoArray(state, start + length + j);
            FloatVector gain = correlation
                    .fma(correlation, negatedNoise)
                    .div(left.viewAsIntegralLanes().max(leastDivisor).reinterpretAsFloats());
            var score = gain.viewAsIntegralLanes().min(left.fma(steep, foot).viewAsIntegralLanes());
            score.reinterpretAsFloats().intoArray(state, start + 2 * length + j);
            best = best.max(score);
        }
        return firstAbove(0, best.reduceLanes(VectorOperators.MAX), state, start + 2 * length, length);
    }

    @Override
    void advanceGroup(
            float[] products,
            int at,
            int stride,
            float keep,
            float[] steps,
            int count,
            float[] state,
            int direction,
            int norms,
            int length) {
        FloatVector kept = FloatVector.broadcast(S, keep);
        for (int j = 0; j < length; j += 2 * L) {
            FloatVector left = FloatVector.fromArray(S, state, direction + j);
            FloatVector right = FloatVector.fromArray(S, state, direction + j + L);
            FloatVector leftSquares = FloatVector.zero(S);
            FloatVector rightSquares = leftSquares;
            for (int row = 0, i = at + j; row < count; row++, i += stride) {
                FloatVector step = FloatVector.broadcast(S, steps[row]);
                FloatVector first =
                        left.fma(step, FloatVector.fromArray(S, products, i).mul(kept));
                FloatVector second = right.fma(
                        step, FloatVector.fromArray(S, products, i + L).mul(kept));
                first.intoArray(products, i);
                second.intoArray(products, i + L);
                leftSquares = first.fma(first, leftSquares);
                rightSquares = second.fma(second, rightSquares);
            }
            leftSquares.sqrt().intoArray(state, norms + j);
            rightSquares.sqrt().intoArray(state, norms + j + L);
        }
    }

    @Override
    int worstViolator(float[] correlations, float[] limits, float[] scores, boolean signed, float tolerance) {
        // All bits but the sign, or all bits.
        var keep = FloatVector.broadcast(S, signed ? -0f : 0f)
                .viewAsIntegralLanes()
                .not();
        var best = FloatVector.zero(S).viewAsIntegralLanes();
        for (int j = 0; j < limits.length; j += L) {
            FloatVector size = FloatVector.fromArray(S, correlations, j)
                    .viewAsIntegralLanes()
                    .and(keep)
                    .reinterpretAsFloats();
            FloatVector excess = size.sub(FloatVector.fromArray(S, limits, j));
            excess.intoArray(scores, j);
            best = best.max(excess.viewAsIntegralLanes());
        }
        return firstAbove(tolerance, best.reduceLanes(VectorOperators.MAX), scores, 0, limits.length);
    }

    /** Where the best score, given by its bits, first occurs, or -1 if it is not above the least. */
    private static int firstAbove(float least, long bits, float[] scores, int at, int length) {
        float best = (float) Bits.toValue(bits, Float.BYTES);
        FloatVector wanted = FloatVector.broadcast(S, best);
        for (int j = 0; best > least && j < length; j += L) {
            VectorMask<Float> found = FloatVector.fromArray(S, scores, at + j).eq(wanted);
            if (found.anyTrue()) {
                return j + found.firstTrue();
            }
        }
        return -1;
    }
}
