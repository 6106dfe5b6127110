package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("dev.sarm.conformance.Backends#names")
class SvmHeadTest {
    private static final Labels LABELS =
            Labels.of(IntStream.range(0, 90).map(row -> row % 3).toArray());

    @Parameter
    String backend;

    private static Tensor counts() {
        Random random = new Random(3);
        return Tensor.table(
                90,
                40,
                (row, word) -> random.nextDouble() < (word % 3 == row % 3 ? 0.25 : 0.1) ? 1 + random.nextInt(4) : 0);
    }

    private Classifier fit(String weighting, Samples samples) {
        return Examples.recipe("", "{'type':'svm','weighting':'" + weighting + "'}")
                .fit(new Dataset(samples, LABELS), Options.on(Backends.get(backend)));
    }

    /** At the optimum, w = (2 C / v) Σ t max(0, 1 − t s) x. */
    @Test
    void theWeightsAreOptimal() {
        Tensor x = counts();
        Classifier model = fit("none", Samples.of(SparseMatrix.of(x)));
        Tensor scores = model.scores(Samples.of(x));
        double meanSquare =
                Arrays.stream(x.toDoubleArray()).map(value -> value * value).sum() / 90;
        Tensor expected = Tensor.table(
                40,
                3,
                (word, label) -> IntStream.range(0, 90)
                        .mapToDouble(row -> {
                            double target = row % 3 == label ? 1 : -1;
                            return 2
                                    / meanSquare
                                    * target
                                    * Math.max(0, 1 - target * scores.get(row, label))
                                    * x.get(row, word);
                        })
                        .sum());
        assertThat(model.arrays().get("head/weights").toDoubleArray())
                .containsExactly(expected.toDoubleArray(), within(0.01));
        assertThat(model.evaluate(Dataset.of(x, LABELS)).accuracy()).isGreaterThan(0.9);
    }

    @Test
    void tfIdfWeighsRootsByRarityAtUnitNorm() {
        Tensor x = counts();
        Classifier model = fit("tf-idf", Samples.of(SparseMatrix.of(x)));
        assertThat(model.arrays()).isEqualTo(fit("tf-idf", Samples.of(x)).arrays());
        double[] weighted = IntStream.range(0, 40)
                .mapToDouble(word -> Math.sqrt(x.get(0, word))
                        * (1
                                + Math.log(91.0
                                        / (1
                                                + IntStream.range(0, 90)
                                                        .filter(row -> x.get(row, word) != 0)
                                                        .count()))))
                .toArray();
        double norm =
                Math.sqrt(Arrays.stream(weighted).map(value -> value * value).sum());
        double score = IntStream.range(0, 40)
                .mapToDouble(word -> weighted[word]
                        / norm
                        * model.arrays().get("head/weights").get(word, 2))
                .sum();
        assertThat(model.scores(Samples.of(x)).get(0, 2))
                .isCloseTo(score + model.arrays().get("head/bias").get(2), within(1e-5));
    }

    @Test
    void aSparseSampleThatIsNotFiniteIsNamed() {
        Backends.get(backend); // Skips a backend that cannot run.
        assertThatThrownBy(() -> fit(
                        "none",
                        Samples.of(SparseMatrix.of(
                                Tensor.table(90, 5, (row, word) -> (row == 8 && word == 3) ? Double.NaN : word % 2)))))
                .hasMessageContaining("sample 8 has NaN at position [3]");
    }
}
