package dev.sarm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.zip.ZipInputStream;

/** The arrays of the golden files, which are little-endian float64 . It shares no code with io. */
public final class Golden {
    private static final Pattern SHAPE =
            Pattern.compile("'descr': '<f8', 'fortran_order': (True|False), 'shape': \\(([^)]*)\\)");

    private Golden() {}

    /** One array of a file such as {@code pursuit}. */
    public static Tensor read(String file, String array) {
        try (ZipInputStream zip = new ZipInputStream(
                Objects.requireNonNull(Golden.class.getResourceAsStream("/dev/sarm/data/golden/" + file + ".npz")))) {
            while (!Objects.requireNonNull(zip.getNextEntry(), array).getName().equals(array + ".npy")) {
                zip.closeEntry();
            }
            ByteBuffer bytes = ByteBuffer.wrap(zip.readAllBytes()).order(ByteOrder.LITTLE_ENDIAN);
            int start = 10 + bytes.getShort(8);
            Matcher header = SHAPE.matcher(new String(bytes.array(), 0, start, StandardCharsets.ISO_8859_1));
            assertThat(header.find()).as("the header of " + array).isTrue();
            Shape shape = Shape.of(Arrays.stream(header.group(2).split(", *"))
                    .mapToInt(Integer::parseInt)
                    .toArray());
            DoubleBuffer stored = bytes.position(start).asDoubleBuffer();
            int columns = shape.rowShape().size();
            boolean transposed = header.group(1).equals("True"); // Only matrices are.
            return Tensor.of(
                    IntStream.range(0, shape.size())
                            .mapToDouble(i -> stored.get(transposed ? i % columns * shape.extent(0) + i / columns : i))
                            .toArray(),
                    shape.extents());
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
