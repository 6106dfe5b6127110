package dev.sarm.tensor;

import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;

/** Moves values between {@link FloatBuffer}s and {@link DoubleBuffer}s. Positions are ignored and left alone. */
public final class Buffers {
    private Buffers() {}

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
