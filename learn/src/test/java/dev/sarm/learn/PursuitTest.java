package dev.sarm.learn;

import static dev.sarm.learn.Examples.largestDifference;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.backend.Backend;
import dev.sarm.backend.BackendStatus;
import dev.sarm.learn.coding.Arm;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.MaskedSamples;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.StopReason;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PursuitTest {
    private static final Planted EXACT = Planted.of(200, 40, 32, 2, 0, 2);
    private static final Dictionary ATOMS = Dictionary.of(EXACT.atoms());

    static Stream<Options> everywhere() {
        return Backend.installed().stream()
                .filter(BackendStatus::available)
                .flatMap(status -> Arrays.stream(DType.values())
                        .map(dtype -> Options.on(Backend.named(status.name()).withDType(dtype))));
    }

    @ParameterizedTest
    @MethodSource("everywhere")
    void reconstructsManyBlocksOfSignals(Options options) {
        Planted many = Planted.of(9001, 40, 32, 1, 0, 3);
        Dictionary atoms = Dictionary.of(many.atoms());
        SparseCodes codes = Omp.withSparsity(1).encode(atoms, Samples.of(many.signals()), options);
        double[] signals = many.signals().toDoubleArray();
        double[] errors = atoms.reconstruct(codes, options).toDoubleArray();
        Arrays.setAll(errors, at -> Math.abs(errors[at] - signals[at]));
        assertThat(Arrays.stream(errors).max().orElseThrow()).isLessThan(1e-5);
    }

    @ParameterizedTest
    @MethodSource("everywhere")
    void stopsWhenNothingIsLeftToGain(Options options) {
        for (Omp coder :
                List.of(Omp.withSparsity(1000), Omp.withSparsity(1000).orderRecursive(), Omp.withResidual(1e-30))) {
            SparseCodes codes = coder.encode(ATOMS, Samples.of(EXACT.signals()), options);
            assertThat(codes.stopReasons()).containsOnly(StopReason.NO_GAIN);
            assertThat(codes.coefficients().nonZeros()).isBetween(400, 410);
        }
        Tensor noisy = Planted.of(200, 40, 32, 2, 1, 2).signals();
        SparseCodes full = Omp.withSparsity(1000).orderRecursive().encode(ATOMS, Samples.of(noisy), options);
        assertThat(full.stopReasons()).containsOnly(StopReason.NO_GAIN);
        assertThat(largestDifference(ATOMS.reconstruct(full, options), noisy)).isLessThan(0.01);
    }

    @Test
    void aSignalWhoseNormOverflowsIsRefused() {
        float[] huge = new float[32];
        Arrays.fill(huge, 3e38f);
        assertThatThrownBy(() -> Omp.withSparsity(1).encode(ATOMS, Tensor.of(huge, 1, 32)))
                .hasMessageContaining("the norm of a signal overflows float32");
    }

    @ParameterizedTest
    @MethodSource("everywhere")
    void eachSignalHasItsOwnReasonToStop(Options options) {
        Dictionary axes = Dictionary.of(Tensor.of(new float[] {1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1, 0}, 3, 4));
        Tensor signals = Tensor.of(new float[] {3, 3, 3, 0, 0, 4, 0.25f, 0, 5, 0, 0, 9, 0.25f, 0, 0, 0}, 4, 4);
        SparseCodes codes = Omp.withResidual(0.5).atMost(2).encode(axes, Samples.of(signals), options);
        assertThat(codes.stopReasons())
                .containsExactly(StopReason.SPARSITY, StopReason.RESIDUAL, StopReason.NO_GAIN, StopReason.RESIDUAL);
        assertThat(largestDifference(
                        codes.toDense(), Tensor.of(new float[] {3, 1.5f, 0, 0, 2, 0, 5, 0, 0, 0, 0, 0}, 4, 3)))
                .isLessThan(1e-6);
    }

    @ParameterizedTest
    @MethodSource("everywhere")
    void missingValuesAreFilledInWhateverTheyHeld(Options options) {
        double[] values = EXACT.signals().toDoubleArray();
        double[] missing = IntStream.range(0, values.length)
                .mapToDouble(i -> i % 7 == 0 || i < 32 ? 1 : 0)
                .toArray();
        Arrays.setAll(values, i -> missing[i] == 1 ? Double.NaN : values[i]);
        MaskedSamples gaps = MaskedSamples.of(Tensor.of(values, 200, 32), Tensor.of(missing, 200, 32));
        SparseCodes codes = Omp.withSparsity(6).orderRecursive().encode(ATOMS, gaps, options);
        assertThat(codes.coefficients().indices(0)).isEmpty();
        assertThat(largestDifference(
                        ATOMS.reconstruct(codes, options).rows(1, 199),
                        EXACT.signals().rows(1, 199)))
                .isLessThan(1e-5);
        assertThatThrownBy(() -> Arm.withLambda(1).encode(ATOMS, gaps, options))
                .hasMessageContaining("only pursuit and the lasso");
    }
}
