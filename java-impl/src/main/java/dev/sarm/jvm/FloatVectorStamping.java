package dev.sarm.jvm;

import dev.sarm.cpu.Stamps;
import dev.sarm.spi.Memory;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** The halves of {@link FloatStamping} with the Vector API. */
final class FloatVectorStamping extends FloatStamping {
    private static final VectorSpecies<Float> S = FloatVector.SPECIES_PREFERRED;
    private static final int L = S.length();

    /** Values whose bits are 1, 2, 4 and so on. JDK 17 is slow to turn a mask into bits. */
    private static final float[] MARKS = new float[WORD];

    static {
        for (int bit = 0; bit < WORD; bit++) {
            MARKS[bit] = (float) Bits.toValue(1L << bit, Float.BYTES);
        }
    }

    @Override
    void shrink(
            Stamps stamps,
            int from,
            int pixels,
            Memory responses,
            float upper,
            float lower,
            float[] codes,
            int at,
            int[] marks,
            float[] measures,
            int measuresAt) {
        int filters = stamps.filters();
        int body = S.loopBound(filters);
        int words = marks.length / pixels;
        float[] sums = new float[2 * L];
        for (int filter = 0; filter < body; filter += L) {
            shrinkColumn(
                    pixels,
                    FloatHeap.array(responses),
                    HeapMemory.offset(responses) + filter,
                    stamps.responseStride(),
                    upper,
                    lower,
                    codes,
                    at + filter,
                    filters,
                    sums);
        }
        for (int first = 0; first < body; first += WORD) {
            mark(pixels, Math.min(WORD, body - first), codes, at + first, filters, marks, first / WORD, words);
        }
        for (int lane = 0; lane < L; lane++) {
            measures[measuresAt] += sums[lane];
            measures[measuresAt + 1] += sums[L + lane];
        }
        if (body < filters) {
            super.shrink(stamps, body, pixels, responses, upper, lower, codes, at, marks, measures, measuresAt);
        }
    }

    /** One vector of filters at every pixel. */
    private static void shrinkColumn(
            int pixels,
            float[] responses,
            int from,
            int responseStride,
            float upper,
            float lower,
            float[] codes,
            int at,
            int stride,
            float[] sums) {
        FloatVector changes = FloatVector.fromArray(S, sums, 0);
        FloatVector magnitudes = FloatVector.fromArray(S, sums, L);
        FloatVector high = FloatVector.broadcast(S, upper);
        FloatVector low = FloatVector.broadcast(S, lower);
        for (int pixel = 0; pixel < pixels; pixel++, from += responseStride, at += stride) {
            FloatVector old = FloatVector.fromArray(S, codes, at);
            FloatVector value = old.add(FloatVector.fromArray(S, responses, from));
            FloatVector code = value.sub(value.blend(high, high.lt(value)).blend(low, value.lt(low)));
            code.intoArray(codes, at);
            FloatVector change = code.sub(old);
            changes = change.fma(change, changes);
            magnitudes = magnitudes.add(code.abs());
        }
        changes.intoArray(sums, 0);
        magnitudes.intoArray(sums, L);
    }

    private static void mark(
            int pixels, int count, float[] codes, int at, int stride, int[] marks, int word, int words) {
        FloatVector zero = FloatVector.zero(S);
        for (int pixel = 0; pixel < pixels; pixel++, at += stride, word += words) {
            var bits = zero.viewAsIntegralLanes();
            for (int j = 0; j < count; j += L) {
                bits = bits.or(FloatVector.fromArray(S, MARKS, j)
                        .blend(zero, FloatVector.fromArray(S, codes, at + j).eq(zero))
                        .viewAsIntegralLanes());
            }
            marks[word] = (int) bits.reduceLanes(VectorOperators.OR);
        }
    }

    @Override
    void stamp(Stamps stamps, float[] patch, float[] canvas, int to) {
        int length = stamps.rowLength();
        int stride = stamps.canvasStride();
        int end = stamps.rows() * length;
        for (int j = 0; j < length; j += L) {
            for (int source = j, target = to + j; source < end; source += length, target += stride) {
                FloatVector.fromArray(S, patch, source)
                        .add(FloatVector.fromArray(S, canvas, target))
                        .intoArray(canvas, target);
            }
        }
    }
}
