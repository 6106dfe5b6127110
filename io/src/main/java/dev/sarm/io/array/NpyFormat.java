package dev.sarm.io.array;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** NumPy's .npy format: a magic string, a version, a Python dictionary as text, and the values. */
public final class NpyFormat {
    private static final byte[] MAGIC = {(byte) 0x93, 'N', 'U', 'M', 'P', 'Y'};
    private static final int LONGEST_HEADER = 1 << 16;
    private static final int WRITE_VALUES = 1 << 15;

    private NpyFormat() {}

    static boolean startsWith(byte[] firstFour) {
        return Arrays.equals(firstFour, 0, 4, MAGIC, 0, 4);
    }

    /** Reads on from the fifth byte. */
    static ArrayHeader readHeader(InputStream in) throws IOException {
        byte[] rest = ArrayHeader.readFully(in, 4);
        require(
                rest[0] == 'P' && rest[1] == 'Y' && rest[2] >= 1 && rest[2] <= 3,
                "the .npy header is damaged, or of a version after 3");
        int sizeBytes = rest[2] == 1 ? 2 : 4;
        int size = ByteBuffer.wrap(Arrays.copyOf(ArrayHeader.readFully(in, sizeBytes), 4))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getInt();
        require(
                size >= 0 && size <= LONGEST_HEADER,
                "the .npy header is damaged: it claims more than %s bytes",
                LONGEST_HEADER);
        String text = new String(ArrayHeader.readFully(in, size), StandardCharsets.ISO_8859_1);
        require(!text.contains("["), "the array holds records with named fields; save the numbers alone");
        List<Integer> extents = Pattern.compile("\\d+")
                .matcher(field(text, "shape", "\\(([\\d\\s,L]{0,800})\\)"))
                .results()
                .map(digits -> ArrayHeader.extent(new BigInteger(digits.group())))
                .toList();
        return new ArrayHeader(
                ElementType.parse(field(text, "descr", "['\"]([!-~]{1,20}?)['\"]")),
                extents,
                field(text, "fortran_order", "(True|False)").equals("True"),
                8 + sizeBytes + size);
    }

    private static String field(String header, String key, String valuePattern) {
        Matcher value =
                Pattern.compile("['\"]" + key + "['\"]\\s*:\\s*" + valuePattern).matcher(header);
        require(value.find(), "the .npy header is damaged: it has no valid '%s'", key);
        return value.group(1);
    }

    public static void writeHeader(OutputStream out, DType dtype, int... extents) throws IOException {
        writeHeader(out, "<f" + dtype.bytes(), extents);
    }

    public static void writeHeader(OutputStream out, String type, int... extents) throws IOException {
        String shape = Arrays.stream(extents).mapToObj(extent -> extent + ",").collect(Collectors.joining(" "));
        String text = "{'descr': '" + type + "', 'fortran_order': False, 'shape': (" + shape + "), }";
        // The values start at a multiple of 64 bytes.
        byte[] padded =
                (text + " ".repeat(Math.floorMod(-11 - text.length(), 64)) + "\n").getBytes(StandardCharsets.US_ASCII);
        out.write(MAGIC);
        out.write(new byte[] {1, 0, (byte) padded.length, (byte) (padded.length >> 8)});
        out.write(padded);
    }

    static void writeValues(OutputStream out, Tensor tensor) throws IOException {
        DType dtype = tensor.dtype();
        int size = tensor.shape().size();
        ByteBuffer bytes = ByteBuffer.allocate(Math.min(size, WRITE_VALUES) * dtype.bytes())
                .order(ByteOrder.LITTLE_ENDIAN);
        for (int done = 0, count; done < size; done += count) {
            count = Math.min(WRITE_VALUES, size - done);
            Buffers.copy(tensor.values(), done, dtype.view(bytes), 0, count);
            out.write(bytes.array(), 0, count * dtype.bytes());
        }
    }

    public static void write(OutputStream out, Tensor tensor) throws IOException {
        writeHeader(out, tensor.dtype(), tensor.shape().extents());
        writeValues(out, tensor);
    }
}
