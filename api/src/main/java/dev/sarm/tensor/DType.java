package dev.sarm.tensor;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.Locale;

/** The precision of stored values. */
public enum DType {
    FLOAT32(Float.BYTES),
    FLOAT64(Double.BYTES);

    private final int bytes;

    DType(int bytes) {
        this.bytes = bytes;
    }

    /** The size of one value. */
    public int bytes() {
        return bytes;
    }

    /** The distance from 1 to the next larger value. */
    public double epsilon() {
        return this == FLOAT32 ? Math.ulp(1f) : Math.ulp(1d);
    }

    /** A zeroed heap {@link FloatBuffer} or {@link DoubleBuffer}. */
    Buffer allocate(int count) {
        return this == FLOAT32 ? FloatBuffer.allocate(count) : DoubleBuffer.allocate(count);
    }

    /** The bytes seen as values of this precision, in the bytes' own order. */
    public Buffer view(ByteBuffer bytes) {
        return this == FLOAT32 ? bytes.asFloatBuffer() : bytes.asDoubleBuffer();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
