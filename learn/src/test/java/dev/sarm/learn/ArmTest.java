package dev.sarm.learn;

import static dev.sarm.learn.Examples.largestDifference;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.conformance.Golden;
import dev.sarm.learn.coding.Arm;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArmTest {
    /** The recursion as it is written, with L from the power method. */
    private static Tensor recursion(Planted data, int iterations, BiFunction<double[], Double, double[]> shrink) {
        int size = data.atoms().shape().extent(0);
        double[][] atoms = IntStream.range(0, size)
                .mapToObj(atom -> data.atoms().rows(atom, 1).toDoubleArray())
                .toArray(double[][]::new);
        double[] vector = atoms[0];
        double lipschitz = 0;
        for (int step = 0; step < 3000; step++) {
            vector = synthesise(correlate(vector, atoms), atoms);
            double norm =
                    Math.sqrt(Arrays.stream(vector).map(value -> value * value).sum());
            vector = Arrays.stream(vector).map(value -> value / norm).toArray();
            lipschitz = norm;
        }
        int count = data.signals().shape().extent(0);
        DoubleStream.Builder codes = DoubleStream.builder();
        for (int signal = 0; signal < count; signal++) {
            double[] z = new double[size];
            for (int step = 0; step <= iterations; step++) {
                double[] drive = correlate(data.signals().rows(signal, 1).toDoubleArray(), atoms);
                double[] fitted = correlate(synthesise(z, atoms), atoms);
                for (int j = 0; j < size; j++) {
                    z[j] += (drive[j] - fitted[j]) / lipschitz;
                }
                z = shrink.apply(z, lipschitz);
            }
            Arrays.stream(z).forEach(codes);
        }
        return Tensor.of(codes.build().toArray(), count, size);
    }

    private static double[] correlate(double[] signal, double[][] atoms) {
        return Arrays.stream(atoms)
                .mapToDouble(atom -> IntStream.range(0, atom.length)
                        .mapToDouble(j -> atom[j] * signal[j])
                        .sum())
                .toArray();
    }

    private static double[] synthesise(double[] code, double[][] atoms) {
        return IntStream.range(0, atoms[0].length)
                .mapToDouble(j -> IntStream.range(0, code.length)
                        .mapToDouble(atom -> code[atom] * atoms[atom][j])
                        .sum())
                .toArray();
    }

    private static double[] each(double[] values, IntToDoubleFunction function) {
        return IntStream.range(0, values.length).mapToDouble(function).toArray();
    }

    /** The sizes reach the square matrix and the two products, each with dense and with sparse codes. */
    @ParameterizedTest
    @CsvSource({"20, 24, 0.05", "20, 24, 1.2", "70, 9, 0.05", "70, 9, 2"})
    void everyFormFollowsTheRecursion(int size, int dimension, double lambda) {
        Planted data = Planted.of(11, size, dimension, 3, 0.1, 3);
        double[] lambdas = each(new double[size], j -> lambda * (1 + j % 3));
        double[] slopes = each(new double[size], j -> j % 4 / 8.0);
        Map<Arm, Tensor> expected = Map.of(
                Arm.withLambda(lambda), recursion(data, 0, (v, l) -> each(v, j -> Math.max(0, v[j] - lambda / l))),
                Arm.withLambda(lambdas).iterations(4),
                        recursion(data, 4, (v, l) -> each(v, j -> Math.max(0, v[j] - lambdas[j] / l))),
                Arm.withLambda(lambda).signed().iterations(4),
                        recursion(
                                data,
                                4,
                                (v, l) -> each(v, j -> Math.signum(v[j]) * Math.max(0, Math.abs(v[j]) - lambda / l))),
                Arm.withLambda(lambda).leaky(slopes).iterations(3),
                        recursion(
                                data,
                                3,
                                (v, l) -> each(v, j -> (v[j] - lambda / l) * (v[j] > lambda / l ? 1 : slopes[j]))),
                Arm.keepingLargest(2).iterations(3),
                        recursion(
                                data,
                                3,
                                (v, l) -> each(
                                        v,
                                        j -> v[j] > 0
                                                        && Arrays.stream(v)
                                                                        .filter(other -> other > v[j])
                                                                        .count()
                                                                < 2
                                                ? v[j]
                                                : 0)));
        PursuitTest.everywhere()
                .forEach(options -> expected.forEach((arm, codes) -> assertThat(largestDifference(
                                arm.encode(Dictionary.of(data.atoms()), Samples.of(data.signals()), options)
                                        .toDense(),
                                codes))
                        .as("%s on %s", arm, options.backend())
                        .isLessThan(options.backend().dtype() == DType.FLOAT32 ? 1e-5 : 1e-11)));
    }

    @Test
    void manyIterationsGiveTheLasso() {
        Dictionary dictionary = Dictionary.of(Golden.read("pursuit", "dictionary"));
        SparseCodes codes = Arm.withLambda(0.5).iterations(4000).encode(dictionary, Golden.read("pursuit", "signals"));
        assertThat(largestDifference(codes.toDense(), Golden.read("pursuit", "nonnegative_lasso_lambda_0_5")))
                .isLessThan(1e-3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", \"signed\": true, \"iterations\": 3", ", \"reweight\": true, \"iterations\": 1"})
    void asALayerItGivesTheShareOfZerosAndSurvivesSaving(String settings) {
        Dataset data = Examples.stripes(300, 1);
        Classifier model = Recipe.parse(
                        "{\"layers\": [{\"type\": \"standardize\"}, {\"type\": \"dense-arm\", \"atoms\": 40, \"sparsity\": 1, \"zeros\": 0.85"
                                + settings + "}], \"head\": {\"loss\": \"softmax\"}}")
                .fit(data);
        double[] codes = Classifier.restore(model.manifest(), model.arrays())
                .features(data.samples())
                .toDoubleArray();
        assertThat((double) Arrays.stream(codes).filter(code -> code == 0).count() / codes.length)
                .isCloseTo(0.85, within(0.01));
        assertThat(model.evaluate(Examples.stripes(90, 2)).accuracy()).isGreaterThan(0.6);
    }
}
