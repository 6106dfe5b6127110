package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.io.DataFiles;
import dev.sarm.learn.data.Recording;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The chain of learn, encode, reconstruct and show along one axis, and the files that hold recordings. */
class RecordingCommandsTest {
    private static final int STEPS = 1200;

    /** A short wave every 50 steps on a slow drift, in 128ths so that every kind of WAV holds it exactly. */
    private static final Tensor BEATS = Tensor.table(STEPS, 2, (step, channel) -> {
        double wave = step % 50 >= 20 && step % 50 < 32 ? Math.sin((step % 50 - 20) * Math.PI / 6) : 0;
        return Math.rint(60 * wave / (1 + channel) + 50 * Math.cos(step * Math.PI / STEPS)) / 128;
    });

    @TempDir
    Path folder;

    @BeforeEach
    void writeFiles() throws IOException {
        DataFiles.writeNpy(BEATS, folder.resolve("one.npy"));
        DataFiles.writeNpy(BEATS.reshape(3, STEPS / 3, 2), folder.resolve("three.npy"));
        DataFiles.writeNpy(BEATS.rows(20, 24).reshape(2, 12, 2), folder.resolve("given.npy"));
    }

    private Map<String, Object> sarm(String line) {
        return Run.in(folder, line + " --json").json();
    }

    private Tensor read(String file) throws IOException {
        return DataFiles.readTensor(folder.resolve(file));
    }

    private static byte[] wav(int format, int bits) {
        int length = STEPS * 2 * bits / 8;
        ByteBuffer bytes = ByteBuffer.allocate(44 + length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.put("RIFF".getBytes(StandardCharsets.US_ASCII)).putInt(36 + length);
        bytes.put("WAVEfmt ".getBytes(StandardCharsets.US_ASCII)).putInt(16);
        bytes.putShort((short) format).putShort((short) 2).putInt(8000).putInt(2000 * bits);
        bytes.putShort((short) (bits / 4)).putShort((short) bits);
        bytes.put("data".getBytes(StandardCharsets.US_ASCII)).putInt(length);
        for (double value : BEATS.toDoubleArray()) {
            if (format == 3) {
                bytes.putFloat((float) value);
            } else {
                bytes.put(new byte[bits / 8 - 1]).put((byte) (int) (128 * value + (bits == 8 ? 128 : 0)));
            }
        }
        return bytes.array();
    }

    @ParameterizedTest
    @CsvSource({"1, 8", "1, 16", "1, 24", "1, 32", "3, 32"})
    void aWavFileIsReadExactly(int format, int bits) throws IOException {
        Path file = Files.write(folder.resolve("sound.wav"), wav(format, bits));
        assertThat(Recording.of(DataFiles.readSamples(file)).read(0, STEPS))
                .containsExactly(BEATS.toDoubleArray(), within(0.0));
    }

    @Test
    void aWavFileATableAndAnArrayGetTheSameCodes() throws IOException {
        Files.write(folder.resolve("one.wav"), wav(1, 16));
        Files.writeString(
                folder.resolve("one.csv"),
                Arrays.stream(BEATS.toDoubleRows())
                        .map(row -> row[0] + "," + row[1])
                        .collect(Collectors.joining("\n", "left,right\n", "\n")));
        for (String kind : new String[] {"npy", "wav", "csv"}) {
            sarm("encode given.npy one." + kind + " --axes 1 --method conv-lasso --lambda 1 -o " + kind + ".npy");
            assertThat(read(kind + ".npy").toDoubleArray())
                    .containsExactly(read("npy.npy").toDoubleArray(), within(0.0));
        }
        assertThat(read("npy.npy").shape()).isEqualTo(Shape.of(STEPS, 2));
        assertThat(read("npy.npy").nonZeros()).isPositive();
    }

    @ParameterizedTest
    @CsvSource({"one.npy, codes.npz", "one.npy, codes.npy", "three.npy, codes.npz", "three.npy, codes.npy"})
    void theLowFrequenciesAreLeftOutAndPutBack(String data, String codes) throws IOException {
        String along = " " + data + " --axes 1 --highpass 50 ";
        sarm("learn" + along + "--atoms 2 --size 20 --rounds 20 -o filters.npy");
        assertThat(read("filters.npy").shape()).isEqualTo(Shape.of(2, 20, 2));
        sarm("encode filters.npy" + along + "--method conv-lasso --lambda 0.02 -o " + codes);
        Map<String, Object> facts = sarm("reconstruct filters.npy " + codes + along + "--errors errors.npy -o out.npy");
        assertThat(read("out.npy").shape()).isEqualTo(read(data).shape());
        double[] wanted = BEATS.toDoubleArray();
        double[] found = read("out.npy").toDoubleArray();
        double[] errors = IntStream.range(0, STEPS)
                .mapToDouble(at -> Math.hypot(wanted[2 * at] - found[2 * at], wanted[2 * at + 1] - found[2 * at + 1]))
                .toArray();
        assertThat(read("errors.npy").toDoubleArray()).containsExactly(errors, within(1e-6));
        assertThat(((Number) Objects.requireNonNull(facts.get("rmse"))).doubleValue())
                .isLessThan(0.01)
                .isCloseTo(
                        Math.sqrt(Arrays.stream(errors).map(norm -> norm * norm).sum() / 2 / STEPS), within(1e-6));
    }

    @Test
    void theLowPassIsATriangularMeanOfTheMirroredRecording() {
        Recording impulses = Recording.of(Tensor.of(new double[] {9, 0, 0, 0, 0, 0, 18, 0, 0, 0}, 10));
        assertThat(impulses.lowPass(3).read(0, 10))
                .containsExactly(new double[] {5, 3, 1, 0, 2, 4, 6, 4, 2, 0}, within(1e-12));
        assertThat(impulses.highPass(3).read(5, 2)).containsExactly(new double[] {-4, 12}, within(1e-12));
    }

    @Test
    void aRisingAtomIsPlottedFromBottomLeftToTopRight() throws IOException {
        DataFiles.writeNpy(Tensor.table(1, 500, (_, at) -> at - 249.5), folder.resolve("ramp.npy"));
        assertThat(Run.in(folder, "show ramp.npy --axes 1 -o ramp.png").status())
                .isZero();
        BufferedImage plot = ImageIO.read(folder.resolve("ramp.png").toFile());
        int paper = plot.getRGB(0, 0);
        assertThat(plot.getRGB(8, plot.getHeight() - 9)).isNotEqualTo(paper);
        assertThat(plot.getRGB(plot.getWidth() - 9, 8)).isNotEqualTo(paper);
        assertThat(plot.getRGB(8, 8)).isEqualTo(paper);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            learn one.npy --axes 1 --atoms 2                                                   | size of the filters
            learn one.npy --axes 1 --atoms 2 --size 9 --method ksvd                            | --method conv
            learn one.npy --axes 4 --atoms 2                                                   | --axes takes
            learn one.npy --highpass 9 --atoms 2                                               | needs --axes 1
            learn cut.wav --axes 1 --atoms 2 --size 9                                          | truncated
            learn packed.wav --axes 1 --atoms 2 --size 9                                       | compressed
            encode given.npy one.npy --axes 1 --method conv-arm                                | conv-lasso
            encode given.npy one.npy --axes 1 --method conv-lasso --lambda 1 --highpass 2000   | 1200 steps
            reconstruct given.npy one.npy --axes 1 --highpass 9                                | needs the DATA
            reconstruct given.npy one.npy three.npy --axes 1                                   | DATA has 3
            """)
    void whatCannotBeDoneIsNamed(String line, String cause) throws IOException {
        Files.write(folder.resolve("cut.wav"), Arrays.copyOf(wav(1, 16), 1001));
        Files.write(folder.resolve("packed.wav"), wav(85, 16));
        Run run = Run.in(folder, line + " -o out.npy");
        assertThat(run.err()).contains(cause);
        assertThat(run.status()).isEqualTo(2);
    }
}
