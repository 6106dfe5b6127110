package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.io.DataFiles;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The chain of learn, encode, reconstruct and show for volumes and for oblong filters. */
class VolumeCommandsTest {
    private static final Tensor WAVES = Tensor.table(1, 720, (_, at) -> Math.sin(0.7 * at) * (at % 7 - 3));

    @TempDir
    Path folder;

    @BeforeEach
    void writeFiles() throws IOException {
        DataFiles.writeNpy(WAVES.reshape(8, 9, 10), folder.resolve("one.npy"));
        DataFiles.writeNpy(WAVES.reshape(4, 6, 10, 3), folder.resolve("colour.npy"));
        DataFiles.writeNpy(WAVES.reshape(2, 4, 9, 10), folder.resolve("two.npy"));
        DataFiles.writeNpy(WAVES.reshape(2, 3, 4, 5, 6), folder.resolve("spectra.npy"));
        DataFiles.writeNpy(
                Tensor.of(new float[] {1, 1, 1, 1, -1, -1, -1, -1}, 1, 2, 2, 2), folder.resolve("given.npy"));
    }

    private Map<String, Object> sarm(String line) {
        return Run.in(folder, line + " --json").json();
    }

    private Tensor read(String name) throws IOException {
        return DataFiles.readTensor(folder.resolve(name));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            one.npy     | 3 | 2x3x4 | padded   | codes.npz | (4, 2, 3, 4)    | (1, 8, 9, 10)
            colour.npy  | 3 | 2     | circular | codes.npy | (4, 2, 2, 2, 3) | (1, 4, 6, 10, 3)
            two.npy     | 3 | 3x1x2 | padded   | codes.npy | (4, 3, 1, 2)    | (2, 4, 9, 10)
            spectra.npy | 3 | 2     | padded   | codes.npz | (4, 2, 2, 2, 6) | (2, 3, 4, 5, 6)
            one.npy     | 2 | 2x5   | circular | codes.npz | (4, 2, 5)       | (8, 9, 10)
            colour.npy  | 2 | 4x1   | padded   | codes.npy | (4, 4, 1, 3)    | (4, 6, 10, 3)
            """)
    void theCodesRebuildWhatWasCoded(
            String data, int axes, String size, String boundary, String codes, String filters, String rebuilt)
            throws IOException {
        sarm("learn " + data + " --method conv --axes " + axes + " --atoms 4 --size " + size + " --rounds 1 -o f.npy");
        assertThat(read("f.npy").shape()).hasToString(filters);
        String along = " --axes " + axes + " --boundary " + boundary + " ";
        sarm("encode f.npy " + data + along + "--method conv-lasso --lambda 0.1 --iterations 40 -o " + codes);
        Map<String, Object> facts = sarm("reconstruct f.npy " + codes + " " + data + along + "-o out.npy");
        assertThat(read("out.npy").shape()).hasToString(rebuilt);
        double[] found = read("out.npy").toDoubleArray();
        double squares = IntStream.range(0, found.length)
                .mapToDouble(at -> Math.pow(found[at] - WAVES.get(0, at), 2))
                .sum();
        assertThat(((Number) facts.get("rmse")).doubleValue())
                .isCloseTo(Math.sqrt(squares / found.length), within(1e-5));
        assertThat(squares)
                .isLessThan(0.4
                        * Arrays.stream(WAVES.toDoubleArray())
                                .map(value -> value * value)
                                .sum());
        if (codes.endsWith(".npy")) {
            sarm("reconstruct f.npy " + codes + along + "-o alone.npy");
            assertThat(read("alone.npy")).isEqualTo(read("out.npy"));
        }
    }

    @Test
    void aFolderOfPicturesIsOneVolume() throws IOException {
        Path frames = Files.createDirectory(folder.resolve("frames.d"));
        for (int frame = 0; frame < 3; frame++) {
            BufferedImage picture = new BufferedImage(7, 5, BufferedImage.TYPE_BYTE_GRAY);
            picture.setRGB(frame, 2, 0xFFFFFF);
            ImageIO.write(picture, "png", frames.resolve(frame + ".png").toFile());
        }
        sarm("encode given.npy frames.d --axes 3 --method conv-arm --lambda 0.01 -o codes.npy");
        assertThat(read("codes.npy").shape()).isEqualTo(Shape.of(1, 3, 5, 7, 1));
    }

    @Test
    void theSlicesOfAFilterAreDrawnFromLeftToRight() throws IOException {
        assertThat(Run.in(folder, "show given.npy --axes 3 -o given.png").status())
                .isZero();
        BufferedImage strip = ImageIO.read(folder.resolve("given.png").toFile());
        assertThat(IntStream.of(1, 3, 5)
                        .map(sixth -> strip.getRGB(sixth * strip.getWidth() / 6, strip.getHeight() / 2) & 0xFF))
                .containsExactly(255, 128, 0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            learn one.npy --axes 3 --atoms 2                                     | size of the filters
            learn one.npy --axes 3 --atoms 2 --size 2x2                          | one for each of the 3 axes
            learn one.npy --axes 3 --atoms 2 --size 2x0x2                        | at least 1
            learn one.npy --axes 3 --atoms 2 --size 9                            | smaller than the filters
            learn one.npy --axes 3 --atoms 2 --size 2 --method ksvd              | --method conv
            learn one.npy --axes 3 --atoms 2 --size 2 --highpass 4               | needs --axes 1
            encode given.npy colour.npy --axes 3 --method conv-lasso --lambda 1  | the same channels
            encode given.npy one.npy --axes 3 --method omp --sparsity 1          | --axes
            reconstruct given.npy one.npy --axes 3                               | give the DATA
            reconstruct given.npy two.npy one.npy --axes 3                       | have codes of (8, 9, 10, 1)
            show one.npy --axes 3                                                | depth, height, width
            """)
    void whatCannotBeDoneIsNamed(String line, String cause) {
        Run run = Run.in(folder, line + " -o out.npy");
        assertThat(run.err()).contains(cause);
        assertThat(run.status()).isEqualTo(2);
    }
}
