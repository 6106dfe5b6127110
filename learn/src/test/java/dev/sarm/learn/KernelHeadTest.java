package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@MethodSource("dev.sarm.conformance.Backends#names")
class KernelHeadTest {
    @Parameter
    String backend;

    /** The class is the sign of the product of the first two features. The others are noise. */
    private static Dataset quadrants(int count, int features, long seed) {
        Random random = new Random(seed);
        Tensor x = Tensor.table(count, features, (row, column) -> random.nextGaussian());
        return Dataset.of(
                x,
                Labels.of(IntStream.range(0, count)
                        .map(row -> x.get(row, 0) * x.get(row, 1) > 0 ? 1 : 0)
                        .toArray()));
    }

    private static double kernel(double[] a, double[] b) {
        double r = Math.sqrt(IntStream.range(0, a.length)
                .mapToDouble(i -> Math.pow(a[i] - b[i], 2))
                .sum());
        return (1 + r) * Math.exp(-r);
    }

    /** At the optimum, Σᵢ k(cⱼ, xᵢ) (sᵢ − tᵢ) + λ Σₗ k(cⱼ, cₗ) aₗ = 0 for each centre cⱼ. */
    @ParameterizedTest
    @ValueSource(ints = {110, 300})
    void theCoefficientsAreOptimalWithAllSamplesAsCentresOrSome(int count) {
        Dataset data = quadrants(300, 3, 1);
        Classifier model = Examples.recipe("", "{'type':'kernel','penalty':0.1,'centres':" + count + "}")
                .fit(data, Options.on(Backends.get(backend).withDType(DType.FLOAT64)));
        Function<String, Tensor> array = name -> model.arrays().get("head/" + name);
        Tensor x = Examples.all(data.samples());
        Tensor placed = Tensor.table(
                300,
                3,
                (row, i) -> (x.get(row, i) - array.apply("mean").get(i))
                        * array.apply("scales").get(i));
        IntFunction<double[]> centre =
                row -> array.apply("centres").rows(row, 1).toDoubleArray();
        ToDoubleFunction<double[]> sum = point -> IntStream.range(0, count)
                .mapToDouble(j -> kernel(point, centre.apply(j))
                        * array.apply("coefficients").get(j, 1))
                .sum();
        Tensor scores = model.scores(data.samples());
        assertThat(scores.get(7, 1))
                .isCloseTo(
                        sum.applyAsDouble(placed.rows(7, 1).toDoubleArray())
                                + array.apply("bias").get(1),
                        within(1e-8));
        for (int j = 0; j < count; j += 13) {
            double[] point = centre.apply(j);
            double slope = IntStream.range(0, 300)
                    .mapToDouble(i -> kernel(point, placed.rows(i, 1).toDoubleArray())
                            * (scores.get(i, 1) - (2 * data.labels().classOf(i) - 1)))
                    .sum();
            // The slack is that of the jitter on the centres' kernel.
            double slack = 1e-7 + 1.01e-5 * Math.abs(array.apply("coefficients").get(j, 1));
            assertThat(slope + 0.1 * sum.applyAsDouble(point)).isCloseTo(0, within(slack));
        }
    }

    @Test
    void featuresThatTellNothingFadeFromTheDistance() {
        Function<Integer, Double> accuracy = rounds -> Recipe.named("sarm-table")
                .with("head.rounds=" + rounds)
                .fit(quadrants(300, 12, 1), Options.on(Backends.get(backend)))
                .evaluate(quadrants(500, 12, 2))
                .accuracy();
        assertThat(accuracy.apply(4)).isGreaterThan(0.85).isGreaterThan(accuracy.apply(0) + 0.05);
    }
}
