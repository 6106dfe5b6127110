package dev.sarm.learn;

import static dev.sarm.learn.Examples.largestDifference;
import static dev.sarm.learn.Planted.scaled;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.coding.Arm;
import dev.sarm.learn.coding.Coder;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Encoder;
import dev.sarm.learn.coding.Lasso;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.coding.SparseCoder;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.function.DoubleFunction;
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

/** What every coder promises, on every backend. */
@ParameterizedClass
@MethodSource("backendsAndCoders")
class CoderContractTest {
    private static final Planted DATA = Planted.of(300, 30, 16, 3, 0.05, 1);
    private static final Dictionary ATOMS = Dictionary.of(DATA.atoms());
    private static final double[] WEIGHTS =
            IntStream.range(0, 30).mapToDouble(atom -> 0.5 + atom % 2).toArray();

    /** Each coder, for signals in a given unit. */
    enum Kind {
        OMP(unit -> Omp.withSparsity(4)),
        ORMP(unit -> Omp.withResidual(0.3 * unit).orderRecursive()),
        LASSO(unit -> Lasso.withLambda(0.1 * unit)),
        NON_NEGATIVE_LASSO(unit -> Lasso.withLambda(0.1 * unit).nonNegative()),
        ELASTIC_NET(unit -> Lasso.withLambda(0.1 * unit).ridge(0.5)),
        JOINT_ORMP(unit -> Omp.withResidual(0.3 * unit).orderRecursive().joint(3)),
        BOUNDED_LASSO(unit -> Lasso.withResidual(0.3 * unit)),
        WEIGHTED_LASSO(unit -> Lasso.withLambda(0.1 * unit).weights(WEIGHTS)),
        GROUP_LASSO(unit -> Lasso.withLambda(0.1 * unit).groupsOf(3)),
        JOINT_LASSO(unit -> Lasso.withLambda(0.1 * unit).joint(3)),
        NON_NEGATIVE_JOINT_GROUP_LASSO(
                unit -> Lasso.withLambda(0.05 * unit).nonNegative().groupsOf(2).joint(3)),
        NON_NEGATIVE_ARM(unit -> Arm.withLambda(0.4 * unit).iterations(5)),
        SIGNED_ARM(unit -> Arm.withLambda(0.4 * unit).signed().iterations(5)),
        LEAKY_ARM(unit -> Arm.withLambda(0.4 * unit).leaky(0.1).iterations(2)),
        LARGEST_ARM(unit -> Arm.keepingLargest(4).signed().iterations(5));

        @SuppressWarnings("ImmutableEnumChecker")
        final DoubleFunction<Coder> inUnit;

        Kind(DoubleFunction<Coder> inUnit) {
            this.inUnit = inUnit;
        }
    }

    static Stream<Arguments> backendsAndCoders() {
        return Backends.names().stream()
                .flatMap(name -> Arrays.stream(Kind.values()).map(kind -> Arguments.of(name, kind)));
    }

    @Parameter(0)
    String backend;

    @Parameter(1)
    Kind kind;

    private Options options() {
        return Options.on(Backends.get(backend));
    }

    private SparseCodes encode(Dictionary dictionary, Tensor signals) {
        return kind.inUnit.apply(1).encode(dictionary, Samples.of(signals), options());
    }

    @AfterEach
    void nothingStaysAllocated() {
        assertThat(options().backend().offHeapBytes()).isZero();
    }

    @BeforeEach
    void skipIfTheBackendCannotRun() {
        Backends.get(backend);
    }

    @Test
    void duplicateCollinearAndZeroAtomsChangeNoFit() {
        Assumptions.assumeFalse(kind == Kind.WEIGHTED_LASSO, "its weights are for the atoms as they are");
        Tensor thrice = Samples.of(DATA.atoms())
                .read(IntStream.range(0, 90).map(i -> i % 30).toArray());
        Dictionary padded = Dictionary.of(scaled(thrice, atom -> atom < 30 ? 1 : atom < 45 ? -0.5 : atom < 75 ? 1 : 0));
        SparseCodes codes = encode(padded, DATA.signals());
        assertThat(codes.coefficients().values().firstNonFinite()).isNegative();
        if (EnumSet.of(Kind.OMP, Kind.ORMP, Kind.JOINT_ORMP, Kind.LASSO, Kind.BOUNDED_LASSO)
                .contains(kind)) {
            assertThat(largestDifference(
                            padded.reconstruct(codes, options()),
                            ATOMS.reconstruct(encode(ATOMS, DATA.signals()), options())))
                    .isLessThan(1e-4);
        }
        assertThat(encode(Dictionary.of(scaled(DATA.atoms(), atom -> 0)), DATA.signals())
                        .coefficients()
                        .nonZeros())
                .isZero();
    }

    @Test
    void codesReconstructWithAtomsOfAnyNorm() {
        Dictionary uneven = Dictionary.of(scaled(DATA.atoms(), atom -> 1 + atom % 3));
        double[] signals = DATA.signals().toDoubleArray();
        double[] fitted =
                uneven.reconstruct(encode(uneven, DATA.signals()), options()).toDoubleArray();
        double error = IntStream.range(0, signals.length)
                .mapToDouble(i -> Math.pow(signals[i] - fitted[i], 2))
                .sum();
        assertThat(error / Arrays.stream(signals).map(value -> value * value).sum())
                .isLessThan(kind.name().endsWith("ARM") ? 0.6 : 0.2);
    }

    @Test
    void aZeroSignalGetsAZeroCodeAndNoSignalsGetNone() {
        Assumptions.assumeFalse(kind == Kind.LEAKY_ARM, "its threshold leaks through");
        assertThat(encode(ATOMS, scaled(DATA.signals(), signal -> signal < 6 ? 0 : 1))
                        .coefficients()
                        .indices(4))
                .isEmpty();
        assertThat(encode(ATOMS, DATA.signals().rows(0, 0)).toDense().shape()).isEqualTo(Shape.of(0, 30));
    }

    @ParameterizedTest
    @ValueSource(doubles = {0x1p-80, 0x1p80})
    void otherUnitsGiveTheSameSupports(double unit) {
        SparseCodes codes =
                kind.inUnit.apply(unit).encode(ATOMS, Samples.of(scaled(DATA.signals(), signal -> unit)), options());
        assertThat(codes.coefficients().indices())
                .isEqualTo(encode(ATOMS, DATA.signals()).coefficients().indices());
    }

    @Test
    void badInputIsNamed() {
        assertThatThrownBy(() -> encode(ATOMS, scaled(DATA.signals(), signal -> signal == 290 ? Double.NaN : 1)))
                .hasMessageContaining("sample 290 has NaN at position [0]");
        assertThatThrownBy(() -> encode(ATOMS, DATA.signals().reshape(100, 4, 4, 3)))
                .hasMessageContainingAll("(4, 4, 3)", "(16)");
        assertThatThrownBy(() ->
                        encode(Dictionary.of(scaled(DATA.atoms(), atom -> atom == 7 ? 1e300 : 1)), DATA.signals()))
                .hasMessageContaining("atom 7");
    }

    @Test
    void moreCodesThanATensorHoldsAreRefusedAtOnce() {
        Samples endless = new Samples() {
            @Override
            public int count() {
                return 1 << 30;
            }

            @Override
            public Shape shape() {
                return Shape.of(16);
            }

            @Override
            public Tensor read(int[] positions) {
                throw new AssertionError("nothing should be read");
            }
        };
        try (Encoder encoder = kind.inUnit.apply(1).prepare(ATOMS, options())) {
            assertThatThrownBy(() -> encoder.encodeDense(endless))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("(1073741824, 30)");
        }
    }

    @Test
    void theNonNegativeFormsGiveNoNegativeCode() {
        double least = Arrays.stream(encode(ATOMS, DATA.signals()).toDense().toDoubleArray())
                .min()
                .orElseThrow();
        assertThat(least == 0).isEqualTo(kind.name().startsWith("NON_NEGATIVE"));
    }

    @Test
    void oneSignalOrGroupGetsItsCodeFromTheBatch() {
        Tensor batch = encode(ATOMS, DATA.signals()).toDense();
        int together = kind.inUnit.apply(1) instanceof SparseCoder coder
                ? coder.problem().together()
                : 1;
        for (int signal = 0; signal < 300; signal += 39) {
            assertThat(largestDifference(
                            encode(ATOMS, DATA.signals().rows(signal, together)).toDense(),
                            batch.rows(signal, together)))
                    .isLessThan(1e-5);
        }
    }

    @Test
    void threadsChangeNoBit() {
        Coder coder = kind.inUnit.apply(1);
        SparseCodes alone = coder.encode(
                ATOMS,
                Samples.of(DATA.signals()),
                Options.on(Backends.get(backend).withThreads(1)));
        Encoder encoder = coder.prepare(ATOMS, options());
        try (encoder) {
            assertThat(IntStream.range(0, 12)
                            .parallel()
                            .mapToObj(call -> encoder.encode(DATA.signals()))
                            .toList())
                    .containsOnly(alone);
            assertThat(largestDifference(encoder.encodeDense(Samples.of(DATA.signals())), alone.toDense()))
                    .isZero();
        }
        assertThatThrownBy(() -> encoder.encode(DATA.signals())).isInstanceOf(IllegalStateException.class);
    }
}
