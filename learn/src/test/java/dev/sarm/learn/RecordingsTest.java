package dev.sarm.learn;

import static dev.sarm.learn.Planted.scaled;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.coding.ConvLasso;
import dev.sarm.learn.coding.Convergence;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Recording;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.Checkpoint;
import dev.sarm.learn.dictionary.ConvLearner;
import dev.sarm.ops.Boundary;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Convolutional coding and learning along one axis, on every backend. */
@ParameterizedClass
@MethodSource("dev.sarm.conformance.Backends#names")
class RecordingsTest {
    private final Random random = new Random(0);

    @Parameter
    String backend;

    private Options options() {
        return Options.on(Backends.get(backend));
    }

    @BeforeEach
    void skipIfTheBackendCannotRun() {
        Backends.get(backend);
    }

    @AfterEach
    void nothingStaysAllocated() {
        assertThat(Backends.get(backend).offHeapBytes()).isZero();
    }

    /** Unit filters. Smooth ones are nearly equal to their own shifts. */
    private Tensor filters(int count, int length, int channels, boolean smooth) {
        Tensor drawn = Tensor.table(
                count,
                length * channels,
                (filter, at) -> smooth
                        ? Math.sin(
                                (filter + 1) * Math.PI * (Math.floorDiv(at, channels) + 0.5) / length + at % channels)
                        : random.nextGaussian());
        return scaled(
                        drawn,
                        filter -> 1 / Math.sqrt(squares(drawn.rows(filter, 1).toDoubleArray())))
                .reshape(count, length, channels);
    }

    /** One recording, with a filter about every length of one. */
    private Tensor events(Tensor filters, int steps, double noise) {
        int length = filters.shape().extent(1);
        int channels = filters.shape().extent(2);
        double[][] taps = filters.toDoubleRows();
        double[] values = new double[steps * channels];
        Arrays.setAll(values, _ -> noise * random.nextGaussian());
        for (int event = 0; event < steps / length; event++) {
            double[] filter = taps[random.nextInt(taps.length)];
            int start = random.nextInt(steps) * channels;
            double size = 0.5 + random.nextDouble();
            IntStream.range(0, filter.length).forEach(at -> values[(start + at) % values.length] += size * filter[at]);
        }
        return Tensor.of(values, 1, steps, channels);
    }

    private static double squares(double[] values) {
        return Arrays.stream(values).map(value -> value * value).sum();
    }

    /** Checks the conditions of optimality, the objective and the reconstruction against the definition of F. */
    private void assertSolves(Tensor filters, Tensor recording, double lambda, boolean signed, Boundary boundary) {
        ConvLasso plain = ConvLasso.withLambda(lambda).axes(1).boundary(boundary);
        ConvLasso coder = signed ? plain : plain.nonNegative();
        ConvLasso.Solution solution = coder.solve(
                Dictionary.of(filters),
                Samples.of(recording),
                Options.on(Backends.get(backend).withDType(DType.FLOAT64)));
        double[][] taps = filters.toDoubleRows();
        int length = filters.shape().extent(1);
        int channels = filters.shape().extent(2);
        double[] signal = recording.toDoubleArray();
        double[] codes = solution.codes().toDoubleArray();
        int margin = boundary == Boundary.PADDED ? (length - 1) / 2 * channels : 0;
        double[] residual = new double[signal.length + (boundary == Boundary.PADDED ? (length - 1) * channels : 0)];
        System.arraycopy(signal, 0, residual, margin, signal.length);
        for (int code = 0; code < codes.length; code++) {
            for (int at = 0; at < length * channels; at++) {
                residual[(code / taps.length * channels + at) % residual.length] -=
                        codes[code] * taps[code % taps.length][at];
            }
        }
        double worst = 0;
        for (int code = 0; code < codes.length; code++) {
            double slope = 0;
            for (int at = 0; at < length * channels; at++) {
                slope +=
                        residual[(code / taps.length * channels + at) % residual.length] * taps[code % taps.length][at];
            }
            worst = Math.max(
                    worst,
                    codes[code] == 0
                            ? (signed ? Math.abs(slope) : slope) - lambda
                            : Math.abs(slope - lambda * (signed ? Math.signum(codes[code]) : 1)));
        }
        assertThat(worst).isLessThan(1e-8 * lambda + 1e-13 * Math.sqrt(squares(signal)));
        assertThat(Arrays.stream(codes).min().orElseThrow() >= 0 || signed).isTrue();
        Convergence report = solution.reports().getFirst();
        assertThat(report.converged()).isTrue();
        assertThat(report.objective())
                .isCloseTo(
                        squares(residual) / 2
                                + lambda * Arrays.stream(codes).map(Math::abs).sum(),
                        within(1e-9 * report.objective()));
        int steps = signal.length / channels;
        Recording rebuilt = coder.reconstruct(
                Dictionary.of(filters), Samples.of(solution.codes()).recording(0));
        for (int first : new int[] {0, steps / 2}) {
            double[] found = rebuilt.read(first, steps - first);
            assertThat(IntStream.range(first * channels, signal.length)
                            .mapToDouble(
                                    at -> Math.abs(signal[at] - residual[margin + at] - found[at - first * channels]))
                            .max()
                            .orElseThrow())
                    .isLessThan(1e-8);
        }
    }

    /** The longest are cut into several pieces, so the conditions also hold across the cuts. */
    @ParameterizedTest
    @CsvSource({
        "1, 1, 1, 1",
        "7, 2, 7, 1",
        "10, 3, 8, 2",
        "600, 5, 1, 3",
        "1100, 3, 130, 1",
        "8300, 2, 9, 1",
        "13001, 3, 24, 2"
    })
    void theCodesAreOptimal(int steps, int count, int length, int channels) {
        for (Boundary boundary : Boundary.values()) {
            for (boolean smooth : new boolean[] {false, true}) {
                Tensor filters = filters(count, length, channels, smooth);
                assertSolves(filters, events(filters, steps, 0.05), 0.12, random.nextBoolean(), boundary);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void soAreThoseOfHardInputs(Boundary boundary) {
        Tensor smooth = filters(2, 12, 1, true);
        Tensor recording = events(smooth, 300, 0.05);
        Tensor twice = Samples.of(smooth).read(new int[] {0, 1, 0, 1, 0, 1});
        assertSolves(scaled(twice, filter -> filter < 3 ? 1 : filter - 4), recording, 0.1, true, boundary);
        assertSolves(filters(4, 12, 1, false), recording, 1e-3, true, boundary);
        assertSolves(smooth, scaled(recording, _ -> 0), 0.1, true, boundary);
        assertSolves(smooth, Tensor.table(1, 300, (_, at) -> 1e4 + recording.get(0, at, 0)), 0.1, true, boundary);
        assertSolves(smooth, Tensor.table(1, 8200, (_, at) -> Math.sin(at / 5.0)), 0.1, false, boundary);
    }

    @Test
    void aLongRecordingIsReadInPiecesAndThreadsChangeNoBit() {
        Tensor taps = filters(3, 16, 2, true);
        Dictionary filters = Dictionary.of(taps);
        Tensor values = events(taps, 40_000, 0.02);
        AtomicInteger longest = new AtomicInteger();
        Recording watched = new Recording(40_000, 2, (first, count) -> {
            longest.accumulateAndGet(count, Math::max);
            return values.reshape(40_000, 2).rows(first, count).toDoubleArray();
        });
        ConvLasso coder = ConvLasso.withLambda(0.2).axes(1);
        List<SparseMatrix> steps = new ArrayList<>();
        coder.solve(filters, watched, options(), steps::add);
        assertThat(longest.get()).isLessThan(10_000);
        assertThat(SparseMatrix.concat(steps).toDense().reshape(1, 40_000, 3))
                .isEqualTo(coder.encodeDense(
                        filters,
                        Samples.of(values),
                        Options.on(Backends.get(backend).withThreads(1))));
    }

    @Test
    void eachRecordingGetsItsOwnCodesInAnyUnit() {
        Tensor taps = filters(3, 8, 2, false);
        Dictionary filters = Dictionary.of(taps);
        Tensor many = events(taps, 300 * 20, 0.02).reshape(300, 20, 2);
        ConvLasso coder = ConvLasso.withLambda(0.2).axes(1);
        Tensor codes = coder.solve(filters, Samples.of(many), options()).codes();
        assertThat(coder.encodeDense(filters, Samples.of(many.rows(299, 1)), options()))
                .isEqualTo(codes.rows(299, 1));
        for (double unit : new double[] {0x1p-80, 0x1p80}) {
            assertThat(ConvLasso.withLambda(0.2 * unit)
                            .axes(1)
                            .encodeDense(filters, Samples.of(scaled(many.rows(0, 9), _ -> unit)), options()))
                    .isEqualTo(scaled(codes.rows(0, 9), _ -> unit).as(DType.FLOAT32));
        }
    }

    private ConvLearner.Builder learner() {
        return ConvLearner.builder().axes(1).atoms(3).size(20).nonNegative().options(options());
    }

    @Test
    void plantedFiltersAreRecoveredAtSomeShift() {
        Tensor planted = filters(3, 20, 2, false);
        double[][] learned = learner()
                .rounds(60)
                .build()
                .fit(events(planted, 10_000, 0.01))
                .atoms()
                .toDoubleRows();
        for (double[] wanted : planted.toDoubleRows()) {
            assertThat(Arrays.stream(learned)
                            .flatMapToDouble(found -> IntStream.range(-10, 10)
                                    .mapToDouble(shift -> IntStream.range(
                                                    Math.max(0, -2 * shift), Math.min(40, 40 - 2 * shift))
                                            .mapToDouble(at -> wanted[at] * found[at + 2 * shift])
                                            .sum()))
                            .max()
                            .orElseThrow())
                    .isGreaterThan(0.98);
        }
    }

    @Test
    void aFitResumesToTheSameBitsOnAnyThreads() {
        Tensor recording = events(filters(3, 20, 1, true), 3000, 0.01);
        List<Checkpoint> saved = new ArrayList<>();
        Dictionary whole = learner()
                .rounds(14)
                .nonNegativeAtoms()
                .checkpoints(Duration.ZERO, saved::add)
                .build()
                .fit(recording);
        assertThat(Arrays.stream(whole.atoms().toDoubleArray())).allMatch(value -> value >= 0);
        assertThat(learner()
                        .rounds(14)
                        .nonNegativeAtoms()
                        .options(Options.on(Backends.get(backend).withThreads(1)))
                        .build()
                        .resume(saved.get(1), Samples.of(recording)))
                .isEqualTo(whole);
    }

    @Test
    void badInputIsNamed() {
        Dictionary filters = Dictionary.of(filters(2, 20, 1, true));
        ConvLasso coder = ConvLasso.withLambda(1).axes(1);
        Samples broken = Samples.of(Tensor.table(3, 900, (row, at) -> row == 2 && at == 777 ? Double.NaN : 0));
        assertThatThrownBy(() -> coder.solve(filters, broken, options()))
                .hasMessageContainingAll("sample 2", "NaN at step 777");
        assertThatThrownBy(() -> learner().build().fit(broken)).hasMessageContainingAll("sample 2", "NaN at step 777");
        Samples brief = Samples.of(Tensor.of(new float[19], 1, 19));
        assertThatThrownBy(() -> coder.solve(filters, brief, options())).hasMessageContaining("shorter");
        assertThatThrownBy(() -> learner().build().fit(brief)).hasMessageContaining("shorter");
        assertThatThrownBy(() -> coder.solve(filters, Samples.of(Tensor.of(new float[60], 1, 30, 2)), options()))
                .hasMessageContainingAll("(30, 2)", "(20, 1)");
        assertThatThrownBy(() -> ConvLasso.withLambda(0).axes(1).solve(filters, broken, options()))
                .hasMessageContaining("above 0");
    }
}
