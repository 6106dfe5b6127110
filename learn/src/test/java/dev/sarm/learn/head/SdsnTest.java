package dev.sarm.learn.head;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.conformance.Backends;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Examples;
import dev.sarm.learn.Options;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@MethodSource("dev.sarm.conformance.Backends#names")
class SdsnTest {
    private static final int UNITS = 7;
    private static final Tensor INPUTS = Sampling.uniform(23, 5, new Random(1));
    private static final Tensor TARGETS = Tensor.table(23, 3, (row, label) -> row % 3 == label ? 1 : 0);

    @Parameter
    String backend;

    /** Their mean is 1. */
    private static double weight(int row) {
        return (row + 1) / 12.0;
    }

    /** A module on three batches of the inputs. */
    private static SdsnModule module(Workspace workspace, SdsnObjective settings, Tensor lower) {
        Matrix inputs = workspace.upload(INPUTS);
        Matrix targets = workspace.upload(TARGETS);
        Matrix roots = workspace.upload(Tensor.table(23, 1, (row, column) -> Math.sqrt(weight(row))));
        SdsnHidden batches = new SdsnHidden(
                settings.activation(),
                new SdsnHidden.Batches() {
                    @Override
                    public int count() {
                        return 3;
                    }

                    @Override
                    public int lanes() {
                        return 2;
                    }

                    @Override
                    public void with(int index, Consumer<SdsnHidden.Batch> consumer) {
                        int first = 8 * index;
                        int rows = Math.min(8, 23 - first);
                        consumer.accept(new SdsnHidden.Batch(
                                first, inputs.rows(first, rows), targets.rows(first, rows), roots.rows(first, rows)));
                    }
                },
                Optional.of(workspace.zeros(23, lower.shape().extent(0))));
        return new SdsnModule(
                workspace,
                settings,
                workspace.upload(lower),
                3,
                23,
                (job, given) -> new Weights(
                        "",
                        switch (job) {
                            case PROBE -> Map.of(SdsnWorker.PROBE, INPUTS.rows(0, 4));
                            case MOMENTS ->
                                settings.moments(
                                        workspace,
                                        batches,
                                        given.get("lower"),
                                        workspace.upload(given.get("shift")),
                                        3);
                            default ->
                                settings.gradient(
                                        workspace,
                                        batches,
                                        given.get("lower"),
                                        new SdsnObjective.Readout(
                                                workspace.upload(given.get("upper")),
                                                workspace.upload(given.get("offsets"))));
                        }));
    }

    /** The objective as its documentation states it, for groups of 2, 2 and 3 units. */
    private static double objective(SdsnObjective settings, Tensor lower, Tensor upper, Tensor offsets) {
        double total = settings.alpha()
                * Arrays.stream(upper.toDoubleArray()).map(u -> u * u).sum();
        for (int row = 0; row < 23; row++) {
            double[] x = INPUTS.rows(row, 1).toDoubleArray();
            double[] hidden = IntStream.range(0, UNITS)
                    .mapToDouble(unit -> IntStream.range(0, 5)
                            .mapToDouble(j -> x[j] * lower.get(unit, j))
                            .sum())
                    .map(sum -> settings.activation() == Activation.RELU ? Math.max(0, sum) : 1 / (1 + Math.exp(-sum)))
                    .toArray();
            for (int label = 0; label < 3; label++) {
                double score = offsets.get(0, label);
                for (int unit = 0; unit < UNITS; unit++) {
                    score += hidden[unit] * upper.get(unit, label);
                }
                total += weight(row) * Math.pow(score - TARGETS.get(row, label), 2);
            }
            for (int[] group : new int[][] {{0, 2}, {2, 4}, {4, 7}}) {
                total += weight(row)
                        * settings.beta()
                        * Math.sqrt(Arrays.stream(hidden, group[0], group[1])
                                .map(h -> h * h)
                                .sum());
            }
        }
        return total;
    }

    /** With ReLU, about a quarter of the groups are all zero. */
    @ParameterizedTest
    @CsvSource({"SIGMOID, false", "SIGMOID, true", "RELU, false", "RELU, true"})
    void theGradientMatchesFiniteDifferences(Activation activation, boolean solveAgain) {
        SdsnObjective settings = new SdsnObjective(activation, 0.3, 0.2, 3);
        Tensor start = Sampling.uniform(UNITS, 5, new Random(2));
        try (Workspace workspace =
                Backends.get(backend).withDType(DType.FLOAT64).open()) {
            SdsnModule module = module(workspace, settings, start);
            SdsnObjective.Readout readout = module.readout;
            workspace.upload(Sampling.uniform(UNITS, 3, new Random(3)), readout.weights());
            ToDoubleFunction<Tensor> value = lower -> {
                workspace.upload(lower, module.lower);
                if (solveAgain) {
                    module.solve();
                }
                return objective(
                        settings, lower, workspace.download(readout.weights()), workspace.download(readout.offsets()));
            };
            double expected = value.applyAsDouble(start);
            Matrix gradient = workspace.zeros(UNITS, 5);
            assertThat(module.gradient(gradient)).isCloseTo(expected, within(1e-10));
            double[] found = workspace.download(gradient).toDoubleArray();
            for (int at = 0; at < found.length; at++) {
                int moved = at;
                DoubleUnaryOperator after = step -> value.applyAsDouble(Tensor.table(
                        UNITS, 5, (i, j) -> start.get(i, j) + (5 * i + j == moved ? step : 0)));
                assertThat(found[at])
                        .isCloseTo((after.applyAsDouble(1e-6) - after.applyAsDouble(-1e-6)) / 2e-6, within(1e-6));
            }
        }
    }

    @Test
    void unitsThatAreAllZeroGiveAZeroGradient() {
        SdsnObjective settings = new SdsnObjective(Activation.RELU, 0.3, 0.2, 3);
        try (Workspace workspace = Backends.get(backend).open()) {
            SdsnModule module = module(workspace, settings, Tensor.table(UNITS, 5, (unit, input) -> 0));
            Matrix gradient = workspace.zeros(UNITS, 5);
            module.solve();
            assertThat(module.gradient(gradient)).isFinite();
            assertThat(workspace.download(gradient).nonZeros()).isZero();
        }
    }

    @Test
    void hoyersMeasureRunsFromEqualValuesToOne() {
        try (Workspace workspace = Backends.get(backend).open()) {
            assertThat(SdsnObjective.sparseness(workspace, workspace.row(2, 2, 2, 2)))
                    .isZero();
            assertThat(SdsnObjective.sparseness(workspace, workspace.row(0, 3, 4, 0)))
                    .isCloseTo(0.6, within(1e-6));
            assertThat(SdsnObjective.sparseness(workspace, workspace.row(0, 0, 7, 0)))
                    .isOne();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sigmoid", "relu"})
    void theGroupPenaltyRaisesTheSparseness(String activation) {
        Dataset train = Examples.stripes(90, 6, 5, 1, 1, 1);
        Recipe plain = Examples.recipe("", "{'type':'sdsn','hidden':40,'modules':3,'activation':'" + activation + "'}");
        Options options = Options.on(Backends.get(backend));
        List<Double> without = plain.fit(train, options).sparseness();
        List<Double> with = plain.with("head.beta=0.05").fit(train, options).sparseness();
        assertThat(with).hasSize(3);
        IntStream.range(0, 3).forEach(module -> assertThat(with.get(module)).isGreaterThan(without.get(module) + 0.05));
    }

    @ParameterizedTest
    @CsvSource({"sdsn-sigmoid, joint, 1", "sdsn-sigmoid, alternating, 1e-3", "sdsn-relu, joint, 1e3", "dsn, joint, 1e12"
    })
    void theDefaultsLearnRingsInAnyUnits(String name, String scheme, double unit) {
        Classifier model = Recipe.named(name)
                .with("head.scheme=" + scheme, "head.hidden=60")
                .fit(Examples.rings(200, 1, unit), Options.on(Backends.get(backend)));
        assertThat(model.evaluate(Examples.rings(200, 2, unit)).accuracy()).isGreaterThan(0.97);
    }

    @Test
    void itServesAsAHeadOnSarmFeatures() {
        Classifier model = Recipe.named("sarm-fast")
                .with("layer3.atoms=16", "head={\"type\": \"sdsn\", \"hidden\": 50, \"cache\": \"bytes\"}")
                .fit(Examples.stripes(90, 1), Options.on(Backends.get(backend)));
        assertThat(model.evaluate(Examples.stripes(60, 2)).accuracy()).isGreaterThan(0.95);
    }

    @Test
    void thePapersFixedStepLearnsInputsOfUnitPeak() {
        Classifier model = Examples.recipe(
                        "{'type':'standardize'}, {'type':'normalize','by':'peak'}",
                        "{'type':'sdsn','hidden':50,'step':0.2,'epochs':30,'alpha':0.1}")
                .fit(Examples.steadyStripes(150, 1, 1), Options.on(Backends.get(backend)));
        assertThat(model.evaluate(Examples.steadyStripes(90, 2, 1)).accuracy()).isGreaterThan(0.9);
    }
}
