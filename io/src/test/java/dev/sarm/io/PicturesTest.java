package dev.sarm.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.io.picture.PictureFitting;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Resampling;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PicturesTest {
    @TempDir
    Path folder;

    private Path write(String name, byte[] bytes) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.write(folder.resolve(name), bytes);
    }

    /** Grey levels of 0 and 255 on the left and the right. */
    private static BufferedImage halves(int width, int height, int type) {
        BufferedImage image = new BufferedImage(width, height, type);
        IntStream.range(0, width * height)
                .forEach(at -> image.setRGB(at % width, at / width, 2 * (at % width) < width ? 0xFF000000 : -1));
        return image;
    }

    private static byte[] turned(byte[] jpeg, int orientation) {
        byte[] exif = TestFiles.hex("ffd8 ffe1 0022 457869660000 4d4d002a00000008 0001 0112 0003 00000001 000"
                + orientation + "0000 00000000");
        return ByteBuffer.allocate(exif.length + jpeg.length - 2)
                .put(exif)
                .put(jpeg, 2, jpeg.length - 2)
                .array();
    }

    @Test
    void aFolderOfMixedPicturesGivesSamplesOfOneShape() throws IOException {
        write("set/cat/a.png", TestFiles.picture(halves(16, 8, BufferedImage.TYPE_USHORT_GRAY), "png"));
        write("set/cat/deeper/b.JPG", TestFiles.picture(halves(160, 80, BufferedImage.TYPE_INT_RGB), "jpeg"));
        write("set/cat/c.bmp", TestFiles.picture(halves(16, 8, BufferedImage.TYPE_BYTE_INDEXED), "bmp"));
        write("set/dog/d.tif", TestFiles.picture(halves(16, 8, BufferedImage.TYPE_INT_ARGB), "tiff"));
        write("set/dog/no-ending", TestFiles.picture(halves(8, 2, BufferedImage.TYPE_BYTE_BINARY), "png"));
        for (String stray : List.of(
                ".DS_Store", "dog/._d.tif", "dog/Thumbs.db", "notes.txt", "__MACOSX/dog/d.tif", "empty/notes.txt")) {
            write("set/" + stray, new byte[] {0, 5, 22, 7});
        }
        Dataset data = DataFiles.readDataset(folder.resolve("set"));
        assertThat(data.samples().shape()).isEqualTo(Shape.of(8, 16, 3));
        assertThat(data.labels().classSizes()).containsExactly(3, 2);
        assertThat(data.samples().name(2))
                .contains(Path.of("cat", "deeper", "b.JPG").toString());
        Tensor all = data.samples().read(new int[] {0, 1, 2, 3, 4});
        for (int image = 0; image < 5; image++) {
            assertThat(all.get(image, 3, 2, 1)).isCloseTo(0, within(1.0));
            assertThat(all.get(image, 3, 13, 2)).isCloseTo(255, within(1.0));
        }
        write("set/dog/broken.jpg", Arrays.copyOf(Files.readAllBytes(folder.resolve("set/cat/deeper/b.JPG")), 700));
        assertThatThrownBy(() -> DataFiles.readDataset(folder.resolve("set")))
                .hasMessageContainingAll("broken.jpg", "truncated");
    }

    @Test
    void oneColourPictureAmongManyGreyOnesGivesAllColour() throws IOException {
        byte[] grey = TestFiles.picture(halves(2, 2, BufferedImage.TYPE_BYTE_GRAY), "png");
        for (int index = 0; index < 600; index++) {
            write("set/" + (1000 + index) + ".png", grey);
        }
        BufferedImage red = new BufferedImage(2, 2, BufferedImage.TYPE_INT_RGB);
        red.setRGB(0, 0, 0xFF0000);
        write("set/1001.png", TestFiles.picture(red, "png"));
        Tensor found = DataReader.STANDARD
                .threads(1)
                .readSamples(folder.resolve("set"))
                .read(new int[] {0, 1});
        assertThat(found.rows(0, 1).toDoubleArray()).containsExactly(0, 0, 0, 255, 255, 255, 0, 0, 0, 255, 255, 255);
        assertThat(found.rows(1, 1).toDoubleArray()).containsExactly(255, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    }

    @Test
    void whatIsNotAFolderOfClassesIsNamed() throws IOException {
        byte[] png = TestFiles.picture(halves(2, 2, BufferedImage.TYPE_BYTE_GRAY), "png");
        write("set/train/cat/a.png", png);
        write("set/test/cat/a.png", png);
        assertThatThrownBy(() -> DataFiles.readDataset(folder.resolve("set")))
                .hasMessageContaining("parts of a data set, not classes");
        assertThatThrownBy(() -> DataFiles.readDataset(folder.resolve("set/test/cat")))
                .hasMessageContaining("a.png is in no class folder");
    }

    private Dataset labelled(String... pictures) throws IOException {
        Path root = Files.createTempDirectory(folder, "set");
        for (String name : pictures) {
            write(
                    root.getFileName() + "/" + name + ".png",
                    TestFiles.picture(halves(2, 2, BufferedImage.TYPE_BYTE_GRAY), "png"));
        }
        return DataFiles.readDataset(root);
    }

    @Test
    void foldersThatHoldTheSameClassesAreASplit() throws IOException {
        assertThatThrownBy(() -> labelled("A/cat/1", "A/dog/1", "A/eel/1", "B/img/cat/1", "B/img/dog/1", "B/img/eel/1"))
                .hasMessageContainingAll("[A, B]", "cat, dog", "not classes");
        assertThatThrownBy(() -> labelled("train/cat/1", "train/dog/1", "test1/1"))
                .hasMessageContaining("not classes");
        assertThat(labelled("cat/images/1", "dog/images/1").labels().classes()).containsExactly("cat", "dog");
        assertThat(labelled("car/1", "train/steam/1", "train/diesel/1").labels().classes())
                .containsExactly("car", "train");
    }

    @Test
    void numberedPicturesGoInNaturalOrder() throws IOException {
        Samples samples = labelled("a/10", "a/2", "a/1", "a/x9y10", "a/x9y9", "a/003", "a-b/0")
                .samples();
        assertThat(IntStream.range(0, 7)
                        .mapToObj(at -> samples.name(at).orElseThrow().replaceAll(".*\\W(\\w+)\\.png", "$1")))
                .containsExactly("1", "2", "003", "10", "x9y9", "x9y10", "0");
    }

    @ParameterizedTest
    @CsvSource({".., in a loop", "../.., in a loop", "../gone, link"})
    @DisabledOnOs(OS.WINDOWS)
    void aLinkInALoopOrToNowhereIsNamed(String target, String message) throws IOException {
        write("set/cat/a.png", TestFiles.picture(halves(2, 2, BufferedImage.TYPE_BYTE_GRAY), "png"));
        Files.createSymbolicLink(folder.resolve("set/cat/link"), Path.of(target));
        assertThatThrownBy(() -> DataFiles.readSamples(folder.resolve("set")))
                .hasMessageContainingAll("cat/link", message);
    }

    /** Where the stored picture's top left corner is seen, by the EXIF standard's table, and where its top right one is. */
    @ParameterizedTest
    @CsvSource({"1, 0, 1", "2, 1, 0", "3, 3, 2", "4, 2, 3", "5, 0, 2", "6, 1, 3", "7, 3, 1", "8, 2, 0"})
    void exifTurnsAPictureUpright(int orientation, int whiteCorner, int greyCorner) throws IOException {
        BufferedImage stored = new BufferedImage(32, 16, BufferedImage.TYPE_BYTE_GRAY);
        IntStream.range(0, 32 * 8)
                .forEach(at -> stored.getRaster().setSample(at % 32, at / 32, 0, at % 32 < 16 ? 255 : 100));
        Tensor seen = Picture.read(write("photo.jpg", turned(TestFiles.picture(stored, "jpeg"), orientation)))
                .pixels();
        int height = orientation <= 4 ? 16 : 32;
        assertThat(seen.shape()).isEqualTo(Shape.of(height, 48 - height, 1));
        for (int corner = 0; corner < 4; corner++) {
            assertThat(seen.get(corner / 2 * (height - 1), corner % 2 * (47 - height), 0))
                    .isCloseTo(corner == whiteCorner ? 255 : corner == greyCorner ? 100 : 0, within(3.0));
        }
    }

    /** Stripes of one pixel would come out black or white if lines were skipped. */
    @ParameterizedTest
    @CsvSource({"1, 1", "3, 1", "3, 3", "3, 6", "1, 8"})
    void aLargePictureShrinksAsItsPixelsDo(int channels, int orientation) throws IOException {
        BufferedImage stored = new BufferedImage(
                203, 157, channels == 1 ? BufferedImage.TYPE_BYTE_GRAY : BufferedImage.TYPE_3BYTE_BGR);
        Random random = new Random(orientation);
        stored.getRaster()
                .setPixels(
                        0,
                        0,
                        203,
                        157,
                        IntStream.range(0, 203 * 157 * channels)
                                .map(at -> at / (203 * channels) % 2 == 0
                                        ? 255
                                        : random.nextInt(40 + 90 * (at % channels)))
                                .toArray());
        byte[] jpeg = turned(TestFiles.picture(stored, "jpeg"), orientation);
        Tensor pixels = Picture.read(write("large.jpg", jpeg)).pixels();
        Tensor expected = new Resampling(pixels.shape(), 9, 13, 1)
                .of(Samples.of(pixels.reshape(pixels.shape().times(1).extents())))
                .read(new int[] {0});
        assertThat(PictureFitting.decode(jpeg, InputForm.of(Shape.of(9, 13, channels)))
                        .toDoubleArray())
                .containsExactly(expected.toDoubleArray(), within(0.005));
    }

    /** Sides that 8 divides let libjpeg-turbo decode at an eighth of the size. */
    @ParameterizedTest
    @CsvSource({"1, 1", "3, 1", "3, 6"})
    void aJpegThatIsDecodedSmallerKeepsItsLookAndRatio(int channels, int orientation) throws IOException {
        BufferedImage stored = new BufferedImage(
                320, 240, channels == 1 ? BufferedImage.TYPE_BYTE_GRAY : BufferedImage.TYPE_3BYTE_BGR);
        int[] rampsAndStripes = IntStream.range(0, 320 * 240 * channels)
                .map(at ->
                        at / channels % 320 / 4 + at / channels / 320 / 5 + at / channels % 2 * 40 + at % channels * 30)
                .toArray();
        stored.getRaster().setPixels(0, 0, 320, 240, rampsAndStripes);
        Path file = write("large.jpg", turned(TestFiles.picture(stored, "jpeg"), orientation));
        Tensor pixels = Picture.read(file).pixels();
        Tensor expected = new Resampling(pixels.shape(), 9, 13, 1)
                .of(Samples.of(pixels.reshape(pixels.shape().times(1).extents())))
                .read(new int[] {0});
        Samples samples = DataReader.STANDARD.pictureSize(9, 13).readSamples(file);
        assertThat(samples.read(new int[] {0}).toDoubleArray()).containsExactly(expected.toDoubleArray(), within(1.5));
        assertThat(samples.aspectRatio(0)).hasValue(orientation == 1 ? 320.0 / 240 : 240.0 / 320);
    }

    @Test
    void aPngIsTurnedUprightToo() throws IOException {
        byte[] png = TestFiles.picture(halves(4, 2, BufferedImage.TYPE_BYTE_GRAY), "png");
        byte[] chunk =
                TestFiles.hex("0000001a 65584966 4d4d002a00000008 0001 0112 0003 00000001 00060000 00000000 d6674b69");
        Path file = write(
                "a.png",
                ByteBuffer.allocate(png.length + chunk.length)
                        .put(png, 0, 33)
                        .put(chunk)
                        .put(png, 33, png.length - 33)
                        .array());
        assertThat(Picture.read(file).pixels().toDoubleArray()).containsExactly(0, 0, 0, 0, 255, 255, 255, 255);
    }

    @ParameterizedTest
    @CsvSource({
        "'P5 2 1 255 ', 40c8, 64, 200",
        "'P5 2 1 200 ', 28c8, 51, 255",
        "'P5 2 1 40000 ', 1f409c40, 13107, 65535",
        "'P2 2 1 15 3 15 ', '', 51, 255"
    })
    void aPgmFileIsScaledByItsMaximum(String header, String values, double first, double second) throws IOException {
        Path file = write(
                "a.pgm",
                (header + new String(TestFiles.hex(values), StandardCharsets.ISO_8859_1))
                        .getBytes(StandardCharsets.ISO_8859_1));
        assertThat(Picture.read(file).pixels().toDoubleArray())
                .containsExactly(new double[] {first, second}, within(0.01));
    }

    @ParameterizedTest
    @CsvSource({
        "png, 16, 1, true",
        "png, 16, 3, false",
        "png, 8, 3, true",
        "tif, 16, 3, true",
        "tif, 8, 1, false",
        "pgm, 16, 1, false",
        "ppm, 8, 3, false",
        "bmp, 8, 3, false",
        "bmp, 8, 1, false"
    })
    void aWrittenPictureKeepsItsDepthAndAlpha(String ending, int bits, int channels, boolean alpha) throws IOException {
        Random random = new Random(1);
        IntFunction<Tensor> noise = bands -> Tensor.table(5, 7 * bands, (y, x) -> random.nextInt(1 << bits))
                .as(DType.FLOAT32)
                .reshape(5, 7, bands);
        Picture picture =
                new Picture(noise.apply(channels), alpha ? Optional.of(noise.apply(1)) : Optional.empty(), bits);
        picture.write(folder.resolve("a." + ending));
        assertThat(Picture.read(folder.resolve("a." + ending))).isEqualTo(picture);
        if (alpha || bits == 16) {
            assertThatThrownBy(() -> picture.write(folder.resolve("a.jpg"))).hasMessageContaining("would lose");
        }
    }

    @Test
    void aPictureGetsTheSizeColoursAndScaleOfTheModel() throws IOException {
        Classifier model = Recipe.named("linear")
                .fit(Dataset.of(Tensor.table(2, 6, (row, at) -> row).reshape(2, 2, 3), Labels.of(0, 1)));
        BufferedImage image = new BufferedImage(30, 10, BufferedImage.TYPE_INT_ARGB);
        IntStream.range(0, 300).forEach(at -> image.setRGB(at % 30, at / 30, 0x33FF0000));
        Tensor sample = DataFiles.readSamples(write("red.png", TestFiles.picture(image, "png")), model)
                .read(new int[] {0});
        assertThat(sample.shape()).isEqualTo(Shape.of(1, 2, 3, 1));
        assertThat(sample.get(0, 1, 1, 0)).isCloseTo(0.2 * 0.299 + 0.8, within(1e-4));
    }

    @ParameterizedTest
    @CsvSource({"'P5 60000 60000 255 a', above the limit", "'P5 9000 9000 255 a', cannot hold"})
    void aHeaderThatClaimsTooMuchIsRefused(String text, String message) {
        assertThatThrownBy(() -> Picture.read(write("a.pgm", text.getBytes(StandardCharsets.US_ASCII))))
                .hasMessageContaining(message);
    }
}
