package dev.sarm.io;

import com.twelvemonkeys.imageio.metadata.tiff.Half;
import dev.sarm.tensor.DType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/** How a picture's file stores one value. */
public enum SampleType {
    UINT8('u', 8),
    UINT16('u', 16),
    UINT32('u', 32),
    UINT64('u', 64),
    INT8('i', 8),
    INT16('i', 16),
    INT32('i', 32),
    INT64('i', 64),
    FLOAT16('f', 16),
    FLOAT32('f', 32),
    FLOAT64('f', 64);

    private final char kind;
    private final int bits;
    private final double lowest;
    private final double white;

    SampleType(char kind, int bits) {
        this.kind = kind;
        this.bits = bits;
        lowest = kind == 'i' ? -Math.scalb(1.0, bits - 1) : 0;
        white = kind == 'f' ? 1 : lowest + Math.scalb(1.0, bits) - 1;
    }

    public static Optional<SampleType> of(char kind, long bits) {
        return Arrays.stream(values())
                .filter(type -> type.kind == kind && type.bits == bits)
                .findFirst();
    }

    /** NumPy's letter: u, i or f. */
    public char kind() {
        return kind;
    }

    public int bits() {
        return bits;
    }

    /** The largest whole number, or 1 for floating point. An alpha of this is opaque. */
    public double white() {
        return white;
    }

    /** Whether values run from black to white, as in a photograph. The other types hold measurements on any scale. */
    public boolean isBrightness() {
        return this == UINT8 || this == UINT16;
    }

    DType precision() {
        return (bits <= Short.SIZE || this == FLOAT32) ? DType.FLOAT32 : DType.FLOAT64;
    }

    /** The nearest whole number in the range. */
    public long rounded(double value) {
        return Math.round(Math.max(lowest, Math.min(white, value)));
    }

    public void put(ByteBuffer out, double value) {
        switch (this) {
            case UINT8, INT8 -> out.put((byte) rounded(value));
            case UINT16, INT16 -> out.putShort((short) rounded(value));
            case UINT32, INT32 -> out.putInt((int) rounded(value));
            case UINT64, INT64 -> out.putLong(rounded(value));
            case FLOAT16 -> out.putShort(Half.floatToShortBits((float) value));
            case FLOAT32 -> out.putFloat((float) value);
            case FLOAT64 -> out.putDouble(value);
        }
    }

    /** As in "16-bit signed". */
    public String description() {
        return bits + "-bit " + (kind == 'f' ? "floating-point" : kind == 'i' ? "signed" : "unsigned");
    }
}
