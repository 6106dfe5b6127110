package dev.sarm.learn;

import static dev.sarm.learn.Planted.scaled;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.backend.Backend;
import dev.sarm.conformance.Backends;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Lasso;
import dev.sarm.learn.coding.MaskedSamples;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.Checkpoint;
import dev.sarm.learn.dictionary.DictionaryLearner;
import dev.sarm.learn.dictionary.KSvd;
import dev.sarm.learn.dictionary.MiniBatchLearner;
import dev.sarm.learn.dictionary.Nmf;
import dev.sarm.learn.dictionary.OnlineLearner;
import dev.sarm.learn.dictionary.Start;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every learner promises, on every backend. */
@ParameterizedClass
@MethodSource("backendsAndLearners")
class LearnerContractTest {
    private static final Tensor SIGNED = Planted.of(700, 12, 9, 2, 0.02, 1).signals();
    private static final Tensor POSITIVE =
            Planted.nonNegative(700, 12, 9, 2, 0.02, 1).signals();

    static Stream<Arguments> backendsAndLearners() {
        return Backends.names().stream()
                .flatMap(name -> Stream.of("ksvd", "online", "minibatch", "online lasso", "nmf")
                        .map(kind -> Arguments.of(name, kind)));
    }

    @Parameter(0)
    String backend;

    @Parameter(1)
    String kind;

    private Tensor signals() {
        return kind.equals("nmf") ? POSITIVE : SIGNED;
    }

    private DictionaryLearner.Builder<?> learner(double unit) {
        DictionaryLearner.Builder<?> builder = switch (kind) {
            case "ksvd" -> KSvd.builder().sparsity(2);
            case "online" -> OnlineLearner.builder().sparsity(2);
            case "minibatch" -> MiniBatchLearner.builder().sparsity(2);
            case "nmf" -> Nmf.builder().lambda(0.05 * unit);
            default -> OnlineLearner.builder().coder(Lasso.withLambda(0.2 * unit));
        };
        return builder.atoms(12).rounds(20).options(Options.on(Backends.get(backend)));
    }

    private static void assertUnitAtoms(Dictionary dictionary, int size) {
        assertThat(dictionary.size()).isEqualTo(size);
        for (int atom = 0; atom < size; atom++) {
            assertThat(Arrays.stream(dictionary.atoms().rows(atom, 1).toDoubleArray())
                            .map(value -> value * value)
                            .sum())
                    .isCloseTo(1, within(1e-5));
        }
    }

    @AfterEach
    void nothingStaysAllocated() {
        assertThat(Backends.get(backend).offHeapBytes()).isZero();
    }

    @BeforeEach
    void skipIfTheBackendCannotRun() {
        Backends.get(backend);
    }

    @Test
    void recoversAPlantedDictionary() {
        Assumptions.assumeFalse(kind.equals("nmf"), "its atoms are non-negative");
        for (long seed = 0; seed < 3; seed++) {
            Planted data = Planted.of(1500, 50, 20, 3, 0.04, seed);
            DictionaryLearner.Builder<?> builder = switch (kind) {
                case "ksvd" -> KSvd.builder().sparsity(3);
                case "online" -> OnlineLearner.builder().sparsity(3);
                case "minibatch" -> MiniBatchLearner.builder().sparsity(3);
                default -> OnlineLearner.builder().coder(Lasso.withLambda(0.3));
            };
            assertThat(data.recovered(builder.atoms(50)
                            .options(Options.on(Backends.get(backend)))
                            .build()
                            .fit(data.signals())))
                    .isGreaterThanOrEqualTo(0.9);
        }
    }

    private DictionaryLearner.Builder<?> ofNonNegativeAtoms() {
        DictionaryLearner.Builder<?> builder = switch (kind) {
            case "ksvd" -> KSvd.builder().sparsity(3);
            case "online" -> OnlineLearner.builder().sparsity(3);
            case "minibatch" ->
                MiniBatchLearner.builder().coder(Lasso.withLambda(0.1).nonNegative());
            case "nmf" -> Nmf.builder();
            default -> OnlineLearner.builder().coder(Lasso.withLambda(0.1).nonNegative());
        };
        return builder.nonNegativeAtoms().atoms(12).options(Options.on(Backends.get(backend)));
    }

    @Test
    void recoversPlantedNonNegativeAtoms() {
        Planted data = Planted.nonNegative(1000, 12, 30, 3, 0.01, 0);
        Dictionary learned = ofNonNegativeAtoms().build().fit(data.signals());
        assertThat(Arrays.stream(learned.atoms().toDoubleArray())).allMatch(value -> value >= 0);
        assertThat(data.cosines(learned).min().orElseThrow()).isGreaterThan(0.98);
    }

    @Test
    void recoversThemWithAQuarterOfTheValuesMissing() {
        Planted data = Planted.nonNegative(1000, 12, 30, 3, 0.01, 0);
        Random random = new Random(0);
        Tensor missing = Tensor.table(1000, 30, (_, _) -> random.nextInt(4) == 0 ? 1 : 0);
        Tensor damaged = Tensor.table(
                1000, 30, (i, j) -> missing.get(i, j) == 0 ? data.signals().get(i, j) : Double.NaN);
        Dictionary learned = ofNonNegativeAtoms().build().fit(MaskedSamples.of(damaged, missing));
        assertThat(data.cosines(learned).min().orElseThrow()).isGreaterThan(0.98);
    }

    @Test
    void aSmallMemoryBudgetBoundsWhatIsResident() {
        Backend small = Backends.get(backend).withMemoryBudget(1 << 20);
        AtomicLong peak = new AtomicLong();
        Options watched = Options.on(small)
                .withProgress((stage, done, total) -> peak.accumulateAndGet(small.offHeapBytes(), Math::max));
        Tensor many = Samples.of(signals())
                .read(IntStream.range(0, 60_000)
                        .map(row -> row % signals().shape().extent(0))
                        .toArray());
        assertUnitAtoms(learner(1).rounds(2).options(watched).build().fit(many), 12);
        assertThat(peak.get()).isLessThan(3 << 19);
    }

    @Test
    void fewBlankOrEqualSignalsStillGiveEveryAtom() {
        for (Tensor signals : List.of(
                signals().rows(0, 1),
                signals().rows(0, 5),
                scaled(signals(), signal -> 0),
                Samples.of(signals()).read(new int[40]))) {
            assertUnitAtoms(learner(1).build().fit(signals), 12);
        }
    }

    @Test
    void deadAtomsAreReseeded() {
        Dictionary alike = Dictionary.of(scaled(Samples.of(signals()).read(new int[12]), atom -> atom % 3));
        Dictionary learned =
                learner(1).start(Start.from(alike)).rounds(40).build().fit(signals());
        assertUnitAtoms(learned, 12);
        SparseMatrix users =
                Omp.withSparsity(2).encode(learned, signals()).coefficients().transposed();
        assertThat(IntStream.range(0, 12)
                        .map(atom -> users.indices(atom).length)
                        .min()
                        .orElseThrow())
                .isGreaterThan(10);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0x1p-80, 0x1p80})
    void otherUnitsGiveTheSameAtoms(double unit) {
        assertThat(Examples.largestDifference(
                        learner(unit)
                                .build()
                                .fit(scaled(signals(), signal -> unit))
                                .atoms(),
                        learner(1).build().fit(signals()).atoms()))
                .isLessThan(1e-4);
    }

    @Test
    void theSeedAloneDecidesTheBits() {
        Dictionary learned = learner(1).build().fit(signals());
        assertThat(learner(1)
                        .options(Options.on(Backends.get(backend).withThreads(1)))
                        .build()
                        .fit(signals()))
                .isEqualTo(learned);
        assertThat(learner(1).seed(1).build().fit(signals())).isNotEqualTo(learned);
    }

    @Test
    void aCancelledFitResumesToTheSameBits() {
        List<Checkpoint> saved = new ArrayList<>();
        Options interrupting = Options.on(Backends.get(backend)).withProgress((stage, done, total) -> {
            if (done == 7) {
                Thread.currentThread().interrupt();
            }
        });
        assertThatThrownBy(() -> learner(1)
                        .options(interrupting)
                        .checkpoints(Duration.ZERO, saved::add)
                        .build()
                        .fit(signals()))
                .isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(saved).hasSize(7);
        assertThat(learner(1).build().resume(saved.get(6), Samples.of(signals())))
                .isEqualTo(learner(1).build().fit(signals()));
        assertThatThrownBy(() -> learner(1).build().resume(saved.get(6), Samples.of(scaled(signals(), signal -> 2))))
                .hasMessageContaining("another fit");
    }

    @Test
    void badInputIsNamed() {
        assertThatThrownBy(() -> learner(1).build().fit(scaled(signals(), signal -> signal == 650 ? Double.NaN : 1)))
                .hasMessageContaining("sample 650 has NaN");
        assertThatThrownBy(() -> learner(1)
                        .start(Start.from(Dictionary.of(signals().rows(0, 24).reshape(12, 18))))
                        .build()
                        .fit(signals()))
                .hasMessageContainingAll("(9)", "(18)");
        assertThatThrownBy(() -> learner(1).build().fit(signals().rows(0, 0))).hasMessageContaining("no signals");
    }

    @Test
    void aCompleteDctStartIsOrthonormalAndBeginsFlat() {
        Assumptions.assumeFalse(kind.equals("nmf"), "it keeps only the positive parts");
        Tensor atoms = learner(1)
                .atoms(9)
                .start(Start.dct())
                .rounds(0)
                .build()
                .fit(signals())
                .atoms();
        assertThat(atoms.get(0, 5)).isCloseTo(1 / 3.0, within(1e-6));
        for (int pair = 0; pair < 81; pair++) {
            int a = pair / 9;
            int b = pair % 9;
            assertThat(IntStream.range(0, 9)
                            .mapToDouble(j -> atoms.get(a, j) * atoms.get(b, j))
                            .sum())
                    .isCloseTo(a == b ? 1 : 0, within(1e-6));
        }
        assertUnitAtoms(
                learner(1).atoms(30).start(Start.dct()).rounds(0).build().fit(signals()), 30);
    }
}
