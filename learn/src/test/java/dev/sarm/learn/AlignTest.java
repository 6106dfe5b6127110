package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("dev.sarm.conformance.Backends#names")
class AlignTest {
    private static final int HEIGHT = 61;
    private static final int WIDTH = 75;
    private static final DoubleBinaryOperator USUAL = blot(37, 30, 0, 5, 7);

    @Parameter
    String backend;

    private static Recipe align(String by) {
        return Examples.recipe("{'type':'align','by':'" + by + "'}", "{'loss':'ridge'}");
    }

    /** Its square is a Gaussian with deviations of half the width and height. */
    private static DoubleBinaryOperator blot(double midX, double midY, double slant, double width, double height) {
        return (y, x) ->
                Math.exp(-Math.pow((x - midX - slant * (y - midY)) / width, 2) - Math.pow((y - midY) / height, 2));
    }

    /** Each channel has another shade of paper. */
    private record Pen(int channels, double paper, double ink) {
        Tensor draw(DoubleBinaryOperator... drawings) {
            return Tensor.table(
                            drawings.length * HEIGHT,
                            WIDTH * channels,
                            (y, at) -> paper * (1 + at % channels)
                                    + ink * drawings[y / HEIGHT].applyAsDouble(y % HEIGHT, Math.floorDiv(at, channels)))
                    .reshape(drawings.length, HEIGHT, WIDTH, channels);
        }
    }

    private Classifier fit(String by, Pen pen) {
        Tensor images = pen.draw(blot(30, 33, 0.2, 3, 9), USUAL, blot(40, 28, -0.4, 9, 4));
        return align(by).fit(Dataset.of(images, Labels.of(0, 1, 1)), Options.on(Backends.get(backend)));
    }

    private static double[] features(Classifier model, Tensor images) {
        return model.features(Samples.of(images)).toDoubleArray();
    }

    @ParameterizedTest
    @CsvSource({"1, 0, 1", "1, 255, -200", "3, 1e-4, -1e-4"})
    void anyBlotBecomesTheMedianOneInTheMiddle(int channels, double paper, double ink) {
        Pen pen = new Pen(channels, paper, ink);
        Classifier model = fit("moments", pen);
        assertThat(model.arrays().get("layer1/width").get(0)).isCloseTo(2.5, within(0.03));
        assertThat(model.arrays().get("layer1/height").get(0)).isCloseTo(3.5, within(0.03));
        Random random = new Random(4);
        for (int trial = 0; trial < 5; trial++) {
            Tensor image = pen.draw(blot(
                    random.nextDouble(30, 45),
                    random.nextDouble(25, 35),
                    random.nextDouble(-0.6, 0.6),
                    random.nextDouble(4, 8),
                    random.nextDouble(4, 8)));
            assertThat(features(model, image))
                    .containsExactly(pen.draw(USUAL).toDoubleArray(), within(0.04 * Math.abs(ink)));
        }
    }

    @Test
    void aBlankImageStaysBlankAndThinInkStaysInRange() {
        Pen pen = new Pen(1, 0.5, 3);
        Classifier model = fit("moments", pen);
        assertThat(features(model, pen.draw((y, x) -> 0))).containsOnly(0.5);
        Tensor thin = pen.draw((y, x) -> y == 0 ? 1 : 0, (y, x) -> x == y ? 1 : 0, (y, x) -> x + y == 0 ? 1 : 0);
        assertThat(Arrays.stream(features(model, thin))).allMatch(value -> value >= 0.5 && value <= 3.5);
    }

    @Test
    void withNoCueNothingChanges() {
        Pen pen = new Pen(2, 0, 1);
        Tensor image = pen.draw(blot(20, 20, 0.5, 3, 3));
        assertThat(features(fit("none", pen), image)).containsExactly(image.toDoubleArray(), within(1e-6));
    }

    @Test
    void rowsOfFeaturesAndADamagedSizeAreRefused() {
        assertThatThrownBy(() -> align("moments").fit(Examples.rings(20, 1, 1))).hasMessageContaining("needs images");
        Classifier model = fit("moments", new Pen(1, 0, 1));
        Map<String, Tensor> damaged = new HashMap<>(model.arrays());
        damaged.put("layer1/width", Weights.of(0));
        assertThatThrownBy(() -> Classifier.restore(model.manifest(), damaged)).hasMessageContaining("above 0");
    }
}
