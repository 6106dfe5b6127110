package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PatchArmTest {
    private static Classifier fit(String backend, String settings, Dataset data) {
        return Recipe.parse(
                        "{\"layers\": [{\"type\": \"patch-arm\", " + settings + "}], \"head\": {\"loss\": \"ridge\"}}")
                .fit(data, Options.on(Backends.get(backend)));
    }

    @ParameterizedTest
    @MethodSource("dev.sarm.conformance.Backends#names")
    void theShareOfZerosIsTheOneAskedFor(String backend) {
        Dataset data = Examples.stripes(60, 1);
        for (double share : new double[] {0.2, 0.5, 0.9}) {
            double[] codes = fit(
                            backend,
                            "\"size\": 4, \"atoms\": 20, \"center\": true, \"whiten\": 0.1, \"zeros\": " + share,
                            data)
                    .features(data.samples())
                    .toDoubleArray();
            assertThat(Arrays.stream(codes).min().orElseThrow()).isZero();
            assertThat((double) Arrays.stream(codes).filter(code -> code == 0).count() / codes.length)
                    .isCloseTo(share, within(0.02));
        }
    }

    /** With one-pixel patches, each pixel is one of five planted directions plus noise. */
    @ParameterizedTest
    @MethodSource("dev.sarm.conformance.Backends#names")
    void theDictionaryFindsPlantedAtomsAndKeepsItsSize(String backend) {
        Random random = new Random(5);
        double[] pixels = random.doubles(20 * 64 * 5, 0, 0.02).toArray();
        for (int pixel = 0; pixel < pixels.length / 5; pixel++) {
            pixels[5 * pixel + random.nextInt(5)] += 1 + random.nextDouble();
        }
        Dataset data = Dataset.of(
                Tensor.of(pixels, 20, 8, 8, 5),
                Labels.of(IntStream.range(0, 20).map(i -> i % 2).toArray()));
        Tensor atoms = fit(backend, "\"size\": 1, \"atoms\": 30", data)
                .arrays()
                .get("layer1/filters")
                .reshape(30, 5);
        for (int planted = 0; planted < 5; planted++) {
            int axis = planted;
            assertThat(IntStream.range(0, 30)
                            .mapToDouble(atom -> atoms.get(atom, axis))
                            .max()
                            .orElseThrow())
                    .isGreaterThan(0.999);
        }
        for (int atom = 0; atom < 30; atom++) {
            assertThat(Arrays.stream(atoms.rows(atom, 1).toDoubleArray())
                            .map(value -> value * value)
                            .sum())
                    .isCloseTo(1, within(1e-5));
        }
    }

    @ParameterizedTest
    @MethodSource("dev.sarm.conformance.Backends#names")
    void whiteningDecorrelatesThePatches(String backend) {
        Random random = new Random(6);
        double[] pixels = new double[100 * 400 * 2];
        for (int i = 0; i < pixels.length; i += 2) {
            double angle = 7 * Math.PI * 2 * random.nextDouble();
            pixels[i] = 2 * Math.cos(angle);
            pixels[i + 1] = Math.cos(angle) + Math.sin(angle);
        }
        Dataset data = Dataset.of(
                Tensor.of(pixels, 100, 20, 20, 2),
                Labels.of(IntStream.range(0, 100).map(i -> i % 2).toArray()));
        Tensor p = fit(backend, "\"size\": 1, \"atoms\": 2, \"whiten\": 0.0001, \"zeros\": 0.5", data)
                .arrays()
                .get("layer1/projection")
                .reshape(2, 2);
        double[][] covariance = {{2, 1}, {1, 1}};
        for (int entry = 0; entry < 4; entry++) {
            double product = 0;
            for (int term = 0; term < 4; term++) {
                product += p.get(entry / 2, term / 2) * covariance[term / 2][term % 2] * p.get(entry % 2, term % 2);
            }
            assertThat(product).isCloseTo(entry / 2 == entry % 2 ? 1 : 0, within(0.03));
        }
    }
}
