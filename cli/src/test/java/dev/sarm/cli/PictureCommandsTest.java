package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.io.DataFiles;
import dev.sarm.io.Picture;
import dev.sarm.io.SampleType;
import dev.sarm.io.picture.PictureMetadata;
import dev.sarm.tensor.Tensor;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands on several pictures, pages and arrays. */
class PictureCommandsTest {
    private static final Tensor SCRATCH =
            Tensor.table(40, 40, (y, x) -> x == 7 ? 1 : 0).reshape(40, 40, 1);

    private final Random random = new Random(1);

    @TempDir
    Path folder;

    private Run sarm(String line) {
        return Run.in(folder, line);
    }

    private Tensor noisy(double level, double sigma) {
        return Tensor.table(40, 40, (y, x) -> level + sigma * random.nextGaussian())
                .reshape(40, 40, 1);
    }

    private static void assertNear(Tensor found, double level, double error) {
        assertThat(Math.sqrt(Arrays.stream(found.toDoubleArray())
                        .map(value -> Math.pow(value - level, 2))
                        .average()
                        .orElseThrow()))
                .isLessThan(error);
    }

    private void write(String name, Tensor pixels) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        new Picture(pixels, Optional.empty(), 8).write(folder.resolve(name));
    }

    @Test
    void aFolderIsDenoisedWithItsPagesTypesAndArrays() throws IOException {
        write("in.d/deep/a.png", noisy(100, 10));
        Picture signed = new Picture(noisy(-500, 40), Optional.empty(), SampleType.INT16, PictureMetadata.NONE);
        Picture.writePages(List.of(signed, signed.with(noisy(900, 40))), folder.resolve("in.d/b.tif"));
        DataFiles.writeNpy(noisy(0.5, 0.1).reshape(1, 40, 40), folder.resolve("in.d/c.npy"));
        assertThat(sarm("denoise in.d -o out.d --effort best --json").json()).containsEntry("files", 3);
        assertNear(Picture.read(folder.resolve("out.d/deep/a.png")).pixels(), 100, 3);
        List<Picture> pages = Picture.readPages(folder.resolve("out.d/b.tif"));
        assertThat(pages).extracting(Picture::type).containsExactly(SampleType.INT16, SampleType.INT16);
        assertNear(pages.get(0).pixels(), -500, 12);
        assertNear(pages.get(1).pixels(), 900, 12);
        Tensor array = DataFiles.readTensor(folder.resolve("out.d/c.npy"));
        assertThat(array.shape().extents()).containsExactly(1, 40, 40);
        assertNear(array, 0.5, 0.03);
        assertThat(sarm("denoise in.d -o in.d/clean").err()).contains("in the input");
        assertThat(sarm("denoise in.d/b.tif -o b.png").err()).contains("2 pages; use .tif");
    }

    /** The default quality of 75 leaves the noise a few spikes at high frequencies, and blotches of colour. */
    @Test
    void theNoiseOfAJpegGoesWithNoOptions() throws IOException {
        BufferedImage image = new BufferedImage(96, 96, BufferedImage.TYPE_3BYTE_BGR);
        image.getRaster()
                .setPixels(
                        0,
                        0,
                        96,
                        96,
                        Tensor.table(96, 96 * 3, (y, at) -> 128.5 + 15 * random.nextGaussian())
                                .toDoubleArray());
        ImageIO.write(image, "jpg", folder.resolve("noisy.jpg").toFile());

        assertThat((Double) sarm("denoise noisy.jpg -o clean.png --json").json().get("sigma"))
                .isBetween(7.0, 13.0);
        assertNear(Picture.read(folder.resolve("clean.png")).pixels(), 128, 3);
    }

    @Test
    void filledPixelsBecomeOpaqueAndTheOthersStay() throws IOException {
        Tensor alpha =
                Tensor.table(40, 40, (y, x) -> x == 7 ? 0 : x == 30 ? 128 : 255).reshape(40, 40, 1);
        Files.createDirectory(folder.resolve("in.d"));
        new Picture(Tensor.table(40, 40, (y, x) -> x == 7 ? 0 : 90).reshape(40, 40, 1), Optional.of(alpha), 8)
                .write(folder.resolve("in.d/a.png"));
        write("masks.d/a.bmp", SCRATCH);
        assertThat(sarm("inpaint in.d --mask masks.d -o out.d --json").json()).containsEntry("missing", 40);
        Picture whole = Picture.read(folder.resolve("out.d/a.png"));
        assertNear(whole.pixels(), 90, 0.1);
        assertThat(whole.alpha().orElseThrow().get(5, 7, 0)).isEqualTo(255);
        assertThat(whole.alpha().orElseThrow().get(5, 30, 0)).isEqualTo(128);

        DataFiles.writeNpy(Tensor.table(40, 40, (y, x) -> x == 7 ? Double.NaN : 0.1), folder.resolve("gaps.npy"));
        assertThat(sarm("inpaint gaps.npy -o whole.npy --json").json()).containsEntry("missing", 40);
        Tensor array = DataFiles.readTensor(folder.resolve("whole.npy"));
        assertThat(array.get(5, 7)).isCloseTo(0.1, within(1e-4));
        assertThat(array.get(5, 8)).isEqualTo(0.1);
    }

    @Test
    void predictTakesManyPathsInOrderAndCanGoOn() throws IOException {
        for (int index = 0; index < 4; index++) {
            write("set.d/" + (index < 2 ? "dark/" : "light/") + index + ".png", noisy(index < 2 ? 50 : 200, 5));
        }
        sarm("train set.d --recipe linear -o model.sarm --json").json();
        Files.writeString(folder.resolve("page.jpg"), "<html>");
        DataFiles.writeNpy(noisy(200, 5), folder.resolve("one.npy"));
        String paths = "predict model.sarm set.d/light/3.png page.jpg set.d/dark one.npy gone.csv";
        assertThat(sarm(paths).status()).isEqualTo(2);
        assertThat(sarm(paths + " --keep-going --json").json())
                .containsEntry("labels", Arrays.asList("light", null, "dark", "dark", "light", null));
        assertThat(sarm(paths + " --keep-going").out().replace(folder + "/", ""))
                .startsWith("sample,label,file,error\n0,light,set.d/light/3.png,\n1,,page.jpg,\"this is not a PNG")
                .endsWith("3,dark,set.d/dark/1.png,\n4,light,one.npy,\n5,,gone.csv,no such file\n");
        assertThat(sarm("predict model.sarm gone.png --keep-going --scores").out())
                .endsWith("gone.png,,,no such file\n");
    }

    @Test
    void onePictureGivesFiltersAndNotAtomsOfItsOwnSize() throws IOException {
        write("a.png", noisy(100, 30));
        assertThat(sarm("learn a.png --atoms 4 --rounds 1 -o atoms.npy").err()).contains("--method conv");
        sarm("learn a.png --atoms 4 --rounds 1 --method conv -o atoms.npy --json")
                .json();
        assertThat(DataFiles.readTensor(folder.resolve("atoms.npy")).shape().size())
                .isEqualTo(4 * 8 * 8);
    }
}
