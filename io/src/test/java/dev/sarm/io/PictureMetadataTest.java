package dev.sarm.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.twelvemonkeys.imageio.metadata.Directory;
import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import com.twelvemonkeys.imageio.metadata.tiff.TIFFReader;
import com.twelvemonkeys.imageio.stream.ByteArrayImageInputStream;
import dev.sarm.io.picture.PictureMetadata;
import dev.sarm.io.picture.TiffDirectory;
import dev.sarm.tensor.Tensor;
import java.awt.color.ColorSpace;
import java.awt.color.ICC_Profile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Colour profiles, tags and masks. */
class PictureMetadataTest {
    /** A camera called "Cam" that was held on its side, and a sensitivity of 400 in the directory below. */
    private static final String EXIF = "4d4d002a00000008 0003 010f 0002 00000004 43616d00 0112 0003 00000001 00060000"
            + "8769 0004 00000001 00000032 00000000 0001 8827 0003 00000001 01900000 00000000";

    @TempDir
    Path folder;

    private static byte[] linearProfile(int channels) {
        return ICC_Profile.getInstance(channels == 1 ? ColorSpace.CS_GRAY : ColorSpace.CS_LINEAR_RGB)
                .getData();
    }

    private static Picture flat(int channels, TiffDirectory tags) {
        return new Picture(
                Tensor.table(8, 16 * channels, (y, at) -> 55).reshape(8, 16, channels),
                Optional.empty(),
                SampleType.UINT8,
                new PictureMetadata(
                        tags.with(TIFF.TAG_ICC_PROFILE, TIFF.TYPE_UNDEFINED, ByteBuffer.wrap(linearProfile(channels))),
                        Map.of("Comment", "日本"),
                        Map.of()));
    }

    /** A linear 55 of 255 is 128 in sRGB. */
    @ParameterizedTest
    @CsvSource({"png, 3, 55", "jpg, 3, 55", "tif, 3, 55", "png, 1, 55", "jpg, 1, 55", "tif, 1, 55", "bmp, 3, 128"})
    void aProfileCountsAlikeInEveryFormat(String ending, int channels, double stored) throws IOException {
        Path file = folder.resolve("a." + ending);
        flat(channels, TiffDirectory.EMPTY).write(file);
        assertThat(Picture.read(file).pixels().get(3, 3, 0)).isEqualTo(stored);
        assertThat(DataFiles.readSamples(file).read(new int[] {0}).get(0, 3, 3, 0))
                .isCloseTo(128, within(1.0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"png", "jpg", "tif"})
    void metadataSurviveAndThePictureIsNotTurnedTwice(String ending) throws IOException {
        TiffDirectory tags = PictureMetadata.withResolution(
                        TiffDirectory.ofExif(ByteBuffer.wrap(TestFiles.hex(EXIF))), 300, 150)
                .with(TIFF.TAG_XMP, TIFF.TYPE_BYTE, StandardCharsets.UTF_8.encode("<x tiff:Orientation='6'/>"));
        flat(3, tags).write(folder.resolve("camera." + ending));
        Picture.read(folder.resolve("camera." + ending)).write(folder.resolve("again." + ending));
        Picture again = Picture.read(folder.resolve("again." + ending));
        assertThat(again.pixels().shape().extents()).containsExactly(16, 8, 3);
        again.write(folder.resolve("last.tif"));
        Directory found =
                new TIFFReader().read(new ByteArrayImageInputStream(Files.readAllBytes(folder.resolve("last.tif"))));
        assertThat(found.getEntryById(TIFF.TAG_MAKE).getValue()).isEqualTo("Cam");
        assertThat(found.getEntryById(TIFF.TAG_ORIENTATION).getValue()).isEqualTo(1);
        assertThat(found.getEntryById(TIFF.TAG_X_RESOLUTION).getValue()).hasToString("150");
        assertThat(found.getEntryById(TIFF.TAG_IMAGE_DESCRIPTION).getValue()).isEqualTo("日本");
        assertThat(found.getEntryById(TIFF.TAG_ICC_PROFILE).getValue()).isEqualTo(linearProfile(3));
        assertThat((byte[]) found.getEntryById(TIFF.TAG_XMP).getValue())
                .asString(StandardCharsets.UTF_8)
                .contains("='1'");
        assertThat(((Directory) found.getEntryById(TIFF.TAG_EXIF_IFD).getValue())
                        .getEntryById(0x8827)
                        .getValue())
                .isEqualTo(400);
    }

    private static Tensor stroke(double on, double off) {
        return Tensor.table(24, 24, (y, x) -> Math.abs(x - y) < 2 ? on : off).reshape(24, 24, 1);
    }

    @Test
    void aMaskIsWhateverIsNotZero() throws IOException {
        double[] expected = stroke(1, 0).toDoubleArray();
        new Picture(stroke(255, 0), Optional.empty(), 8).write(folder.resolve("mask.jpg"));
        Picture rippled = Picture.read(folder.resolve("mask.jpg"));
        assertThat(rippled.pixels().nonZeros()).isGreaterThan(stroke(1, 0).nonZeros());
        for (Picture mask : new Picture[] {
            rippled,
            new Picture(stroke(1, 0), Optional.empty(), 16),
            new Picture(stroke(255, 255), Optional.of(stroke(100, 0)), 8),
            new Picture(stroke(0, 0), Optional.of(stroke(255, 0)), 8),
            new Picture(stroke(9, 0), Optional.of(stroke(255, 255)), 8)
        }) {
            assertThat(mask.asMask().toDoubleArray()).containsExactly(expected);
        }
        Picture erased = new Picture(stroke(0, 90), Optional.of(stroke(0, 255)), 8);
        assertThatThrownBy(erased::asMask).hasMessageContaining("either could be meant");
        assertThat(erased.holes().toDoubleArray()).containsExactly(expected);
    }
}
