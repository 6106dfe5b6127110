package dev.sarm.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.InvalidInputException;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import us.hebi.matlab.mat.format.Mat5;
import us.hebi.matlab.mat.types.Array;

/** Seeded damage to a file of every format, under this module's heap of 256 MB. Each is read, or refused by name. */
class DamagedInputsTest {
    private static final int CHANGES = 700;

    @TempDir
    Path folder;

    static Stream<Arguments> files() throws IOException {
        Random random = new Random(1);
        Map<String, byte[]> files = new TreeMap<>();
        for (String name :
                List.of("rgb.png", "palette.png", "rgb.jpeg", "rgb.bmp", "palette.gif", "rgb.tiff", "rgb.pnm")) {
            BufferedImage image = new BufferedImage(
                    9, 7, name.startsWith("rgb") ? BufferedImage.TYPE_3BYTE_BGR : BufferedImage.TYPE_BYTE_BINARY);
            IntStream.range(0, 63).forEach(at -> image.setRGB(at % 9, at / 9, random.nextInt()));
            files.put(name, TestFiles.picture(image, name.substring(name.indexOf('.') + 1)));
        }
        files.put("lossy.webp", PictureFormatsTest.LOSSY_WEBP);
        files.put("lossless.webp", PictureFormatsTest.LOSSLESS_WEBP);
        Map<String, Array> variables = Map.of(
                "X", TestFiles.matrix(3, 2, (row, column) -> row + 0.5),
                "y",
                        Mat5.newCell(3, 1)
                                .set(0, Mat5.newString("a"))
                                .set(1, Mat5.newString("b"))
                                .set(2, Mat5.newString("b")),
                "notes", Mat5.newStruct().set("year", Mat5.newScalar(3)));
        byte[] array = TestFiles.npy("<i2", true, "(3, 2)", new byte[12]);
        files.put("plain.mat", TestFiles.matlab(variables, Deflater.NO_COMPRESSION));
        files.put("packed.mat", TestFiles.matlab(variables, Deflater.BEST_SPEED));
        files.put("array.npy", array);
        files.put(
                "set.npz",
                TestFiles.zip(Map.of(
                        "x.npy", array, "y.npy", TestFiles.npy("|S1", false, "(3,)", new byte[] {'a', 'b', 'a'}))));
        files.put("array.idx", TestFiles.idx(new byte[12], 3, 2, 2));
        files.put("array.idx.gz", TestFiles.gzip(TestFiles.idx(new byte[12], 3, 2, 2)));
        files.put(
                "table.csv",
                "\uFEFFSurvey;;\r\nid;\"a\";b;kind\r\n1;1,5;2e3;\"é\"\r\n2;-1.000,5;3;b\r\n3;4;5;b\r\n"
                        .getBytes(StandardCharsets.UTF_8));
        files.put("rows.libsvm", "+1 1:0.5 100000:2\n-1 qid:3 2:1e-3 # remark\n".getBytes(StandardCharsets.UTF_8));
        files.put("cifar.bin", new byte[3073]);
        return files.entrySet().stream().map(file -> Arguments.of(file.getKey(), file.getValue()));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("files")
    void damageGivesOnlyClearErrors(String name, byte[] whole) throws IOException {
        assertThat(Runtime.getRuntime().maxMemory()).isLessThanOrEqualTo(256L << 20);
        Path file = folder.resolve(name);
        assertThat(DataFiles.readSamples(Files.write(file, whole)).count()).isPositive();
        int refused = 0;
        for (byte[] damaged : TestFiles.damaged(whole, CHANGES)) {
            Files.write(file, damaged);
            try {
                Samples samples = DataFiles.readSamples(file);
                assertThat(samples.read(new int[] {samples.count() - 1}).shape().rowShape())
                        .isEqualTo(samples.shape());
                if (name.matches(".*(mat|npz|csv|libsvm|bin)")) {
                    assertThat(DataFiles.readDataset(file).labels().classes()).isNotEmpty();
                }
            } catch (InvalidInputException explained) {
                assertThat(explained.getMessage()).hasSizeLessThan(1000).doesNotContain("null");
                refused++;
            }
        }
        assertThat(refused).isPositive();
    }
}
