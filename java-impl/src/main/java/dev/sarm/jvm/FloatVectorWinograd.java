package dev.sarm.jvm;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The {@link Winograd} matrices applied to lines of vectors. Each pair of points ±p shares an even and an odd part.
 *
 * <p>Both tile sizes share a method so that it is too long to be inlined. Inside a large caller, JDK 17's compiler runs
 * out of its inlining budget and allocates every vector.
 */
final class FloatVectorWinograd {
    private static final VectorSpecies<Float> S = FloatVector.SPECIES_PREFERRED;

    private FloatVectorWinograd() {}

    static void inputLines(
            int points,
            int count,
            float[] in,
            int at,
            int step,
            int skip,
            float[] out,
            int to,
            int outStep,
            int outSkip) {
        if (points == 6) {
            for (int line = 0; line < count; line++, at += skip, to += outSkip) {
                FloatVector d0 = FloatVector.fromArray(S, in, at);
                FloatVector d1 = FloatVector.fromArray(S, in, at + step);
                FloatVector d2 = FloatVector.fromArray(S, in, at + 2 * step);
                FloatVector d3 = FloatVector.fromArray(S, in, at + 3 * step);
                FloatVector d4 = FloatVector.fromArray(S, in, at + 4 * step);
                FloatVector d5 = FloatVector.fromArray(S, in, at + 5 * step);
                FloatVector even1 = d4.sub(d2.mul(4f));
                FloatVector odd1 = d3.sub(d1.mul(4f));
                FloatVector even2 = d4.sub(d2);
                FloatVector odd2 = d3.sub(d1).mul(2f);
                d0.sub(d2).mul(4f).add(even2).intoArray(out, to);
                even1.add(odd1).intoArray(out, to + outStep);
                even1.sub(odd1).intoArray(out, to + 2 * outStep);
                even2.add(odd2).intoArray(out, to + 3 * outStep);
                even2.sub(odd2).intoArray(out, to + 4 * outStep);
                d5.sub(d3).sub(odd2.add(odd2)).intoArray(out, to + 5 * outStep);
            }
            return;
        }
        for (int line = 0; line < count; line++, at += skip, to += outSkip) {
            FloatVector d1 = FloatVector.fromArray(S, in, at + step);
            FloatVector d2 = FloatVector.fromArray(S, in, at + 2 * step);
            FloatVector d3 = FloatVector.fromArray(S, in, at + 3 * step);
            FloatVector d4 = FloatVector.fromArray(S, in, at + 4 * step);
            FloatVector d5 = FloatVector.fromArray(S, in, at + 5 * step);
            FloatVector d6 = FloatVector.fromArray(S, in, at + 6 * step);
            d2.sub(d4).mul(5.25f).add(d6).sub(FloatVector.fromArray(S, in, at)).intoArray(out, to);
            d3.sub(d5)
                    .mul(5.25f)
                    .sub(d1)
                    .add(FloatVector.fromArray(S, in, at + 7 * step))
                    .intoArray(out, to + 7 * outStep);
            FloatVector even = d2.add(d6).sub(d4.mul(4.25f));
            FloatVector odd = d1.add(d5).sub(d3.mul(4.25f));
            even.add(odd).intoArray(out, to + outStep);
            even.sub(odd).intoArray(out, to + 2 * outStep);
            FloatVector middle = d3.mul(2.5f);
            even = d2.mul(0.25f).add(d6).sub(d4.mul(1.25f));
            odd = d1.mul(0.5f).add(d5.add(d5)).sub(middle);
            even.add(odd).intoArray(out, to + 3 * outStep);
            even.sub(odd).intoArray(out, to + 4 * outStep);
            even = d2.mul(4f).add(d6).sub(d4.mul(5f));
            odd = d5.mul(0.5f).add(d1.add(d1)).sub(middle);
            even.add(odd).intoArray(out, to + 5 * outStep);
            even.sub(odd).intoArray(out, to + 6 * outStep);
        }
    }

    /** Gives two or four results for each line. */
    static void outputLines(
            int points,
            int results,
            int count,
            float[] in,
            int at,
            int step,
            int skip,
            float[] out,
            int to,
            int outStep,
            int outSkip) {
        if (points == 6) {
            for (int line = 0; line < count; line++, at += skip, to += outSkip) {
                FloatVector m1 = FloatVector.fromArray(S, in, at + step);
                FloatVector m2 = FloatVector.fromArray(S, in, at + 2 * step);
                FloatVector m3 = FloatVector.fromArray(S, in, at + 3 * step);
                FloatVector m4 = FloatVector.fromArray(S, in, at + 4 * step);
                FloatVector last = FloatVector.fromArray(S, in, at + 5 * step);
                FloatVector even1 = m1.add(m2);
                FloatVector odd1 = m1.sub(m2);
                FloatVector even2 = m3.add(m4);
                FloatVector odd2 = m3.sub(m4);
                FloatVector.fromArray(S, in, at).add(even1).add(even2).intoArray(out, to);
                FloatVector second = odd2.add(odd2).add(odd1);
                if (results == 2) {
                    second.add(last).intoArray(out, to + outStep);
                    continue;
                }
                second.intoArray(out, to + outStep);
                even2.mul(4f).add(even1).intoArray(out, to + 2 * outStep);
                odd2.mul(8f).add(odd1).add(last).intoArray(out, to + 3 * outStep);
            }
            return;
        }
        for (int line = 0; line < count; line++, at += skip, to += outSkip) {
            FloatVector m1 = FloatVector.fromArray(S, in, at + step);
            FloatVector m2 = FloatVector.fromArray(S, in, at + 2 * step);
            FloatVector m3 = FloatVector.fromArray(S, in, at + 3 * step);
            FloatVector m4 = FloatVector.fromArray(S, in, at + 4 * step);
            FloatVector m5 = FloatVector.fromArray(S, in, at + 5 * step);
            FloatVector m6 = FloatVector.fromArray(S, in, at + 6 * step);
            FloatVector last = FloatVector.fromArray(S, in, at + 7 * step);
            FloatVector even1 = m1.add(m2);
            FloatVector odd1 = m1.sub(m2);
            FloatVector even2 = m3.add(m4);
            FloatVector odd2 = m3.sub(m4);
            FloatVector even3 = m5.add(m6);
            FloatVector odd3 = m5.sub(m6);
            FloatVector.fromArray(S, in, at).add(even1).add(even2.add(even3)).intoArray(out, to);
            FloatVector second = odd2.add(odd2).add(odd1).add(odd3.mul(0.5f));
            if (results == 2) {
                second.add(last).intoArray(out, to + outStep);
                continue;
            }
            second.intoArray(out, to + outStep);
            even2.mul(4f).add(even1).add(even3.mul(0.25f)).intoArray(out, to + 2 * outStep);
            odd2.mul(8f).add(odd1).add(odd3.mul(0.125f).add(last)).intoArray(out, to + 3 * outStep);
        }
    }
}
