package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.restore.Denoiser;
import dev.sarm.learn.restore.Inpainter;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@MethodSource("dev.sarm.conformance.Backends#names")
class RestorationTest {
    @Parameter
    String backend;

    /** A disc on stripes, which differ from channel to channel. */
    private static Tensor scene(int height, int width, int channels, double sigma, double unit) {
        Random random = new Random(3);
        return Tensor.table(height, width * channels, (y, at) -> {
                    int x = at / channels;
                    double clean = Math.hypot(y - 40, x - 45) < 25
                            ? 200 - 40 * (at % channels)
                            : 100 + 50 * Math.sin(0.9 * x + 0.3 * y + at % channels);
                    return unit * (clean + sigma * random.nextGaussian());
                })
                .reshape(height, width, channels);
    }

    private static double error(Tensor found, Tensor truth) {
        double[] a = found.toDoubleArray();
        double[] b = truth.toDoubleArray();
        return Math.sqrt(IntStream.range(0, a.length)
                .mapToDouble(i -> Math.pow(a[i] - b[i], 2))
                .average()
                .orElseThrow());
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "3, 257", "2, 1e-6"})
    void mostOfTheNoiseGoesAndItsLevelIsFound(int channels, double unit) {
        Options options = Options.on(Backends.get(backend));
        Tensor noisy = scene(83, 97, channels, 20, unit);
        Denoiser.Result result = Denoiser.estimatingSigma().denoise(noisy, options);
        assertThat(result.sigma() / unit).isCloseTo(20, withinPercentage(10));
        assertThat(error(result.image(), scene(83, 97, channels, 0, unit)) / unit)
                .isLessThan(8);
    }

    @Test
    void equalAndEmptyChannelsChangeNothing() {
        Options options = Options.on(Backends.get(backend));
        Tensor grey = scene(60, 70, 1, 20, 1);
        Denoiser.Result alone = Denoiser.estimatingSigma().denoise(grey, options);
        Denoiser.Result padded = Denoiser.estimatingSigma().denoise(padded(grey), options);
        assertThat(padded.sigma()).isEqualTo(alone.sigma()).isCloseTo(20, withinPercentage(10));
        assertThat(padded.image()).isEqualTo(padded(alone.image()).as(DType.FLOAT32));
    }

    /** The matrices to invert are then nearly singular. */
    @Test
    void aSigmaFarTooSmallDoesNoHarm() {
        Tensor grey = scene(40, 40, 1, 20, 1);
        Tensor tinted = Tensor.table(40, 120, (y, at) -> Math.rint(grey.get(y, at / 3, 0) * (1 - 0.1 * (at % 3))))
                .reshape(40, 40, 3);
        assertThat(error(
                        Denoiser.withSigma(0.05)
                                .denoise(tinted, Options.on(Backends.get(backend)))
                                .image(),
                        tinted))
                .isLessThan(0.15);
    }

    private static Tensor padded(Tensor grey) {
        return Tensor.table(60, 70 * 4, (y, at) -> at % 4 == 1 ? 255 : grey.get(y, at / 4, 0))
                .reshape(60, 70, 4);
    }

    /** As in a JPEG, the noise is all in the brightness, or has lost its highest frequencies. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void noiseThatIsNotWhiteIsFound(int grain) {
        Random random = new Random(4);
        Tensor draws = Tensor.table(97, 97, (y, x) -> 7.5 * random.nextGaussian());
        int step = grain - 1;
        Tensor.Entries clean =
                (y, at) -> 120 + 50 * Math.sin(Math.floorDiv(at, 3) / 15.0 + at % 3) * Math.cos(y / 20.0);
        Tensor noisy = Tensor.table(
                        96,
                        96 * 3,
                        (y, at) -> clean.at(y, at)
                                + (draws.get(y, at / 3)
                                                + draws.get(y + step, at / 3)
                                                + draws.get(y, at / 3 + step)
                                                + draws.get(y + step, at / 3 + step))
                                        * grain
                                        / 2)
                .reshape(96, 96, 3);
        Denoiser.Result result = Denoiser.estimatingSigma().denoise(noisy, Options.on(Backends.get(backend)));
        assertThat(result.sigma()).isCloseTo(15, withinPercentage(25));
        assertThat(error(result.image(), Tensor.table(96, 96 * 3, clean))).isLessThan(8);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void missingPixelsComeBackAndKnownOnesStay(int channels) {
        Random random = new Random(1);
        Tensor truth = scene(61, 70, channels, 0, 1).as(DType.FLOAT32);
        Tensor missing = Tensor.table(61, 70, (y, x) -> (random.nextDouble() < 0.4 || x == 69 || y == 9) ? 1 : 0);
        Tensor damaged = Tensor.table(
                        61,
                        70 * channels,
                        (y, at) -> missing.get(y, at / channels) > 0
                                ? Double.NaN
                                : truth.get(y, at / channels, at % channels))
                .reshape(61, 70, channels);
        Tensor filled = Inpainter.inpaint(damaged, missing, Options.on(Backends.get(backend)));
        assertThat(error(filled, truth)).isLessThan(10);
        IntStream.range(0, 70)
                .filter(x -> missing.get(5, x) == 0)
                .forEach(x -> assertThat(filled.get(5, x, 0)).isEqualTo(truth.get(5, x, 0)));
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-25, 257, 1e25})
    void inpaintingDoesNotDependOnTheUnit(double unit) {
        Options options = Options.on(Backends.get(backend));
        Random random = new Random(2);
        Tensor missing = Tensor.table(61, 70, (y, x) -> random.nextDouble() < 0.5 ? 1 : 0);
        Tensor plain = scene(61, 70, 1, 0, 1);
        Tensor scaled = scene(61, 70, 1, 0, unit);
        assertThat(error(Inpainter.inpaint(scaled, missing, options), scaled) / unit)
                .isCloseTo(error(Inpainter.inpaint(plain, missing, options), plain), withinPercentage(10));
    }

    /** A quadratic has ∇⁴x = 0, so the smooth fill converges to it, and the patches must not spoil that. */
    @Test
    void scratchesOnASmoothSurfaceLeaveNoTrace() {
        Tensor bowl = Tensor.table(64, 80, (y, x) -> 0.05 * (x - 30) * (x - 30) + 0.03 * (y - 20) * (y - 50));
        Tensor missing = Tensor.table(
                64, 80, (y, x) -> (y > 8 && y < 56 && x > 8 && x < 72 && (Math.abs(x - y) < 2 || x == 60)) ? 1 : 0);
        assertThat(Inpainter.inpaint(bowl, missing, Options.on(Backends.get(backend)))
                        .toDoubleArray())
                .containsExactly(bowl.toDoubleArray(), within(0.25));
    }

    /** Six pixels into a hole, only a few patches, each mostly missing, have a say. */
    @Test
    void grainDoesNotReachFarIntoAHole() {
        Random random = new Random(6);
        Tensor grain = Tensor.table(70, 90, (y, x) -> 10 * random.nextGaussian());
        Tensor missing = Tensor.table(70, 90, (y, x) -> (y >= 20 && y < 50) ? 1 : 0);
        Tensor filled = Inpainter.inpaint(grain, missing, Options.on(Backends.get(backend)));
        Tensor inner = Tensor.table(18, 89, (y, x) -> filled.get(26 + y, x));
        assertThat(error(inner, Tensor.table(18, 89, (y, x) -> filled.get(26 + y, x + 1))))
                .isLessThan(3);
    }

    @ParameterizedTest
    @CsvSource({"1, 2", "2, 40", "7, 3", "30, 30"})
    void aFlatPictureOfAnySizeStaysFlat(int height, int width) {
        Options options = Options.on(Backends.get(backend));
        Tensor flat = Tensor.table(height, width, (y, x) -> 7);
        assertThat(error(Denoiser.withSigma(3).denoise(flat, options).image(), flat))
                .isLessThan(1e-5);
        assertThat(Denoiser.estimatingSigma().denoise(flat, options).sigma()).isZero();
        assertThat(error(Inpainter.inpaint(flat, Tensor.table(height, width, (y, x) -> y + x), options), flat))
                .isLessThan(1e-4);
    }

    @Test
    void badInputIsNamed() {
        Options options = Options.on(Backends.get(backend));
        Tensor image = Tensor.table(4, 5, (y, x) -> (y == 2 && x == 3) ? Double.NaN : 1);
        assertThatThrownBy(() -> Denoiser.withSigma(1).denoise(image, options))
                .hasMessageContaining("row 2 and column 3");
        assertThatThrownBy(() -> Inpainter.inpaint(image, Tensor.table(5, 4, (y, x) -> 0), options))
                .hasMessageContainingAll("(5, 4)", "(4, 5)");
        assertThatThrownBy(() -> Inpainter.inpaint(image, Tensor.table(4, 5, (y, x) -> 1), options))
                .hasMessageContaining("every pixel");
    }
}
