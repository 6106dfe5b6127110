package dev.sarm.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.io.picture.PictureFitting;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pages, sample types and bands are read rightly or refused by name. */
class PictureFormatsTest {
    /** 8 × 8 pixels of (200, 100, 50), whose alpha, stored plainly as differences, is 97 times the pixel's number. */
    static final byte[] LOSSY_WEBP = TestFiles.hex(
            "524946469a00000057454250565038580a00000010000000070000070000414c50484100000004006161616161616108"
                    + "616161616161610861616161616161086161616161616108616161616161610861616161616161086161616161616108"
                    + "61616161616161005650382032000000d001009d012a0800080000c01225a00274ba01f80003b000feda26ffeef37ed3"
                    + "d7b4f5fd4cfff8ca9f203fe32a7fc5cc0000");

    /** 8 × 8 pixels of (30 x, 30 y, 7). */
    static final byte[] LOSSLESS_WEBP = TestFiles.hex(
            "524946462e000000574542505650384c220000002f07c00100b93244f43f7611d1ff0061b65149ce1f74af23188f3988"
                    + "09a07aa0ff00");

    @TempDir
    Path folder;

    /** A big-endian TIFF whose pages are 2 × 1. Each is its values in hex, and then its further tags as TAG=SHORT. */
    private Path tiff(String name, String... pages) throws IOException {
        ByteBuffer file = ByteBuffer.allocate(1000).put(TestFiles.hex("4d4d002a"));
        for (String page : pages) {
            String[] words = page.split(" ", -1);
            byte[] values = TestFiles.hex(words[0]);
            int strip = file.position() + 4;
            Map<Integer, Integer> tags =
                    new TreeMap<>(Map.of(256, 2, 257, 1, 258, 8, 262, 1, 273, strip, 279, values.length));
            Arrays.stream(words)
                    .skip(1)
                    .map(word -> word.split("=", -1))
                    .forEach(pair -> tags.put(Integer.valueOf(pair[0]), Integer.valueOf(pair[1])));
            file.putInt(strip + values.length).put(values).putShort((short) tags.size());
            tags.forEach((tag, value) -> file.putShort(tag.shortValue())
                    .putShort((short) 3)
                    .putInt(1)
                    .putInt(value << 16));
        }
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.write(folder.resolve(name), Arrays.copyOf(file.array(), file.position() + 4));
    }

    private static double[] values(Samples samples) {
        return samples.read(IntStream.range(0, samples.count()).toArray()).toDoubleArray();
    }

    @ParameterizedTest
    @CsvSource({
        "INT8, fe05 339=2, -2, 5",
        "INT16, fc180200 258=16 339=2, -1000, 512",
        "INT32, ffffffff7fffffff 258=32 339=2, -1, 2147483647",
        "UINT32, ffffffff01000001 258=32, 4294967295, 16777217",
        "FLOAT16, c1004900 258=16 339=3, -2.5, 10",
        "FLOAT32, c020000043960000 258=32 339=3, -2.5, 300",
        "FLOAT64, 3fb999999999999ac072c00000000000 258=64 339=3, 0.1, -300"
    })
    void measurementsKeepTheirValuesAndType(SampleType type, String page, double first, double second)
            throws IOException {
        Path file = tiff("a.tif", page);
        Picture picture = Picture.read(file);
        assertThat(picture.type()).isEqualTo(type);
        assertThat(picture.pixels().toDoubleArray()).containsExactly(first, second);
        picture.write(folder.resolve("b.tif"));
        assertThat(Picture.read(folder.resolve("b.tif"))).isEqualTo(picture);
        assertThat(values(DataFiles.readSamples(file))).containsExactly((float) first, (float) second);
        assertThatThrownBy(() -> picture.write(folder.resolve("b.png")))
                .hasMessageContainingAll("would lose", "use .tif");
        assertThatThrownBy(() -> DataReader.STANDARD
                        .like(InputForm.of(Shape.of(1, 2, 1)))
                        .readSamples(file))
                .hasMessageContaining("no white");
    }

    @Test
    void floatsFromZeroToOneFitOrdinaryPictures() throws IOException {
        tiff("set/a.tif", "3e8000003f800000 258=32 339=3");
        tiff("set/b.tif", "00ff");
        assertThat(values(DataFiles.readSamples(folder.resolve("set"))))
                .containsExactly(new double[] {63.75, 255, 0, 255}, within(0.01));
    }

    @Test
    void everyPageButAThumbnailIsASample() throws IOException {
        Path file = tiff("set/cat/a.tif", "0102", "0909 254=1", "0304");
        tiff("set/dog/b.tif", "0506", "0909 254=1");
        Samples samples = DataFiles.readSamples(folder.resolve("set"));
        assertThat(values(samples)).containsExactly(1, 2, 3, 4, 5, 6);
        assertThat(samples.name(1).orElseThrow()).endsWith("a.tif#2");
        assertThat(DataFiles.readDataset(folder.resolve("set")).labels().classSizes())
                .containsExactly(2, 1);
        assertThatThrownBy(() -> Picture.read(file)).hasMessageContaining("2 pages");
        byte[] bytes = Files.readAllBytes(file);
        assertThatThrownBy(() -> PictureFitting.decode(bytes, samples.form())).hasMessageContaining("2 pages");
        List<Picture> pages = Picture.readPages(file);
        Picture.writePages(pages, folder.resolve("copy.tif"));
        assertThat(Picture.readPages(folder.resolve("copy.tif"))).hasSize(2).isEqualTo(pages);
        Files.write(file, Arrays.copyOf(bytes, 2 * bytes.length / 3));
        assertThatThrownBy(() -> DataFiles.readSamples(file)).hasMessageContaining("truncated");
    }

    @Test
    void aFurtherBandIsAChannelUnlessItIsPadding() throws IOException {
        Samples padded = DataFiles.readSamples(tiff("a.tif", "0102030004050600 262=2 277=4 338=0"));
        assertThat(values(padded)).containsExactly(1, 2, 3, 4, 5, 6);
        Path infrared = tiff("b.tif", "0102030004050609 262=2 277=4 338=0");
        assertThat(values(DataFiles.readSamples(infrared))).containsExactly(1, 2, 3, 0, 4, 5, 6, 9);
        assertThatThrownBy(() -> DataReader.STANDARD.like(padded.form()).readSamples(infrared))
                .hasMessageContaining("bands number 4");
        Picture withAlpha = new Picture(
                Picture.read(infrared).pixels(),
                Optional.of(Tensor.of(new float[] {70, 80}, 1, 2, 1)),
                SampleType.UINT8,
                Picture.read(infrared).metadata());
        withAlpha.write(folder.resolve("c.tif"));
        assertThat(Picture.read(folder.resolve("c.tif"))).isEqualTo(withAlpha);
    }

    @Test
    void webpIsRead() throws IOException {
        Picture lossless = Picture.read(Files.write(folder.resolve("a.jpg"), LOSSLESS_WEBP));
        Picture lossy = Picture.read(Files.write(folder.resolve("b.webp"), LOSSY_WEBP));
        for (int at = 0; at < 64; at++) {
            int y = at / 8;
            int x = at % 8;
            assertThat(lossless.pixels().reshape(64, 3).rows(at, 1).toDoubleArray())
                    .containsExactly(30 * x, 30 * y, 7);
            assertThat(lossy.pixels().reshape(64, 3).rows(at, 1).toDoubleArray())
                    .containsExactly(new double[] {200, 100, 50}, within(3.0));
            assertThat(lossy.alpha().orElseThrow().get(y, x, 0)).isEqualTo(97 * at % 256);
        }
    }

    private void assertNamed(Path file, String name) {
        for (Path data : List.of(file, file.getParent())) {
            assertThatThrownBy(() -> DataFiles.readSamples(data))
                    .hasMessageContainingAll(file.getFileName().toString(), name, "does not read")
                    .hasMessageNotContaining("damaged");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0000000c6a5020200d0a870a, JPEG 2000",
        "0, 000000186674797068656963, HEIC",
        "0, 00000018667479706d6966310000000061766966, AVIF",
        "0, ff0afa1f, JPEG XL",
        "0, 384250530001, PSD",
        "128, 4449434d0200, DICOM",
        "0, 49492a001000000043520200, camera raw",
        "0, 3c3f786d6c3f3e0a3c7376673e, SVG",
        "0, 52494646120000005745425041 4e494d060000000000000000 00, animated WebP"
    })
    void aFormatThatIsNotReadIsNamedWhateverTheFileIsCalled(int offset, String start, String name) throws IOException {
        assertNamed(Files.write(folder.resolve("scan"), TestFiles.hex("00".repeat(offset) + start)), name);
    }

    @ParameterizedTest
    @CsvSource({
        "259=50000, zstd",
        "259=34712, JPEG 2000",
        "262=32803, camera raw",
        "339=6, complex",
        "258=64, 64-bit integers",
        "277=2 284=2 338=0, separate planes"
    })
    void aKindOfTiffThatIsNotReadIsNamed(String tags, String name) throws IOException {
        assertNamed(tiff("a.tif", "0102", "0102 " + tags), name);
    }

    @ParameterizedTest
    @CsvSource({"ffc9000b08, arithmetic", "ffc1000b0c, 12-bit", "fff7000b08, JPEG-LS"})
    void aKindOfJpegThatIsNotReadIsNamed(String frame, String name) throws IOException {
        String jpeg = HexFormat.of()
                .formatHex(TestFiles.picture(new BufferedImage(8, 8, BufferedImage.TYPE_BYTE_GRAY), "jpeg"));
        assertNamed(Files.write(folder.resolve("a.jpg"), TestFiles.hex(jpeg.replace("ffc0000b08", frame))), name);
    }
}
