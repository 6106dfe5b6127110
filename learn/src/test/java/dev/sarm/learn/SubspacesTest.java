package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.dictionary.DictionaryLearner;
import dev.sarm.learn.dictionary.KSvd;
import dev.sarm.learn.dictionary.OnlineLearner;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On signals in separate subspaces, a learner must give each subspace its share of the atoms. */
class SubspacesTest {
    private static final int SUBSPACES = 7;
    private static final int RANK = 5;
    private static final int SIZE = 20;
    private static final int COUNT = 14_000;

    @ParameterizedTest
    @CsvSource({"ksvd, 0", "ksvd, 1", "ksvd, 2", "online, 0", "online, 1", "online, 2"})
    void learnedAtomsFitAboutAsWellAsThePlantedOnes(String method, long seed) {
        Random random = new Random(seed);
        Tensor planted = Tensor.table(SUBSPACES * RANK, SIZE, (atom, at) -> random.nextGaussian());
        double[] signals = new double[COUNT * SIZE];
        for (int row = 0; row < COUNT; row++) {
            for (int member : random.ints(0, RANK).distinct().limit(3).toArray()) {
                double weight = random.nextGaussian();
                for (int at = 0; at < SIZE; at++) {
                    signals[row * SIZE + at] += weight * planted.get(row * SUBSPACES / COUNT * RANK + member, at);
                }
            }
        }
        DictionaryLearner.Builder<?> learner = method.equals("ksvd")
                ? KSvd.builder().sparsity(3)
                : OnlineLearner.builder().sparsity(3);
        Dictionary learned = learner.atoms(SUBSPACES * RANK).build().fit(Tensor.of(signals, COUNT, SIZE));
        assertThat(relativeError(learned, signals)).isLessThan(relativeError(Dictionary.of(planted), signals) + 0.03);
    }

    private static double relativeError(Dictionary atoms, double[] signals) {
        SparseCodes codes = Omp.withSparsity(3).orderRecursive().encode(atoms, Tensor.of(signals, COUNT, SIZE));
        double[] fitted = atoms.reconstruct(codes).toDoubleArray();
        double error = IntStream.range(0, signals.length)
                .mapToDouble(i -> Math.pow(signals[i] - fitted[i], 2))
                .sum();
        return Math.sqrt(
                error / Arrays.stream(signals).map(value -> value * value).sum());
    }
}
