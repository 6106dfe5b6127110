package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.learn.confidence.Calibration;
import dev.sarm.learn.confidence.HeldOut;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfidenceTest {
    private static final Dataset TEST = Examples.gaussians(1000, 1000, 2);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'loss':'ridge'}",
                "{'loss':'squared-hinge'}",
                "{'loss':'softmax'}",
                "{'type':'svm'}",
                "{'type':'kernel','centres':200}"
            })
    void theProbabilitiesComeCloseToTheTrueOnes(String head) {
        Tensor found =
                Examples.recipe("", head).fit(Examples.gaussians(1500, 1500, 1)).probabilities(TEST.samples());
        Tensor x = Examples.all(TEST.samples());
        assertThat(IntStream.range(0, 2000)
                        .mapToDouble(row -> Math.abs(found.get(row, 1) - 1 / (1 + Math.exp(-2 * x.get(row, 0)))))
                        .average()
                        .orElseThrow())
                .isLessThan(0.045);
        assertThat(found.get(7, 0) + found.get(7, 1)).isCloseTo(1, within(1e-6));
    }

    /** Each of these heads can fit the labels of its training samples, which are random. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'loss':'ridge','penalty':0.001}",
                "{'loss':'squared-hinge'}",
                "{'type':'svm'}",
                "{'type':'kernel','penalty':0.001,'rounds':0}",
                "{'type':'kernel','penalty':0.001,'rounds':0,'centres':280}",
                "{'type':'nearest'}",
                "{'type':'src','lambda':0.1}",
                "{'type':'lc-ksvd','atoms':100,'sparsity':5,'rounds':2}",
                "{'type':'sdsn','hidden':200,'epochs':3}"
            })
    void aHeadThatMemorisesNoiseIsNotSureOfAnything(String head) {
        Random random = new Random(1);
        Tensor x = Sampling.uniform(300, 300, random);
        Classifier model = Examples.recipe("", head)
                .fit(Dataset.of(x, Labels.of(random.ints(300, 0, 2).toArray())));
        assertThat(Arrays.stream(model.probabilities(Samples.of(Sampling.uniform(60, 300, random)))
                                .toDoubleArray())
                        .map(p -> Math.abs(p - 0.5))
                        .average()
                        .orElseThrow())
                .isLessThan(0.15);
    }

    /** The labels are drawn with the log odds (gap / 0.1)^exponent for the class with the better score. */
    @ParameterizedTest
    @ValueSource(doubles = {0.5, 1, 2})
    void aPlantedTemperatureAndExponentAreFound(double exponent) {
        Random random = new Random(4);
        Tensor scores = Tensor.table(8000, 2, (row, label) -> label * (random.nextDouble() - 0.5));
        Labels labels = Labels.of(IntStream.range(0, 8000)
                .map(row -> {
                    double gap = scores.get(row, 1);
                    return random.nextDouble()
                                    < 1 / (1 + Math.exp(-Math.signum(gap) * Math.pow(Math.abs(gap) / 0.1, exponent)))
                            ? 1
                            : 0;
                })
                .toArray());
        Weights found = new Weights(
                "",
                Calibration.fit(HeldOut.ofEach(scores, labels).orElseThrow(), labels)
                        .arrays());
        assertThat(found.number("exponent")).isEqualTo(exponent);
        assertThat(found.number("temperature")).isCloseTo(0.1, within(0.012));
    }

    @Test
    void familiarityIsAPValueAndFarPointsHaveNone() {
        Classifier model = Recipe.named("sarm-table").fit(Examples.gaussians(400, 400, 1));
        double[] known = model.familiarity(TEST.samples()).toDoubleArray();
        for (double share : new double[] {0.05, 0.2}) {
            assertThat(Arrays.stream(known).filter(value -> value < share).count() / 2000.0)
                    .isBetween(0.5 * share, 1.4 * share);
        }
        assertThat(model.familiarity(Samples.of(Tensor.of(new double[] {9, 0, 0}, 1, 3)))
                        .get(0))
                .isLessThan(0.001);
    }

    @Test
    void noiseAndBlankPicturesAreUnknown() {
        Classifier model = Examples.SMALL.fit(Examples.stripes(240, 24, 24, 1, 1, 1));
        Random random = new Random(2);
        Samples strange = Samples.of(Tensor.table(20, 24 * 24, (row, pixel) -> row == 0 ? 1 : 2 * random.nextDouble())
                .reshape(20, 24, 24));
        assertThat(Arrays.stream(model.familiarity(strange).toDoubleArray())
                        .max()
                        .orElseThrow())
                .isLessThan(0.05);
        assertThat(Arrays.stream(model.familiarity(
                                        Examples.stripes(90, 24, 24, 1, 3, 1).samples())
                                .toDoubleArray())
                        .filter(value -> value < 0.05)
                        .count())
                .isLessThan(15);
    }

    @Test
    void oneSampleOfEachClassLeavesNothingToCalibrateOn() {
        Dataset two = Examples.gaussians(1, 1, 1);
        for (String head : List.of("{'loss':'ridge'}", "{'loss':'softmax'}", "{'type':'nearest'}")) {
            Classifier model = Examples.recipe("", head).fit(two);
            assertThat(model.evaluate(two).calibrationError()).isEmpty();
            assertThatThrownBy(() -> model.probabilities(two.samples()))
                    .hasMessageContaining("no class had two samples");
        }
    }
}
