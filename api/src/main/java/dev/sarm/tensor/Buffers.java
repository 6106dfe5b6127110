package dev.sarm.tensor;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;

/** Moves values between {@link FloatBuffer}s and {@link DoubleBuffer}s. Positions are ignored and left alone. */
public final class Buffers {
    private static final int CONVERTED_VALUES = 512;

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

    /** Copies {@code count} values, converting their precision where the buffers differ. It also copies ints to ints, and bytes to bytes. */
    public static void copy(Buffer source, int from, Buffer target, int to, int count) {
        switch (source) {
            case FloatBuffer floats when target instanceof FloatBuffer same -> same.put(to, floats, from, count);
            case DoubleBuffer doubles when target instanceof DoubleBuffer same -> same.put(to, doubles, from, count);
            case IntBuffer ints -> ((IntBuffer) target).put(to, ints, from, count);
            case ByteBuffer bytes -> ((ByteBuffer) target).put(to, bytes, from, count);
            default -> convert(source, from, target, to, count);
        }
    }

    /** Through arrays, since a buffer's single values cost a call each until the compiler has seen every kind of buffer. */
    private static void convert(Buffer source, int from, Buffer target, int to, int count) {
        float[] narrow = new float[Math.min(count, CONVERTED_VALUES)];
        double[] wide = new double[narrow.length];
        for (int done = 0, length; done < count; done += length) {
            length = Math.min(narrow.length, count - done);
            if (source instanceof FloatBuffer floats) {
                floats.get(from + done, narrow, 0, length);
                for (int i = 0; i < length; i++) {
                    wide[i] = narrow[i];
                }
                ((DoubleBuffer) target).put(to + done, wide, 0, length);
            } else {
                ((DoubleBuffer) source).get(from + done, wide, 0, length);
                for (int i = 0; i < length; i++) {
                    narrow[i] = (float) wide[i];
                }
                ((FloatBuffer) target).put(to + done, narrow, 0, length);
            }
        }
    }
}
