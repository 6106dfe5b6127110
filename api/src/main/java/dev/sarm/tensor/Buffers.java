package dev.sarm.tensor;

import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;

/** Moves values between {@link FloatBuffer}s and {@link DoubleBuffer}s. Positions are ignored and left alone. */
public final class Buffers {
    private Buffers() {}

    /** How far past {@code from} the first NaN or infinity lies among so many values of a writable heap buffer, or -1. */
    public static int firstNonFinite(Buffer values, int from, int count) {
        int start = values.arrayOffset() + from;
        if (values.array() instanceof float[] floats) {
            for (int i = 0; i < count; i++) {
                // The exponent of NaN and infinity is all ones.
                if ((Float.floatToRawIntBits(floats[start + i]) & 0x7F800000) == 0x7F800000) {
                    return i;
                }
            }
        } else if (values.array() instanceof double[] doubles) {
            for (int i = 0; i < count; i++) {
                if (!Double.isFinite(doubles[start + i])) {
                    return i;
                }
            }
        }
        return -1;
    }

    /** Writes one value in the buffer's precision. */
    public static void put(Buffer target, int index, double value) {
        if (target instanceof FloatBuffer floats) {
            floats.put(index, (float) value);
        } else {
            ((DoubleBuffer) target).put(index, value);
        }
    }

    /** Copies {@code count} values, converting their precision where the buffers differ. */
    public static void copy(Buffer source, int from, Buffer target, int to, int count) {
        if (source instanceof FloatBuffer floats) {
            if (target instanceof FloatBuffer same) {
                same.put(to, floats, from, count);
            } else {
                DoubleBuffer wider = (DoubleBuffer) target;
                for (int i = 0; i < count; i++) {
                    wider.put(to + i, floats.get(from + i));
                }
            }
        } else {
            DoubleBuffer doubles = (DoubleBuffer) source;
            if (target instanceof DoubleBuffer same) {
                same.put(to, doubles, from, count);
            } else {
                FloatBuffer narrower = (FloatBuffer) target;
                for (int i = 0; i < count; i++) {
                    narrower.put(to + i, (float) doubles.get(from + i));
                }
            }
        }
    }
}
