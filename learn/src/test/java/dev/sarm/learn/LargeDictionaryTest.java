package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.coding.Coder;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Encoder;
import dev.sarm.learn.coding.Lasso;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.coding.Shortlists;
import dev.sarm.learn.data.Holdout;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.Checkpoint;
import dev.sarm.learn.dictionary.DictionaryLearner;
import dev.sarm.learn.dictionary.DictionaryScore;
import dev.sarm.learn.dictionary.MiniBatchLearner;
import dev.sarm.learn.support.Sampling;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The coders and the learner for large dictionaries. The emulated card would take minutes at these sizes. */
@ParameterizedClass
@ValueSource(strings = {"java", "native"})
class LargeDictionaryTest {
    /** Too large for the cache, with a last tile that is not whole, and atoms of many norms. */
    private static final Dictionary LARGE =
            Dictionary.of(scaled(Sampling.directions(15_001, 71, new Random(1)), atom -> atom == 7 ? 0 : 1 + atom % 3));

    private static final Tensor SIGNALS =
            scaled(Sampling.directions(9, 71, new Random(2)), signal -> signal == 4 ? 0 : 1 + signal);

    @Parameter
    String backend;

    private static Tensor scaled(Tensor rows, IntToDoubleFunction factor) {
        return Tensor.table(
                        rows.shape().extent(0),
                        rows.shape().extent(1),
                        (row, at) -> factor.applyAsDouble(row) * rows.get(row, at))
                .as(DType.FLOAT32);
    }

    private Options options() {
        return Options.on(Backends.get(backend));
    }

    @AfterEach
    void nothingStaysAllocated() {
        assertThat(Backends.get(backend).offHeapBytes()).isZero();
    }

    /** An encoder for one signal works on rows of the Gram matrix, which the conformance suite checks. */
    @ParameterizedTest
    @EnumSource(DType.class)
    void aBatchGetsTheCodesOfSingleSignals(DType dtype) {
        Options options = Options.on(Backends.get(backend).withDType(dtype));
        for (Coder coder : List.of(
                Omp.withSparsity(9),
                Omp.withResidual(1.5).orderRecursive(),
                Lasso.withLambda(2),
                Lasso.withLambda(4).ridge(300).nonNegative())) {
            SparseCodes together = coder.encode(LARGE, Samples.of(SIGNALS), options);
            try (Encoder single = coder.prepare(LARGE, 1, options)) {
                SparseCodes alone = single.encode(SIGNALS);
                assertThat(together.stopReasons()).as("%s", coder).isEqualTo(alone.stopReasons());
                assertThat(Examples.largestDifference(together.toDense(), alone.toDense()))
                        .as("%s", coder)
                        .isLessThan(2000 * dtype.epsilon());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {1, 0x1p-80, 0x1p80})
    void plantedCodesAreFoundInAnyUnits(double unit) {
        Dictionary atoms = Dictionary.of(scaled(LARGE.atoms(), atom -> unit));
        Tensor signals = Tensor.table(
                5,
                71,
                (row, at) -> 4 * atoms.atoms().get(15_000 - 3 * row, at)
                        + atoms.atoms().get(3 * row, at));
        for (Coder coder : List.of(
                Omp.withSparsity(2).orderRecursive(),
                Shortlists.withSparsity(2).lists(48, 1),
                Shortlists.withResidual(0.01 * unit).lists(48, 1).nonNegative())) {
            SparseMatrix codes =
                    coder.encode(atoms, Samples.of(signals), options()).coefficients();
            for (int row = 0; row < 5; row++) {
                assertThat(codes.indices(row)).containsExactly(3 * row, 15_000 - 3 * row);
                assertThat(codes.values(row)).containsExactly(new double[] {1, 4}, within(1e-4));
            }
        }
    }

    @Test
    void shortlistsAreNearlyExactAndTheSameOnOneThread() {
        Samples signals = Samples.of(Sampling.directions(130, 71, new Random(3)));
        Shortlists shortlists = Shortlists.withSparsity(8).lists(48, 1);
        Omp exact = Omp.withSparsity(8).orderRecursive();
        assertThat(DictionaryScore.of(LARGE, shortlists, signals, options()).unexplained())
                .isCloseTo(
                        DictionaryScore.of(LARGE, exact, signals, options()).unexplained(),
                        Percentage.withPercentage(2));
        for (Coder coder : List.of(shortlists, exact)) {
            assertThat(coder.encode(
                            LARGE, signals, Options.on(Backends.get(backend).withThreads(1))))
                    .isEqualTo(coder.encode(LARGE, signals, options()));
        }
    }

    /** With few dimensions and many steps, atoms must leave; the end is the optimum of non-negative least squares. */
    @Test
    void nonNegativeShortlistsEndAtTheOptimum() {
        Random random = new Random(4);
        Dictionary atoms = Dictionary.of(Tensor.table(300, 12, (atom, at) -> random.nextDouble()));
        Tensor signals = Tensor.table(40, 12, (row, at) -> random.nextDouble());
        Options options = Options.on(Backends.get(backend).withDType(DType.FLOAT64));
        assertThat(Examples.largestDifference(
                        atoms.reconstruct(
                                Shortlists.withResidual(0).nonNegative().encode(atoms, Samples.of(signals), options)),
                        atoms.reconstruct(
                                Lasso.withLambda(0).nonNegative().encode(atoms, Samples.of(signals), options))))
                .isLessThan(1e-6);
    }

    @Test
    void theHeldOutErrorEndsAFitAndAResumedOneAlike() {
        Holdout parts =
                Holdout.of(Samples.of(Planted.of(3000, 40, 16, 3, 0.02, 1).signals()), 300);
        List<Checkpoint> saved = new ArrayList<>();
        MiniBatchLearner.Builder builder = MiniBatchLearner.builder()
                .atoms(40)
                .sparsity(3)
                .heldOut(parts.heldOut())
                .options(options());
        DictionaryLearner plain = builder.build();
        Dictionary learned =
                builder.checkpoints(Duration.ZERO, saved::add).build().fit(parts.kept());
        assertThat(saved.size()).isBetween(30, 199);
        assertThat(plain.resume(saved.get(25), parts.kept())).isEqualTo(learned);
    }

    /** Every signal needs all its atoms, so the one atom of the first codes cannot find them. */
    @Test
    void shortCodesGiveWayToWholeOnes() {
        Samples signals = Samples.of(Planted.of(2000, 40, 24, 4, 0.01, 1).signals());
        Omp exact = Omp.withSparsity(4).orderRecursive();
        List<Checkpoint> saved = new ArrayList<>();
        MiniBatchLearner.Builder builder = MiniBatchLearner.builder().atoms(40).options(options());
        Dictionary whole = builder.coder(exact).build().fit(signals);
        DictionaryLearner plain =
                builder.coder(Shortlists.withSparsity(4).lists(16, 1)).build();
        Dictionary learned =
                builder.checkpoints(Duration.ZERO, saved::add).build().fit(signals);
        assertThat(DictionaryScore.of(learned, exact, signals, options()).unexplained())
                .isLessThan(DictionaryScore.of(whole, exact, signals, options()).unexplained() + 0.01);
        assertThat(plain.resume(saved.get(saved.size() / 2), signals)).isEqualTo(learned);
    }

    @Test
    void aTimeLimitThatHasPassedLeavesOneRound() {
        List<Checkpoint> saved = new ArrayList<>();
        MiniBatchLearner.builder()
                .atoms(4)
                .timeLimit(Duration.ofNanos(1))
                .checkpoints(Duration.ZERO, saved::add)
                .options(options())
                .build()
                .fit(SIGNALS);
        assertThat(saved).hasSize(1);
    }
}
