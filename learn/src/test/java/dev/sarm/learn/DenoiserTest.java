package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.restore.Denoiser;
import dev.sarm.learn.restore.Denoiser.Effort;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Kinds of noise and of picture. Each picture's clean form is known, and is the answer. */
@ParameterizedClass
@MethodSource("dev.sarm.conformance.Backends#names")
class DenoiserTest {
    private final Random random = new Random(5);

    @Parameter
    String backend;

    private interface Pixels {
        double at(int y, int x, int channel);
    }

    private static Tensor picture(int height, int width, int channels, Pixels pixels) {
        return Tensor.table(height, width * channels, (y, at) -> pixels.at(y, at / channels, at % channels))
                .reshape(height, width, channels);
    }

    /** A ramp from 10 to 220, with brighter squares. */
    private static double ramp(int y, int x, int channel) {
        return 10 + 2.0 * x + 3 * channel + (Math.floorDiv(y, 24) + Math.floorDiv(x, 24)) % 2 * 20;
    }

    private static double error(Tensor found, Pixels truth) {
        Shape shape = found.shape();
        double[] a = found.toDoubleArray();
        double[] b = picture(shape.extent(0), shape.extent(1), shape.extent(2), truth)
                .toDoubleArray();
        return Math.sqrt(IntStream.range(0, a.length)
                .mapToDouble(i -> Math.pow(a[i] - b[i], 2))
                .average()
                .orElseThrow());
    }

    private Denoiser.Result run(Denoiser denoiser, Tensor image) {
        return denoiser.denoise(image, Options.on(Backends.get(backend)));
    }

    @Test
    void noiseThatGrowsWithBrightnessAndDiffersBetweenChannelsGoes() {
        Tensor noisy = picture(
                96, 96, 3, (y, x, c) -> ramp(y, x, c) + Math.sqrt((1 + 2 * c) * ramp(y, x, c)) * random.nextGaussian());
        Denoiser.Result result = run(Denoiser.estimatingSigma(), noisy);
        double sigma = error(noisy, DenoiserTest::ramp);

        assertThat(result.sigma()).isCloseTo(sigma, withinPercentage(10));
        assertThat(error(result.image(), DenoiserTest::ramp))
                .isLessThan(sigma / 5)
                .isLessThan(0.8 * error(run(Denoiser.withSigma(sigma), noisy).image(), DenoiserTest::ramp));
    }

    /** Clipping raises the mean of the dark half from 5 to 14.6, and lowers that of the bright half as much. */
    @Test
    void clippingLeavesNoBias() {
        Pixels halves = (y, x, c) -> x < 40 ? 5 : 250;
        Tensor noisy = picture(
                60,
                80,
                1,
                (y, x, c) -> Math.max(0, Math.min(255, Math.rint(halves.at(y, x, c) + 30 * random.nextGaussian()))));

        assertThat(error(run(Denoiser.withSigma(30), noisy).image(), halves)).isLessThan(5);
    }

    @Test
    void moreEffortIsBetterAndThreadsChangeNoBit() {
        Pixels rings = (y, x, c) -> Math.sin(Math.hypot(y - 10, x - 70) / 2) > 0 ? 160 : 90;
        Tensor noisy = picture(40, 230, 1, (y, x, c) -> rings.at(y, x, c) + 25 * random.nextGaussian());
        Denoiser best = Denoiser.estimatingSigma().withEffort(Effort.BEST);
        Tensor found = run(best, noisy).image();

        assertThat(error(found, rings))
                .isLessThan(error(run(Denoiser.estimatingSigma(), noisy).image(), rings));
        assertThat(best.denoise(noisy, Options.on(Backends.get(backend).withThreads(1)))
                        .image())
                .isEqualTo(found);
    }

    @Test
    void lineArtStaysAsItIs() {
        Tensor drawing = picture(
                70, 90, 1, (y, x, c) -> (x % 7 == 0 || (x + 2 * y) % 23 == 0 || random.nextInt(40) == 0) ? 0 : 255);
        Denoiser.Result result = run(Denoiser.estimatingSigma(), drawing);

        assertThat(result.sigma()).isZero();
        assertThat(result.image()).isEqualTo(drawing.as(DType.FLOAT32));
    }

    /** Overlapping pebbles of 3 to 7 pixels, with soft edges, leave no block flat. */
    @Test
    void cleanFineTextureIsNotTakenForNoise() {
        double[][] sharp = new double[104][104];
        for (int pebble = 0; pebble < 3000; pebble++) {
            int top = random.nextInt(104);
            int left = random.nextInt(104);
            int size = 3 + random.nextInt(5);
            double shade = 128 + 40 * random.nextGaussian();
            for (int y = top; y < Math.min(104, top + size); y++) {
                Arrays.fill(sharp[y], left, Math.min(104, left + size), shade);
            }
        }
        Pixels gravel = (y, x, c) ->
                (sharp[y + 7][x + 7] + sharp[y + 8][x + 7] + sharp[y + 7][x + 8] + sharp[y + 8][x + 8]) / 4;

        assertThat(error(
                        run(Denoiser.estimatingSigma(), picture(96, 96, 1, gravel))
                                .image(),
                        gravel))
                .isLessThan(1);
    }

    /** The longest are cut into regions. */
    @ParameterizedTest
    @CsvSource({"1, 300", "300, 2", "7, 9", "9, 65", "3, 1400", "1400, 3"})
    void anyShapeLosesNoise(int height, int width) {
        Pixels slope = (y, x, c) -> 0.1 * (x + y);
        Tensor noisy = picture(height, width, 2, (y, x, c) -> slope.at(y, x, c) + 10 * random.nextGaussian());

        for (Effort effort : Effort.values()) {
            assertThat(error(
                            run(Denoiser.withSigma(10).withEffort(effort), noisy)
                                    .image(),
                            slope))
                    .isLessThan(8);
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-25, 1e25})
    void theUnitDoesNotMatter(double unit) {
        Tensor noisy = picture(50, 60, 1, (y, x, c) -> ramp(y, x, c) + 10 * random.nextGaussian());
        Tensor plain = run(Denoiser.estimatingSigma(), noisy).image();
        Tensor scaled = run(Denoiser.estimatingSigma(), picture(50, 60, 1, (y, x, c) -> unit * noisy.get(y, x, c)))
                .image();

        assertThat(error(scaled, (y, x, c) -> unit * plain.get(y, x, c)) / unit).isLessThan(0.3);
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-200, 1e-20, 1e-4})
    void aVanishingSigmaChangesNothing(double sigma) {
        Tensor noisy =
                picture(30, 30, 1, (y, x, c) -> Math.min(70, Math.rint(ramp(y, x, c) + 3 * random.nextGaussian())));

        assertThat(error(run(Denoiser.withSigma(sigma), noisy).image(), (y, x, c) -> noisy.get(y, x, c)))
                .isLessThan(0.01);
    }

    @Test
    void aMarkForMissingDataSpoilsNothingFarFromIt() {
        Tensor noisy = picture(40, 160, 1, (y, x, c) -> x < 4 ? -Float.MAX_VALUE : 50 + 5 * random.nextGaussian());
        Tensor found = run(Denoiser.estimatingSigma(), noisy).image();

        assertThat(found.firstNonFinite()).isNegative();
        assertThat(error(picture(40, 60, 1, (y, x, c) -> found.get(y, 100 + x, c)), (y, x, c) -> 50))
                .isLessThan(1.5);
    }
}
