package dev.sarm.learn;

import static dev.sarm.learn.Examples.SMALL;
import static dev.sarm.learn.Examples.all;
import static dev.sarm.learn.Examples.largestDifference;
import static dev.sarm.learn.Examples.stripes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.backend.Backend;
import dev.sarm.conformance.Backends;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Inputs that break other tools, on every backend. */
@ParameterizedClass
@MethodSource("dev.sarm.conformance.Backends#names")
class HardInputsTest {
    private static final Dataset TRAIN = stripes(90, 1);
    private static final Dataset TEST = stripes(60, 2);

    @Parameter
    String name;

    private Backend backend;
    private Options options;

    @BeforeEach
    void findBackend() {
        backend = Backends.get(name);
        options = Options.on(backend);
    }

    @AfterEach
    void nothingStaysAllocated() {
        if (backend != null) {
            assertThat(backend.offHeapBytes()).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({"3, 3, 1", "5, 31, 1", "29, 4, 2", "17, 13, 3", "61, 67, 4"})
    void sarmFastLearnsImagesOfAnySize(int height, int width, int channels) {
        Classifier model = Recipe.named("sarm-fast").fit(stripes(60, height, width, channels, 1, 1), options);
        assertThat(model.evaluate(stripes(60, height, width, channels, 2, 1)).accuracy())
                .isGreaterThan(height == 3 ? 0.75 : 0.95);
    }

    @Test
    void theSameSeedGivesTheSameBitsOnAnyNumberOfThreads() {
        Dataset many = stripes(2500, 1);
        Classifier model = SMALL.fit(many, options);
        assertThat(SMALL.fit(many, Options.on(backend.withThreads(1))).arrays()).isEqualTo(model.arrays());
        assertThat(SMALL.fit(many, options.withSeed(1)).arrays()).isNotEqualTo(model.arrays());
    }

    @Test
    void aModelScoresAlikeOnEveryBackendAndPrecision() {
        Classifier model = SMALL.fit(TRAIN, options);
        Tensor exact = model.with(Options.on(Backends.get("java").withDType(DType.FLOAT64)))
                .scores(TEST.samples());
        assertThat(largestDifference(model.scores(TEST.samples()), exact)).isLessThan(2e-5);
        assertThat(largestDifference(
                        model.with(Options.on(backend.withDType(DType.FLOAT64))).scores(TEST.samples()), exact))
                .isLessThan(1e-12);
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-30, 1 / 255.0, 1e30})
    void otherUnitsGiveTheSamePredictions(double unit) {
        Classifier model = SMALL.fit(TRAIN, options);
        Samples scaled = stripes(60, 12, 10, 1, 2, unit).samples();
        assertThat(largestDifference(model.scores(scaled), model.scores(TEST.samples())))
                .isLessThan(1e-4);
        assertThat(SMALL.fit(stripes(90, 12, 10, 1, 1, unit), options).predict(scaled))
                .isEqualTo(model.predict(TEST.samples()));
    }

    @Test
    void oneSampleScoresAsItDoesInABatch() {
        Classifier model = SMALL.fit(TRAIN, options);
        Tensor images = all(TEST.samples());
        Samples one = Samples.of(images.rows(41, 1).reshape(1, 12, 10));
        assertThat(model.features(one)).isEqualTo(model.features(TEST.samples()).rows(41, 1));
        assertThat(largestDifference(
                        model.scores(one), model.scores(TEST.samples()).rows(41, 1)))
                .isLessThan(1e-5);
    }

    @ParameterizedTest
    @ValueSource(floats = {0, 7})
    void blankAndConstantImagesGiveFiniteResults(float value) {
        float[] pixels = new float[4 * 12 * 10];
        Arrays.fill(pixels, value);
        Dataset flat = Dataset.of(Tensor.of(pixels, 4, 12, 10), Labels.of(0, 1, 1, 1));
        assertThat(SMALL.fit(TRAIN, options).features(flat.samples()).firstNonFinite())
                .isNegative();
        assertThat(SMALL.fit(flat, options).predict(flat.samples())).containsOnly("1");
        assertThat(Recipe.named("linear").fit(flat, options).predict(flat.samples()))
                .containsOnly("1");
    }

    @Test
    void oneSampleForEachClassGivesAUsableModel() {
        Dataset three = stripes(3, 1);
        assertThat(Recipe.named("sarm-fast").fit(three, options).evaluate(three).accuracy())
                .isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(doubles = {Double.NaN, Double.NEGATIVE_INFINITY, 1e300})
    void aValueThatIsNotFiniteIsNamed(double value) {
        double[] pixels = all(TRAIN.samples()).toDoubleArray();
        pixels[(71 * 12 + 5) * 10 + 3] = value;
        Dataset bad = Dataset.of(Tensor.of(pixels, 90, 12, 10), TRAIN.labels());
        Classifier model = SMALL.fit(TRAIN, options);
        for (Runnable call : List.<Runnable>of(() -> SMALL.fit(bad, options), () -> model.predict(bad.samples()))) {
            assertThatThrownBy(call::run)
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("sample 71 has " + value + " at position [5, 3]");
        }
    }

    @Test
    void wrongShapesAndLabelsAreNamed() {
        Classifier model = SMALL.fit(TRAIN, options);
        assertThatThrownBy(() -> model.predict(stripes(2, 12, 10, 3, 1, 1).samples()))
                .hasMessageContainingAll("(12, 10, 3)", "(12, 10, 1)");
        assertThatThrownBy(() -> SMALL.fit(stripes(6, 2, 9, 1, 1, 1), options))
                .hasMessageContainingAll("(2, 9, 1)", "(3, 3)");
        assertThatThrownBy(() -> SMALL.fit(stripes(6, 3, 16, 16, 1, 1), options))
                .hasMessageContaining("channels first");
        assertThatThrownBy(() -> SMALL.fit(stripes(1, 1), options)).hasMessageContaining("at least 2 classes");
        assertThatThrownBy(() -> model.evaluate(new Dataset(stripes(1, 1).samples(), Labels.of(4))))
                .hasMessageContaining("label '4'");
    }

    @Test
    void manyThreadsShareOneModel() {
        Classifier model = SMALL.fit(TRAIN, options);
        Tensor expected = model.scores(TEST.samples());
        ExecutorService callers = Executors.newFixedThreadPool(80);
        try (Predictor predictor = model.prepare()) {
            List<CompletableFuture<Tensor>> calls = IntStream.range(0, 160)
                    .mapToObj(i -> CompletableFuture.supplyAsync(
                            () -> i % 2 == 0 ? predictor.scores(TEST.samples()) : model.scores(TEST.samples()),
                            callers))
                    .toList();
            assertThat(calls.stream().map(CompletableFuture::join)).containsOnly(expected);
        } finally {
            callers.shutdown();
        }
    }

    @Test
    void anInterruptCancelsAFit() {
        Thread caller = Thread.currentThread();
        Options interrupting = options.withProgress((stage, done, total) -> {
            if (stage.equals("head") && done == 3) {
                caller.interrupt();
            }
        });
        assertThatThrownBy(() -> SMALL.fit(TRAIN, interrupting)).isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void everyStageOfAFitRunsFromNothingToItsTotal() {
        Map<String, Long> left = new LinkedHashMap<>();
        SMALL.fit(TRAIN, options.withProgress((stage, done, total) -> left.put(stage, total - done)));
        assertThat(left).containsKeys("layer 2 patches", "layer 3 dictionary", "features", "head");
        assertThat(left.values()).containsOnly(0L);
    }
}
