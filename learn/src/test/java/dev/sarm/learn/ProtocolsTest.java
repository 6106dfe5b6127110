package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.learn.confidence.Calibration;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.data.Split;
import dev.sarm.learn.flow.Resampling;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Splits, evaluations, choices, kept layers and scales. */
class ProtocolsTest {
    /** Each sample is its own number; the classes have 10, 4 and 1. */
    private static final Dataset NUMBERED = Dataset.of(
            Tensor.table(15, 1, (row, column) -> row),
            Labels.of(
                    IntStream.range(0, 15).map(i -> i < 10 ? 0 : i < 14 ? 1 : 2).toArray()));

    private static double[] numbers(Dataset... parts) {
        return Stream.of(parts)
                .flatMapToDouble(
                        part -> Arrays.stream(Examples.all(part.samples()).toDoubleArray()))
                .sorted()
                .toArray();
    }

    @Test
    void aSplitTakesFromEachClassAndLosesNothing() {
        for (long seed = 0; seed < 20; seed++) {
            Split held = Split.holdOut(NUMBERED, 0.7, seed);
            Split counted = Split.perClass(NUMBERED, 1, seed);
            assertThat(held.train().labels().classSizes()).containsExactly(3, 1, 1);
            assertThat(counted.test().labels().classSizes()).containsExactly(9, 3);
            assertThat(numbers(held.train(), held.test())).containsExactly(numbers(NUMBERED));
            assertThat(numbers(Split.folds(NUMBERED, 3, seed).stream()
                            .map(Split::test)
                            .toArray(Dataset[]::new)))
                    .containsExactly(Arrays.copyOf(numbers(NUMBERED), 14));
        }
        assertThatThrownBy(() -> Split.perClass(NUMBERED, 2, 0)).hasMessageContaining("class '2' has only 1");
        assertThatThrownBy(() -> Split.holdOut(NUMBERED, 0.01, 0).test()).hasMessageContaining("none of the 15");
    }

    @Test
    void anEvaluationCountsByClassAndByRank() {
        Tensor scores = Tensor.of(new double[] {3, 2, 1, 1, 9, 2, 1, 1, 0, 0, 5, 1}, 4, 3);
        Evaluation result = new Evaluation(
                List.of("a", "b", "c"), new int[] {0, 0, 1, 1}, Optional.empty(), consumer -> consumer.accept(scores));
        assertThat(List.of(result.accuracy(), result.topAccuracy(2), result.topAccuracy(3)))
                .containsExactly(0.5, 0.75, 1.0);
        assertThat(result.classAccuracies()).isEqualTo(Map.of("a", 0.5, "b", 0.5));
        assertThat(result.confusion().toDense().toDoubleArray()).containsExactly(1, 1, 0, 1, 1, 0, 0, 0, 0);
        assertThat(result.worstMistakes(5))
                .containsExactly(new Evaluation.Mistake(1, "a", "b"), new Evaluation.Mistake(2, "b", "a"));
    }

    @Test
    void balancedAccuracyCountsEachClassThatHasSamplesOnce() {
        Tensor scores = Tensor.of(new double[] {1, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0}, 4, 3);
        Evaluation result = new Evaluation(
                List.of("a", "b", "c"), new int[] {0, 0, 0, 1}, Optional.empty(), consumer -> consumer.accept(scores));
        assertThat(result.balancedAccuracy()).isEqualTo(1.0 / 3);
        assertThat(result.byClass())
                .containsExactly(
                        new Evaluation.ClassResult("a", 3, 3, 2),
                        new Evaluation.ClassResult("b", 1, 0, 0),
                        new Evaluation.ClassResult("c", 0, 1, 0));
    }

    @Test
    void theCalibrationErrorIsTheMeanGapBetweenConfidenceAndAccuracy() {
        // Two right answers at 90%, and a right and a wrong one at 75%.
        Tensor scores = Tensor.table(4, 2, (row, label) -> label * Math.log(row < 2 ? 9 : 3));
        Optional<Calibration> plain = Calibration.read(
                Map.of(
                        "calibration/temperature",
                        Weights.of(1),
                        "calibration/exponent",
                        Weights.of(1),
                        "calibration/offsets",
                        Tensor.of(new double[2], 2)),
                2);
        assertThat(new Evaluation(List.of("a", "b"), new int[] {1, 1, 1, 0}, plain, consumer -> consumer.accept(scores))
                        .calibrationError())
                .hasValueCloseTo((0.1 + 0.25) / 2, within(1e-12));
    }

    @Test
    void crossValidationPicksTheLambdaThatLeavesCodes() {
        Recipe recipe = Examples.recipe(
                "{'type':'dense-arm','atoms':24,'lambda':{'choose':[1e6, 0.5, 1e5]}}", "{'loss':'ridge'}");
        Classifier model = recipe.fit(Examples.stripes(90, 1));
        assertThat(recipe.chosenIn(model)).isEqualTo(Map.of("layer1.lambda", "0.5"));
        assertThat(model.recipe().toJson()).contains("\"lambda\": 0.5").doesNotContain("choose");
    }

    @Test
    void settingsAreChangedByName() {
        Recipe recipe = Recipe.named("sarm-fast")
                .with(
                        "patch-arm.filters=LDA",
                        "layer3.pool.grid=2,4",
                        "layer2.zeros=null",
                        "layer2.lambda=1e-2",
                        "head.loss=ridge,squared-hinge");
        assertThat(recipe.toJson().replaceAll("\\s", ""))
                .containsPattern("(?s)\"LDA\".*\"LDA\"")
                .contains("\"grid\":{\"choose\":[2,4]}", "\"lambda\":0.01", "[\"ridge\",\"squared-hinge\"]")
                .doesNotContain("zeros");
        assertThatThrownBy(() -> recipe.with("layer9.atoms=1")).hasMessageContaining("has 5 layers");
        assertThatThrownBy(() -> recipe.with("head.passes=1,0")).hasMessageContaining("'passes' must be");
        assertThatThrownBy(() -> recipe.with("head.pases=1")).hasMessageContaining("unknown setting 'pases'");
    }

    @Test
    void aLayerIsFittedOnItsShareAlone() {
        Samples all = Examples.stripes(900, 1).samples();
        Set<Integer> read = ConcurrentHashMap.newKeySet();
        Samples watched = new Samples() {
            @Override
            public int count() {
                return all.count();
            }

            @Override
            public Shape shape() {
                return all.shape();
            }

            @Override
            public Tensor read(int[] positions) {
                Arrays.stream(positions).forEach(read::add);
                return all.read(positions);
            }
        };
        AtomicInteger beforeHead = new AtomicInteger(-1);
        Examples.recipe("{'type':'patch-arm','size':3,'atoms':4,'share':0.1}", "{'loss':'ridge'}")
                .fit(
                        new Dataset(watched, Examples.stripes(900, 1).labels()),
                        Options.defaults().withProgress((stage, done, total) -> {
                            if (stage.equals("features")) {
                                beforeHead.compareAndSet(-1, read.size());
                            }
                        }));
        assertThat(beforeHead).hasValue(90);
    }

    @Test
    void keptLayersServeNewClasses() {
        Classifier model = Examples.SMALL.fit(Examples.stripes(90, 1));
        Samples fresh = Examples.stripes(30, 3).samples();
        Dataset renamed = new Dataset(
                fresh,
                Labels.of(IntStream.range(0, 30)
                        .mapToObj(i -> i % 3 == 2 ? "slanted" : "straight")
                        .toList()));
        Classifier enrolled = model.withHeadFor(renamed);
        assertThat(enrolled.features(fresh)).isEqualTo(model.features(fresh));
        assertThat(enrolled.predict(Examples.stripes(3, 4).samples()))
                .containsExactly("straight", "straight", "slanted");
    }

    @Test
    void zoomingStretchesARampAndScoresAreAveraged() {
        Tensor ramp = Tensor.table(5, 5, (y, x) -> 10 * y + x).reshape(1, 5, 5, 1);
        Tensor zoomed = Examples.all(new Resampling(Shape.of(5, 5, 1), 5, 5, 2).of(Samples.of(ramp)));
        assertThat(zoomed.toDoubleArray())
                .containsExactly(
                        Tensor.table(5, 5, (y, x) -> 11 + 5 * y + x / 2.0).toDoubleArray(), within(1e-12));

        Classifier model = Examples.SMALL.fit(Examples.stripes(90, 1));
        Samples images = Examples.stripes(6, 2).samples();
        Tensor plain = model.scores(images);
        Tensor larger = model.scores(new Resampling(model.inputShape(), 12, 10, 1.25).of(images));
        assertThat(Examples.largestDifference(
                        model.atScales(1, 1.25).scores(images),
                        Tensor.table(6, 3, (i, j) -> (plain.get(i, j) + larger.get(i, j)) / 2)))
                .isLessThan(1e-5);
    }
}
