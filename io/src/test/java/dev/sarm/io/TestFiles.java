package dev.sarm.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.tensor.Tensor;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.imageio.ImageIO;
import us.hebi.matlab.mat.format.Mat5;
import us.hebi.matlab.mat.types.Array;
import us.hebi.matlab.mat.types.MatFile;
import us.hebi.matlab.mat.types.Sinks;

/** Writes files for the readers. Arrays are written byte by byte from their formats' specifications. */
final class TestFiles {
    private TestFiles() {}

    static byte[] npy(String descriptor, boolean fortran, String shape, byte[] values) {
        String header = "{'descr': '" + descriptor + "', 'fortran_order': " + (fortran ? "True" : "False")
                + ", 'shape': " + shape + ", }\n";
        return ByteBuffer.allocate(10 + header.length() + values.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put("\u0093NUMPY\1\0".getBytes(StandardCharsets.ISO_8859_1))
                .putShort((short) header.length())
                .put(header.getBytes(StandardCharsets.US_ASCII))
                .put(values)
                .array();
    }

    static byte[] idx(byte[] values, int... extents) {
        ByteBuffer file =
                ByteBuffer.allocate(4 + 4 * extents.length + values.length).putInt(0x800 + extents.length);
        Arrays.stream(extents).forEach(file::putInt);
        return file.put(values).array();
    }

    static byte[] picture(BufferedImage image, String format) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        assertThat(ImageIO.write(image, format, bytes)).isTrue();
        return bytes.toByteArray();
    }

    static Array matrix(int rows, int columns, Tensor.Entries entries) {
        us.hebi.matlab.mat.types.Matrix matrix = Mat5.newMatrix(rows, columns);
        IntStream.range(0, rows * columns)
                .forEach(at -> matrix.setDouble(at / columns, at % columns, entries.at(at / columns, at % columns)));
        return matrix;
    }

    static byte[] matlab(Map<String, Array> variables, int compression) throws IOException {
        MatFile file = Mat5.newMatFile();
        new TreeMap<>(variables).forEach(file::addArray);
        ByteBuffer bytes = ByteBuffer.allocate(1 << 12);
        Mat5.newWriter(Sinks.wrap(bytes)).setDeflateLevel(compression).writeMat(file);
        // The header's text would hold the time.
        return Arrays.copyOf(
                bytes.put(0, String.format("%-116s", "MATLAB 5.0 MAT-file").getBytes(StandardCharsets.US_ASCII))
                        .array(),
                bytes.position());
    }

    static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }

    static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(plain);
        }
        return bytes.toByteArray();
    }

    static byte[] zip(Map<String, byte[]> entries) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream out = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> entry : new TreeMap<>(entries).entrySet()) {
                out.putNextEntry(new ZipEntry(entry.getKey()));
                out.write(entry.getValue());
            }
        }
        return bytes.toByteArray();
    }

    /** Every shorter prefix, and copies with one byte changed. */
    static List<byte[]> damaged(byte[] file, int changes) {
        Random random = new Random(4);
        List<byte[]> copies = new ArrayList<>();
        for (int length = 0; length < file.length; length += 1 + file.length / 200) {
            copies.add(Arrays.copyOf(file, length));
        }
        for (int change = 0; change < changes; change++) {
            byte[] copy = file.clone();
            copy[random.nextInt(copy.length)] ^= (byte) random.nextInt(1, 256);
            copies.add(copy);
        }
        return copies;
    }
}
