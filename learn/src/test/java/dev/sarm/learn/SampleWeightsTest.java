package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.backend.Backend;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.tensor.DType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SampleWeightsTest {
    private static final Options EXACT = Options.on(Backend.preferred().withDType(DType.FLOAT64));
    private static final Dataset TEST = Examples.gaussians(1000, 1000, 2);

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "{'loss':'ridge','penalty':2} | 1e-9",
                "{'loss':'softmax','penalty':2,'passes':600} | 1e-5",
                "{'loss':'squared-hinge','penalty':2,'passes':600} | 1e-5"
            })
    void aWeightCountsAsSoManyCopies(String head, double tolerance) {
        Dataset data = Examples.gaussians(30, 30, 1);
        int[] counts =
                IntStream.range(0, 60).map(sample -> sample % 2 == 0 ? 1 : 3).toArray();
        Dataset copied = data.select(IntStream.range(0, 60)
                .flatMap(sample -> IntStream.range(0, counts[sample]).map(copy -> sample))
                .toArray());
        Recipe recipe = Examples.recipe("", head);
        Classifier weighted = recipe.fit(
                data.withWeights(Arrays.stream(counts).asDoubleStream().toArray()), EXACT);
        // There are twice as many copies as samples, and weights are scaled to a mean of 1.
        assertThat(Examples.largestDifference(
                        weighted.arrays().get("head/weights"),
                        recipe.with("head.penalty=4")
                                .fit(copied, EXACT)
                                .arrays()
                                .get("head/weights")))
                .isLessThan(tolerance);
    }

    /** Half the labels are wrong, and weigh little. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'type':'svm'}",
                "{'type':'kernel'}",
                "{'type':'kernel','centres':100}",
                "{'type':'sdsn','hidden':20}"
            })
    void lightSamplesHardlyCount(String head) {
        Dataset data = Examples.gaussians(200, 200, 1);
        Labels noisy = Labels.of(IntStream.range(0, 400)
                .map(sample -> data.labels().classOf(sample) ^ (sample % 2))
                .toArray());
        Dataset weighted = new Dataset(data.samples(), noisy)
                .withWeights(IntStream.range(0, 400)
                        .mapToDouble(sample -> sample % 2 == 0 ? 1 : 0.01)
                        .toArray());
        assertThat(Examples.recipe("", head).fit(weighted).evaluate(TEST).accuracy())
                .isGreaterThan(0.8);
    }

    /** The best possible is 84%. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'loss':'ridge'}",
                "{'loss':'squared-hinge'}",
                "{'type':'svm'}",
                "{'type':'kernel','centres':300}",
                "{'type':'sdsn','hidden':20}",
                "{'type':'nearest'}"
            })
    void aRareClassCountsEquallyUnlessWeightsAreGiven(String head) {
        Dataset lopsided = Examples.gaussians(3000, 100, 1);
        Recipe recipe = Examples.recipe("", head);
        assertThat(recipe.fit(lopsided).evaluate(TEST).balancedAccuracy()).isGreaterThan(0.7);
        assertThat(recipe.fit(lopsided.withClassWeights(Map.of()))
                        .evaluate(TEST)
                        .balancedAccuracy())
                .isLessThan(0.62);
    }

    @Test
    void theDefaultBeginsAboveTenToOne() {
        assertThat(Examples.gaussians(50, 5, 1).labels().areBalancedByDefault()).isFalse();
        assertThat(Examples.gaussians(51, 5, 1).labels().areBalancedByDefault()).isTrue();
    }

    @Test
    void aSearchOnLopsidedDataGoesByTheWeights() {
        List<Trial> trials = new ArrayList<>();
        Examples.recipe("", "{'loss':'ridge','penalty':{'choose':[0.1,1]}}")
                .with("validation.samples=120")
                .search(Examples.gaussians(600, 30, 1), Options.defaults(), trials::add);
        assertThat(trials).extracting(Trial::balancedAccuracy).allMatch(accuracy -> accuracy > 0.7);
    }

    @Test
    void aSampleOfNoWeightIsLeftOut() {
        Dataset data = Examples.stripes(60, 1);
        assertThat(Examples.SMALL
                        .fit(data.withWeights(IntStream.range(0, 60)
                                .mapToDouble(sample -> sample < 45 ? 7 : 0)
                                .toArray()))
                        .arrays())
                .isEqualTo(Examples.SMALL
                        .fit(data.select(IntStream.range(0, 45).toArray()))
                        .arrays());
    }

    @Test
    void badWeightsAreNamed() {
        Dataset data = Examples.gaussians(2, 1, 1);
        assertThatThrownBy(() -> data.withWeights(1, 2)).hasMessageContaining("3 samples but 2 weights");
        assertThatThrownBy(() -> data.withWeights(1, Double.NaN, 1)).hasMessageContaining("sample 1");
        assertThatThrownBy(() -> data.withClassWeights(Map.of("1", -1.0))).hasMessageContaining("class '1'");
        assertThatThrownBy(() -> data.withClassWeights(Map.of("cat", 2.0))).hasMessageContaining("'cat' is not one");
        assertThatThrownBy(() -> Recipe.named("linear").fit(data.withWeights(1, 1, 0)))
                .hasMessageContaining("class '1' has no training sample");
    }
}
