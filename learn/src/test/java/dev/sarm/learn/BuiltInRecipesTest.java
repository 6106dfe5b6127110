package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.backend.Backend;
import dev.sarm.conformance.Backends;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every built-in recipe, made small, on every backend. */
class BuiltInRecipesTest {
    private static final Dataset TRAIN = Examples.steadyStripes(60, 1, 1);
    private static final Dataset TEST = Examples.steadyStripes(45, 2, 1);

    static Stream<Arguments> backendsAndRecipes() {
        return Backends.names().stream()
                .flatMap(backend -> Recipe.names().stream().map(name -> Arguments.of(backend, name)));
    }

    private static Recipe small(String name) {
        Recipe recipe = Recipe.named(name);
        String json = recipe.toJson();
        return recipe.with(Stream.of(
                                "patch-arm.atoms=24",
                                "patch-arm.components=24",
                                "patch-arm.patches=2000",
                                "dense-arm.atoms=48",
                                "vlad.atoms=4",
                                "vlad.components=8",
                                "vlad.patches=1000",
                                "sift.size=4",
                                "sift.stride=1",
                                "pcanet.bits=4",
                                "pcanet.patches=4000",
                                "conv-arm.size=3")
                        .filter(change -> json.contains('"' + change.substring(0, change.indexOf('.')) + '"'))
                        .toArray(String[]::new))
                .with(json.contains("\"sdsn\"") ? new String[] {"head.hidden=40"} : new String[0])
                .with(name.equals("sift-pyramid") ? new String[] {"patch-arm.zeros=0.5"} : new String[0]);
    }

    @ParameterizedTest
    @MethodSource("backendsAndRecipes")
    void learnsAndIsRestoredOnAnotherBackend(String backend, String name) {
        Backend chosen = Backends.get(backend);
        Classifier model = small(name).fit(TRAIN, Options.on(chosen));
        assertThat(model.evaluate(TEST).accuracy()).isGreaterThan(0.8);
        Classifier restored = Classifier.restore(model.manifest(), model.arrays())
                .with(Options.on(Backends.get("java").withDType(DType.FLOAT64)));
        assertThat(restored.predict(TEST.samples())).isEqualTo(model.predict(TEST.samples()));
        assertThat(small(name).fit(TRAIN, Options.on(chosen.withThreads(1))).arrays())
                .isEqualTo(model.arrays());
        assertThat(chosen.offHeapBytes()).isZero();
        assertThat(Recipe.parse(small(name).toJson()).chosenIn(model))
                .as("a printed recipe settles its choices in the same order")
                .containsExactlyEntriesOf(small(name).chosenIn(model));
    }

    @ParameterizedTest
    @MethodSource("backendsAndRecipes")
    void takesBlankImagesOtherUnitsAndOneSampleForEachClass(String backend, String name) {
        Options options = Options.on(Backends.get(backend));
        Dataset blank = Dataset.of(Tensor.of(new float[3 * 360], 3, 12, 10, 3), Labels.of(0, 1, 1));
        assertThat(small(name).fit(blank, options).predict(TEST.samples())).hasSize(45);
        for (double unit : new double[] {1e-6, 1e6}) {
            Dataset three = Examples.steadyStripes(3, 1, unit);
            Classifier model = small(name).fit(three, options);
            assertThat(model.evaluate(three).accuracy()).isOne();
            assertThat(model.scores(blank.samples()).firstNonFinite()).isNegative();
        }
    }
}
