package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.tensor.Tensor;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SqueezeTest {
    private static final int IMAGES = 300;
    private static final int PIXELS = 5 * 7;
    private static final Labels LABELS =
            Labels.of(IntStream.range(0, IMAGES).map(i -> i % 2).toArray());

    /** Orthonormal, each with its largest entry positive. */
    private static final double[][] DIRECTIONS = {{0, 0.6, 0, 0.8}, {0.8, 0, -0.6, 0}, {0.6, 0, 0.8, 0}};

    private static Recipe squeeze(int channels) {
        return Examples.recipe("{'type':'squeeze','channels':" + channels + "}", "{'loss':'ridge'}");
    }

    @ParameterizedTest
    @MethodSource("dev.sarm.conformance.Backends#names")
    void theStrongestPlantedComponentsComeBack(String backend) {
        Random random = new Random(5);
        Tensor planted = Tensor.table(IMAGES * PIXELS, 3, (pixel, k) -> Math.pow(0.2, k) * random.nextGaussian());
        Tensor pixels = Tensor.table(
                IMAGES * PIXELS,
                4,
                (pixel, channel) -> 7 * channel
                        + IntStream.range(0, 3)
                                .mapToDouble(k -> planted.get(pixel, k) * DIRECTIONS[k][channel])
                                .sum());
        Dataset data = Dataset.of(pixels.reshape(IMAGES, 5, 7, 4), LABELS);
        Options options = Options.on(Backends.get(backend));
        assertThat(squeeze(2).fit(data, options).features(data.samples()).toDoubleArray())
                .containsExactly(Tensor.table(IMAGES * PIXELS, 2, planted::get).toDoubleArray(), within(0.05));
        assertThat(squeeze(9)
                        .fit(data, options)
                        .features(data.samples())
                        .shape()
                        .extent(1))
                .isEqualTo(PIXELS * 4);
    }

    @Test
    void rowsOfFeaturesAreRefused() {
        assertThatThrownBy(() -> squeeze(1).fit(Examples.rings(20, 1, 1))).hasMessageContaining("needs images");
    }
}
