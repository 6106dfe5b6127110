package dev.sarm.learn;

import static java.lang.Double.NaN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.data.Series;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Objects;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TimeSeriesTest {
    private static final Recipe SMALL =
            Recipe.named("sarm-signal").with("patch-arm.atoms=16", "patch-arm.scales=3", "patch-arm.patches=400");

    /** Noise, and somewhere in the last channel a ramp that rises or falls with the class. Channel 0 has other units. */
    private static Dataset ramps(int count, int steps, int channels, long seed) {
        Random random = new Random(seed);
        int length = Math.ceilDiv(steps, 3);
        int[] starts = random.ints(count, 0, steps - length).toArray();
        Tensor values = Tensor.table(count, steps * channels, (series, at) -> {
            double along = (at / channels - starts[series] + 0.5) / length;
            boolean inside = at % channels == channels - 1 && along > 0 && along < 1;
            double value = random.nextGaussian() + (inside ? 8 * (series % 2 == 0 ? along : 1 - along) : 0);
            return at % channels == 0 ? 1e9 + 10 * value : value;
        });
        return Dataset.of(
                values.reshape(count, steps, channels),
                Labels.of(IntStream.range(0, count).map(series -> series % 2).toArray()));
    }

    private static Tensor all(Samples samples) {
        return samples.read(IntStream.range(0, samples.count()).toArray());
    }

    private static Classifier fit(String backend, String settings, Dataset data) {
        return Examples.recipe(
                        "{'type': 'series'}, {'type': 'patch-arm', 'axes': 1, " + settings + "}", "{'loss': 'ridge'}")
                .fit(data, Options.on(Backends.get(backend)));
    }

    private static Tensor array(Classifier model, String name) {
        return Objects.requireNonNull(model.arrays().get("layer2/branch1/layer2/" + name));
    }

    @ParameterizedTest
    @MethodSource("dev.sarm.conformance.Backends#names")
    void codesAndTheirActiveShareAreThoseOfPlainLoops(String backend) {
        int steps = 24;
        Dataset data = ramps(6, steps, 2, 1);
        Tensor raw = all(data.samples());
        double[][][] smooth = new double[6][steps][2];
        for (int channel = 0; channel < 2; channel++) {
            int own = channel;
            double[] values = IntStream.range(0, 6 * steps)
                    .mapToDouble(at -> raw.get(at / steps, at % steps, own))
                    .toArray();
            double mean = Arrays.stream(values).average().orElseThrow();
            double deviation = Math.sqrt(Arrays.stream(values)
                            .map(value -> Math.pow(value - mean, 2))
                            .sum()
                    / values.length);
            for (int at = 0; at < values.length; at++) {
                double next = values[(at + 1) % steps == 0 ? at : at + 1];
                smooth[at / steps][at % steps][channel] = ((values[at] + next) / 2 - mean) / deviation;
            }
        }
        for (boolean active : new boolean[] {false, true}) {
            Classifier model = fit(
                    backend,
                    "'size': 5, 'dilation': 3, 'stride': 2, 'atoms': 7, 'spread': [0.2, 0.9], 'active': " + active
                            + ", 'pool': {'method': 'average', 'grid': 2, 'whole': true}",
                    data);
            Tensor filters = array(model, "filters").reshape(7, 5, 2);
            DoubleUnaryOperator counted =
                    active ? code -> Math.min(1, code / array(model, "ramp").get(0)) : code -> code;
            double[] expected = new double[6 * 3 * 7];
            for (int series = 0; series < 6; series++) {
                for (int atom = 0; atom < 7; atom++) {
                    for (int centre = 0; centre < steps; centre += 2) {
                        double sum = -array(model, "thresholds").get(atom);
                        for (int tap = 0; tap < 10; tap++) {
                            int step = Math.clamp(centre + 3 * (tap / 2 - 2), 0, steps - 1);
                            sum += filters.get(atom, tap / 2, tap % 2) * smooth[series][step][tap % 2];
                        }
                        double code = counted.applyAsDouble(Math.max(0, sum));
                        expected[(3 * series + centre / 12) * 7 + atom] += code / 6;
                        expected[(3 * series + 2) * 7 + atom] += code / 12;
                    }
                }
            }
            assertThat(model.features(data.samples()).toDoubleArray()).containsExactly(expected, within(2e-4));
        }
    }

    @Test
    void eachAtomHasItsOwnShareOfZeros() {
        Dataset data = ramps(30, 60, 2, 2);
        double[] codes = fit("java", "'size': 5, 'atoms': 4, 'center': true, 'spread': [0.1, 0.9]", data)
                .features(data.samples())
                .toDoubleArray();
        for (int atom = 0; atom < 4; atom++) {
            int own = atom;
            long zeros = IntStream.range(0, 30 * 60)
                    .filter(step -> codes[4 * step + own] == 0)
                    .count();
            assertThat(zeros / (30.0 * 60)).isCloseTo(0.2 + 0.2 * atom, within(0.08));
        }
    }

    @ParameterizedTest
    @CsvSource({"7, 1", "90, 3", "3000, 1"})
    void aShapeIsFoundAnywhereAtAnyLength(int steps, int channels) {
        Classifier model = SMALL.fit(ramps(steps < 1000 ? 160 : 24, steps, channels, 3));
        assertThat(model.evaluate(ramps(30, steps, channels, 4)).accuracy()).isGreaterThan(0.85);
    }

    @Test
    void armsAlongTimeStack() {
        Recipe stack = Examples.recipe(
                "{'type': 'series'}, {'type': 'patch-arm', 'axes': 1, 'size': 5, 'atoms': 6, 'iterations': 1, 'zeros': 0.5,"
                        + " 'pool': {'method': 'max', 'stride': 2}},"
                        + " {'type': 'patch-arm', 'axes': 1, 'size': 5, 'scales': 2, 'atoms': 20, 'zeros': 0.7,"
                        + " 'pool': {'method': 'average', 'grid': 1}}, {'type': 'standardize'}",
                "{'loss': 'ridge'}");
        assertThat(stack.fit(ramps(60, 45, 1, 5)).evaluate(ramps(30, 45, 1, 6)).accuracy())
                .isGreaterThan(0.85);
    }

    @Test
    void constantSeriesAreToldApartByTheirLevel() {
        Dataset levels = Dataset.of(
                Tensor.table(8, 20, (series, _) -> series % 2 + 0.01 * series), Labels.of(0, 1, 0, 1, 0, 1, 0, 1));
        assertThat(SMALL.fit(levels).predict(Samples.of(Tensor.table(2, 20, (series, _) -> 0.05 + series))))
                .containsExactly("0", "1");
    }

    @Test
    void gapsAreBridgedAndShortSeriesStretched() {
        Series series = Series.of(Samples.of(Tensor.of(
                new double[] {NaN, 2, NaN, NaN, 8, NaN, 0, 4, 2, NaN, NaN, NaN, 7, NaN, NaN, NaN, NaN, NaN}, 3, 6)));
        assertThat(all(series).toDoubleArray()).containsExactly(2, 2, 4, 6, 8, 0, 2, 4, 3, 2, 7, 7, 7, 7, 7);
        assertThat(series.survey()).isEqualTo(new Series.Survey(1, 5, 3));
        assertThat(Recipe.defaultFor(series).name()).isEqualTo("sarm-signal");

        Series pairs = Series.of(Samples.of(Tensor.of(new double[] {1, 10, NaN, 20, 3, NaN}, 1, 3, 2)));
        assertThat(pairs.shape()).isEqualTo(Shape.of(3, 2));
        assertThat(all(pairs).toDoubleArray()).containsExactly(1, 10, 2, 20, 3, 20);

        Samples nine = Samples.of(Tensor.table(1, 9, (_, step) -> step));
        assertThat(all(Series.like(series.form(), nine)).toDoubleArray()).containsExactly(0, 2, 4, 6, 8);
    }

    @Test
    void whatCannotBeASeriesIsRefusedWithItsCause() {
        Series equal = Series.of(ramps(2, 20, 2, 7).samples());
        assertThatThrownBy(() -> Series.like(equal.form(), ramps(2, 12, 2, 7).samples()))
                .hasMessage("a series has 12 steps, but all training series have 20");
        assertThatThrownBy(() -> Series.like(equal.form(), ramps(2, 20, 3, 7).samples()))
                .hasMessageContaining("3 channels");
        assertThatThrownBy(() -> Series.of(Samples.of(Tensor.of(new double[] {1, NaN, 2, NaN}, 1, 2, 2))))
                .hasMessageContaining("series 0 has no value in channel 1");
        assertThatThrownBy(() -> SMALL.fit(ramps(4, 3, 50, 7))).hasMessageContaining("channels first");
        assertThatThrownBy(() -> SMALL.fit(Dataset.of(Tensor.table(2, 1, (row, _) -> row), Labels.of(0, 1))))
                .hasMessageContaining("at least 2 steps");
        assertThatThrownBy(() -> Examples.recipe(
                                "{'type': 'patch-arm', 'axes': 1, 'size': 3, 'atoms': 2}", "{'loss': 'ridge'}")
                        .fit(ramps(4, 20, 2, 7)))
                .hasMessageContaining("'series' layer");
        assertThatThrownBy(() -> SMALL.with("patch-arm.root=true")).hasMessageContaining("'active'");
    }
}
