package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.sarm.backend.Workspace;
import dev.sarm.conformance.Backends;
import dev.sarm.learn.coding.Arm;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.support.Spectrum;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Layers with filters, against their definitions written out pixel by pixel. */
@ParameterizedClass
@MethodSource("dev.sarm.conformance.Backends#names")
class FilterLayersTest {
    private static final String RIDGE = "{'loss':'ridge'}";

    @Parameter
    String backend;

    private Classifier fit(String layers, Dataset train) {
        return Examples.recipe(layers, RIDGE)
                .fit(train, Options.on(Backends.get(backend).withDType(DType.FLOAT64)));
    }

    private interface Picture {
        double at(int y, int x, int channel);
    }

    /** The response of one filter of a bank at a pixel of a picture of 7 × 6. */
    private static double response(Picture picture, Tensor bank, int filter, int y, int x) {
        int side = bank.shape().extent(1);
        double sum = 0;
        for (int tap = 0; tap < side * side; tap++) {
            int row = y + tap / side - (side - 1) / 2;
            int column = x + tap % side - (side - 1) / 2;
            for (int channel = 0;
                    row >= 0
                            && row < 7
                            && column >= 0
                            && column < 6
                            && channel < bank.shape().extent(3);
                    channel++) {
                sum += picture.at(row, column, channel) * bank.get(filter, tap / side, tap % side, channel);
            }
        }
        return sum;
    }

    @Test
    void pcaNetCountsTheSignsOfItsSecondStage() {
        Dataset data = Examples.stripes(9, 7, 6, 2, 1, 1);
        Classifier model = fit("{'type':'pcanet','size':3,'maps':2,'bits':3,'block':4,'stride':2}", data);
        Tensor images = Examples.all(data.samples());
        double[] expected = new double[2 * 4 * 8];
        for (int map = 0; map < 2; map++) {
            int filter = map;
            Picture first = (y, x, _) -> response(
                    (row, column, channel) -> images.get(4, row, column, channel),
                    model.arrays().get("layer1/filters"),
                    filter,
                    y,
                    x);
            for (int at = 0; at < 4 * 16; at++) {
                int block = at / 16;
                int number = 0;
                for (int bit = 0; bit < 3; bit++) {
                    number += response(
                                            first,
                                            model.arrays().get("layer1/second_filters"),
                                            bit,
                                            block / 2 * 2 + at % 16 / 4,
                                            block % 2 * 2 + at % 4)
                                    > 0
                            ? 1 << bit
                            : 0;
                }
                expected[(map * 4 + block) * 8 + number]++;
            }
        }
        assertThat(model.features(data.samples()).rows(4, 1).toDoubleArray()).containsExactly(expected);
    }

    @Test
    void aPatchArmWithIterationsIsTheDenseArmOnEachPatch() {
        Dataset data = Examples.stripes(9, 7, 6, 2, 1, 1);
        Classifier model = fit(
                "{'type':'patch-arm','size':3,'atoms':5,'lambda':0.2,'whiten':0.1,'components':6,'iterations':3}",
                data);
        Tensor images = Examples.all(data.samples());
        Options exact = Options.on(Backends.get(backend).withDType(DType.FLOAT64));
        Dictionary dictionary = Dictionary.of(model.arrays().get("layer1/dictionary"));
        double[] features = model.features(data.samples()).rows(4, 1).toDoubleArray();
        for (int pixel : new int[] {0, 15, 41}) {
            Tensor patch = Tensor.table(
                    1,
                    6,
                    (row, filter) -> response(
                            (y, x, channel) -> images.get(4, y, x, channel),
                            model.arrays().get("layer1/projection"),
                            filter,
                            pixel / 6,
                            pixel % 6));
            double norm = Math.sqrt(Arrays.stream(patch.toDoubleArray())
                    .map(value -> value * value)
                    .sum());
            try (Workspace workspace = exact.backend().open()) {
                double lipschitz =
                        Spectrum.ofRows(workspace, dictionary.upload(workspace)).values()[0] * 5;
                double[] codes = Arm.withLambda(0.2 * norm)
                        .iterations(3)
                        .encode(dictionary, Samples.of(patch), exact)
                        .toDense()
                        .toDoubleArray();
                assertThat(Arrays.copyOfRange(features, 5 * pixel, 5 * pixel + 5))
                        .containsExactly(
                                Arrays.stream(codes)
                                        .map(code -> code * lipschitz)
                                        .toArray(),
                                within(1e-9));
            }
        }
    }

    /** Channel 0 is loud noise, and channel 1 tells the class, with a sign that differs from pixel to pixel. */
    @ParameterizedTest
    @CsvSource({"pca, 0", "lda, 1"})
    void pcaFindsTheLoudChannelAndLdaTheTellingOne(String source, int channel) {
        Random random = new Random(1);
        Tensor pixels = Tensor.table(
                400,
                4 * 4 * 2,
                (image, at) -> at % 2 == 0
                        ? 5 * random.nextGaussian()
                        : ((image + at / 2) % 2 - 0.5 + 0.2 * random.nextGaussian()));
        Dataset data = Dataset.of(
                pixels.reshape(400, 4, 4, 2),
                Labels.of(IntStream.range(0, 400).map(i -> i % 2).toArray()));
        Tensor filter = fit("{'type':'patch-arm','size':1,'atoms':1,'filters':'" + source + "'}", data)
                .arrays()
                .get("layer1/filters");
        assertThat(Math.abs(filter.get(0, 0, 0, channel))).isGreaterThan(0.99);
    }

    /** With one pixel to a patch, each plane's only atom is 1, so the filter is the sum of the rows of Y, U and V. */
    @Test
    void yuvFiltersAreTurnedBackToRgb() {
        Tensor filter = fit(
                        "{'type':'patch-arm','size':1,'atoms':1,'filters':'pca','yuv':true}",
                        Examples.stripes(9, 7, 6, 3, 1, 1))
                .arrays()
                .get("layer1/filters");
        assertThat(Arrays.stream(filter.toDoubleArray())
                        .map(value -> value * Math.sqrt(3))
                        .toArray())
                .containsExactly(new double[] {0.767, -0.217, 0.450}, within(1e-3));
    }

    @Test
    void illuminationRemovesARampOfLight() {
        Random random = new Random(1);
        Tensor texture = Tensor.table(30, 30, (y, x) -> 1 + random.nextDouble());
        Tensor lit = Tensor.table(
                2,
                900,
                (image, at) -> texture.get(at / 30, at % 30) * (image == 0 ? 1 : 40 * Math.exp(at % 30 / 15.0)));
        Dataset data = Dataset.of(lit.reshape(2, 30, 30), Labels.of(0, 1));
        Tensor features = fit("{'type':'illumination','offset':0.001}", data)
                .features(data.samples())
                .reshape(2, 30, 30);
        IntStream.range(12, 18)
                .forEach(at -> assertThat(features.get(1, at, at))
                        .isNotZero()
                        .isCloseTo(features.get(0, at, at), within(0.01)));
    }

    @Test
    void aRandomProjectionKeepsDistancesInProportion() {
        Dataset data = Examples.stripes(2, 20, 20, 1, 1, 1);
        ToDoubleFunction<Tensor> distance = pair -> {
            double[] values = pair.toDoubleArray();
            int size = values.length / 2;
            return IntStream.range(0, size)
                    .mapToDouble(i -> Math.pow(values[i] - values[size + i], 2))
                    .average()
                    .orElseThrow();
        };
        assertThat(distance.applyAsDouble(
                        fit("{'type':'project','size':900}", data).features(data.samples())))
                .isCloseTo(distance.applyAsDouble(Examples.all(data.samples())), withinPercentage(15));
    }
}
