package dev.sarm.io;

import static dev.sarm.io.TestFiles.gzip;
import static dev.sarm.io.TestFiles.hex;
import static dev.sarm.io.TestFiles.idx;
import static dev.sarm.io.TestFiles.npy;
import static dev.sarm.io.TestFiles.zip;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.io.support.ByteSink;
import dev.sarm.io.support.ByteSource;
import dev.sarm.learn.data.Dataset;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Tensor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class DataFilesTest {
    private static final byte[] PIXELS = hex("00 01 02 03 04 05 06 07 08 09 0a ff");

    @TempDir
    Path folder;

    private Path file(String name, byte[] bytes) throws IOException {
        return Files.write(folder.resolve(name), bytes);
    }

    @ParameterizedTest
    @CsvSource({
        "|b1, 0001, 0, 1",
        "|u1, 02ff, 2, 255",
        "|i1, 02ff, 2, -1",
        "<u2, 0200ffff, 2, 65535",
        ">i2, 0002fffe, 2, -2",
        "<u4, 02000000ffffffff, 2, 4294967295",
        ">i4, 01000001fffffffe, 16777217, -2",
        "<i8, 0200000000000000feffffffffffffff, 2, -2",
        ">u8, 00000000000000028000000000000000, 2, 9223372036854775808",
        "<f2, 00c10100, -2.5, 5.9604644775390625e-8",
        ">f4, c02000003f000000, -2.5, 0.5",
        "<f8, 00000000000004c09a9999999999b93f, -2.5, 0.1"
    })
    void readsEveryNumericType(String type, String bytes, double first, double second) throws IOException {
        assertThat(DataFiles.readTensor(file("a.npy", npy(type, false, "(1, 2)", hex(bytes))))
                        .toDoubleArray())
                .containsExactly(first, second);
    }

    @Test
    void refusesAStreamOfLabelsAsSamples() throws Exception {
        byte[] labels = idx(PIXELS, 12);
        assertThatThrownBy(
                        () -> DataFiles.readDataset(new ByteArrayInputStream(labels), new ByteArrayInputStream(labels)))
                .hasMessageContaining("samples: the array has one axis of 12 values");
    }

    @Test
    void readsColumnMajorArrays() throws IOException {
        Tensor read = DataFiles.readTensor(file("a.npy", npy("|u1", true, "(2, 3, 2)", PIXELS)));
        assertThat(read).isEqualTo(Tensor.of(new float[] {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 255}, 2, 3, 2));
    }

    @ParameterizedTest
    @CsvSource({
        "train-images-idx3-ubyte, train-labels-idx1-ubyte.gz",
        "t10k-images.idx3-ubyte, t10k-labels.idx1-ubyte",
        "A-IMAGES-IDX3-UBYTE.GZ, a-labels-idx1-ubyte"
    })
    void findsIdxLabelsByTheStandardName(String images, String labels) throws IOException {
        file(labels, idx(hex("07 03"), 2));
        file("other-labels-idx1-ubyte", idx(hex("00 01"), 2));
        Dataset data = DataFiles.readDataset(file(images, gzip(idx(PIXELS, 2, 2, 3))));
        assertThat(data.samples().read(new int[] {1})).isEqualTo(Tensor.of(new float[] {6, 7, 8, 9, 10, 255}, 1, 2, 3));
        assertThat(data.labels().classes()).containsExactly("3", "7");
        assertThat(data.labels().classOf(0)).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({
        "<f4, '(2,)', 00004040cdcccc3d, 0.1, 3",
                "<i8, '(2, 1)', 0100000000002000ffffffffffffffff, -1, 9007199254740993",
        "<U2, '(2,)', e9000000000000006100000062000000, ab, é", "|S2, '(1, 2)', 62006161, aa, b"
    })
    void readsLabelsOfAnyType(String type, String shape, String bytes, String first, String second) throws IOException {
        Path archive = file(
                "a.npz",
                zip(Map.of(
                        "X.npy", npy("|u1", false, "(2, 6)", PIXELS), "y.npy", npy(type, false, shape, hex(bytes)))));
        assertThat(DataFiles.readDataset(archive).labels().classes()).containsExactly(first, second);
    }

    @Test
    void writesWhatNumPyWrites() throws IOException {
        Path file = folder.resolve("out.npy");
        DataFiles.writeNpy(Tensor.of(new float[] {-2.5f, 0.5f}, 2), file);
        byte[] bytes = Files.readAllBytes(file);
        assertThat(bytes)
                .hasSize(136)
                .startsWith(hex("93 4e554d5059 0100 7600"))
                .endsWith(hex("0a 000020c0 0000003f"));
        assertThat(new String(bytes, 10, 118, StandardCharsets.US_ASCII).strip())
                .isEqualTo("{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }");
    }

    static Stream<Arguments> badFiles() throws IOException {
        byte[] x = npy("|u1", false, "(2, 6)", PIXELS);
        return Stream.of(
                Arguments.of(idx(PIXELS, 2, 7), "truncated: its header promises 14 bytes of values, but it has 12"),
                Arguments.of(idx(PIXELS, 2, 5), "more than the 10 bytes"),
                Arguments.of(idx(PIXELS, 2_000_000_000, 10_000, 10_000), "truncated"),
                Arguments.of(gzip(idx(PIXELS, 2_000_000_000, 10_000, 10_000)), "truncated"),
                Arguments.of(idx(PIXELS, 2, 100_000, 100_000), "more than the limit"),
                Arguments.of(idx(PIXELS, -1, 2), "above the limit"),
                Arguments.of(idx(new byte[0], 0, 2), "is empty"),
                Arguments.of(idx(PIXELS, 12), "one axis"),
                Arguments.of(npy("|O", false, "(2, 6)", PIXELS), "pickled"),
                Arguments.of(npy("<c8", false, "(1, 1)", new byte[8]), "'<c8'"),
                Arguments.of("a,b\n1,2\n".getBytes(StandardCharsets.UTF_8), "no column is clearly the labels"),
                Arguments.of(x, "no labels"),
                Arguments.of(
                        zip(Map.of("x_train.npy", x, "y_train.npy", x)),
                        "named 'x', but its arrays are [x_train, y_train]"),
                Arguments.of(zip(Map.of("x.npy", x, "y.npy", x)), "one value for each sample"),
                Arguments.of(
                        zip(Map.of("x.npy", x, "y.npy", npy("|u1", false, "(3,)", new byte[3]))),
                        "2 samples but 3 labels"),
                Arguments.of(
                        zip(Map.of("x.npy", x, "y.npy", npy(">f2", false, "(2,)", hex("00007e00")))),
                        "label 1 (counting from 0) is NaN"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("badFiles")
    void namesWhatIsWrong(byte[] bytes, String message) throws IOException {
        Path file = file("bad", bytes);
        assertThatThrownBy(() -> DataFiles.readDataset(file))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll(file.toString(), message);
    }

    @Test
    void aDamagedArchiveIsRefusedOrReadRight() throws IOException {
        byte[] x = npy("|u1", false, "(2, 6)", PIXELS);
        Tensor expected = DataFiles.readTensor(file("x", x));
        for (byte[] whole : List.of(gzip(x), zip(Map.of("x.npy", x)))) {
            for (byte[] damaged : TestFiles.damaged(whole, 500)) {
                try {
                    assertThat(DataFiles.readTensor(file("damaged", damaged))).isEqualTo(expected);
                } catch (InvalidInputException refused) {
                    assertThat(refused).hasMessageContaining("damaged");
                }
            }
        }
    }

    @Test
    void arraysTooLargeForTheHeapAreReadFromFiles() throws IOException {
        for (ByteSource source : List.of(
                ByteSource.copied(new ByteArrayInputStream(PIXELS), 12),
                ByteSource.inFile(file("x", idx(PIXELS, 12)), 8, 12))) {
            byte[] part = new byte[4];
            source.read(9, part, 1, 3);
            assertThat(part).isEqualTo(hex("00 09 0a ff"));
        }
    }

    @Test
    void aSinkReadsAlikeFromTheHeapAndFromItsFile() {
        byte[] bytes = new byte[700_001];
        new Random(1).nextBytes(bytes);
        for (long heapLimit : new long[] {0, 300_000, 1 << 20}) {
            try (ByteSink sink = new ByteSink(heapLimit)) {
                sink.write(Arrays.copyOf(bytes, 5));
                sink.write(Arrays.copyOfRange(bytes, 5, bytes.length));
                byte[] back = new byte[bytes.length - 3];
                sink.view().read(3, back, 0, back.length);
                assertThat(back).isEqualTo(Arrays.copyOfRange(bytes, 3, bytes.length));
            }
        }
    }
}
