package dev.sarm.io.array;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Labels;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import java.math.BigDecimal;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How one value is stored.
 *
 * @param kind NumPy's letter: b for boolean, i and u for integers, f for floats, U and S for text; or our own
 *     B for bfloat16
 */
public record ElementType(char kind, int bytes, ByteOrder order) {
    private static final Pattern DESCRIPTOR = Pattern.compile("([<>|=]?)(b1|[iu][1248]|f[248]|[US][1-9]\\d{0,4})");

    /** Reads a NumPy descriptor such as {@code <f4}. */
    static ElementType parse(String descriptor) {
        require(
                !descriptor.endsWith("O"),
                "the array holds pickled Python objects; convert it with astype(str) or astype(float) before saving");
        Matcher parts = DESCRIPTOR.matcher(descriptor);
        require(parts.matches(), "the array's type '%s' is neither real numbers nor text", descriptor);
        char kind = parts.group(2).charAt(0);
        int size = Integer.parseInt(parts.group(2).substring(1));
        return new ElementType(
                kind,
                kind == 'U' ? 4 * size : size,
                parts.group(1).equals(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    }

    boolean isText() {
        return kind == 'U' || kind == 'S';
    }

    private boolean isFloat() {
        return kind == 'f' || kind == 'B';
    }

    /** The narrowest precision that holds these numbers. */
    DType precision() {
        return bytes <= 2 || (kind == 'f' && bytes == 4) ? DType.FLOAT32 : DType.FLOAT64;
    }

    /** Converts all of {@code raw} into a heap buffer of {@link #precision}, from the given index on. */
    void decode(byte[] raw, Buffer target, int index) {
        int count = raw.length / bytes;
        ByteBuffer source = ByteBuffer.wrap(raw).order(order);
        if (kind == 'f' && bytes > 2) {
            Buffers.copy(precision().view(source), 0, target, index, count);
        } else if (isFloat()) {
            short[] bits = new short[count];
            source.asShortBuffer().get(bits);
            float[] out = ((FloatBuffer) target).array();
            for (int i = 0; i < count; i++) {
                out[index + i] = widened(bits[i]);
            }
        } else if (target instanceof FloatBuffer floats) {
            float[] out = floats.array();
            if (kind == 'u' && bytes == 1) {
                for (int i = 0; i < count; i++) {
                    out[index + i] = raw[i] & 0xFF;
                }
            } else if (kind == 'u') {
                for (int i = 0; i < count; i++) {
                    out[index + i] = source.getShort(2 * i) & 0xFFFF;
                }
            } else {
                for (int i = 0; i < count; i++) {
                    out[index + i] = (float) number(source, i);
                }
            }
        } else {
            for (int i = 0; i < count; i++) {
                ((DoubleBuffer) target).put(index + i, number(source, i));
            }
        }
    }

    private double number(ByteBuffer source, int index) {
        if (isFloat()) {
            return bytes == 8
                    ? source.getDouble(8 * index)
                    : bytes == 4 ? source.getFloat(4 * index) : widened(source.getShort(2 * index));
        }
        long value = integer(source, index);
        return kind == 'u' && value < 0 ? value + 0x1p64 : value;
    }

    private long integer(ByteBuffer source, int index) {
        long signed = switch (bytes) {
            case 1 -> source.get(index);
            case 2 -> source.getShort(2 * index);
            case 4 -> source.getInt(4 * index);
            default -> source.getLong(8 * index);
        };
        return kind == 'i' ? signed : signed & (-1L >>> (64 - 8 * bytes));
    }

    /** A bfloat16 is the upper half of a float. */
    private float widened(short bits) {
        return kind == 'B' ? Float.intBitsToFloat(bits << 16) : Float.float16ToFloat(bits);
    }

    /** One value as the name of a class. A number gets the same name in every type: 3, not 3.0. */
    String label(byte[] raw, int position) {
        if (isText()) {
            Charset charset = kind == 'S'
                    ? StandardCharsets.UTF_8
                    : Charset.forName(order.equals(ByteOrder.BIG_ENDIAN) ? "UTF-32BE" : "UTF-32LE");
            String padded = new String(raw, charset);
            int end = padded.length();
            while (end > 0 && padded.charAt(end - 1) == 0) {
                end--;
            }
            return padded.substring(0, end);
        }
        ByteBuffer source = ByteBuffer.wrap(raw).order(order);
        if (!isFloat()) {
            return kind == 'i' ? Long.toString(integer(source, 0)) : Long.toUnsignedString(integer(source, 0));
        }
        double value = number(source, 0);
        require(Double.isFinite(value), "label %s (counting from 0) is %s", position, value);
        BigDecimal decimal = value == Math.rint(value)
                ? new BigDecimal(value)
                : new BigDecimal(bytes == 8 ? Double.toString(value) : Float.toString((float) value));
        return Labels.nameOf(decimal);
    }
}
