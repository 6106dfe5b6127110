package dev.sarm.learn;

import static dev.sarm.learn.Examples.largestDifference;
import static dev.sarm.learn.Planted.scaled;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.coding.ConvArm;
import dev.sarm.learn.coding.ConvLasso;
import dev.sarm.learn.coding.Convergence;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.Checkpoint;
import dev.sarm.learn.dictionary.ConvLearner;
import dev.sarm.learn.dictionary.Start;
import dev.sarm.ops.Boundary;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What convolutional coders and learners promise for oblong filters on images and on volumes, on every backend. */
@ParameterizedClass
@MethodSource("backendsAndAxes")
class ConvContractTest {
    private static final int CHANNELS = 2;
    private static final int FILTERS = 3;
    private static final double LAMBDA = 1.2;

    static Stream<Arguments> backendsAndAxes() {
        return Backends.names().stream().flatMap(name -> Stream.of(Arguments.of(name, 2), Arguments.of(name, 3)));
    }

    @Parameter(0)
    String backend;

    @Parameter(1)
    int axes;

    private int[] sides() {
        return axes == 2 ? new int[] {9, 7} : new int[] {6, 4, 5};
    }

    private int[] window() {
        return axes == 2 ? new int[] {2, 5} : new int[] {3, 2, 4};
    }

    private static int[] shape(int count, int[] sides, int last) {
        return IntStream.concat(IntStream.of(Shape.of(sides).times(count).extents()), IntStream.of(last))
                .toArray();
    }

    private static Tensor gaussian(int[] shape, double deviation, long seed) {
        Random random = new Random(seed);
        return Tensor.table(1, Shape.of(shape).size(), (_, _) -> deviation * random.nextGaussian())
                .reshape(shape);
    }

    private Dictionary filters() {
        return Dictionary.of(gaussian(shape(FILTERS, window(), CHANNELS), 0.2, 1));
    }

    private Tensor signals() {
        return gaussian(shape(3, sides(), CHANNELS), 1, 2);
    }

    private Options in(DType dtype) {
        return Options.on(Backends.get(backend).withDType(dtype));
    }

    @AfterEach
    void nothingStaysAllocated() {
        assertThat(Backends.get(backend).offHeapBytes()).isZero();
    }

    /** The index along each axis. */
    private static int[] place(int index, int[] shape) {
        int[] place = new int[shape.length];
        for (int axis = shape.length - 1; axis >= 0; index /= shape[axis--]) {
            place[axis] = index % shape[axis];
        }
        return place;
    }

    /** The value of a signal that a tap of a code's filter covers. With padded borders it may lie outside. */
    private List<Integer> under(int code, int tap, Boundary boundary) {
        int[] corner = place(code / FILTERS, sides());
        int[] shift = place(tap / CHANNELS, window());
        IntStream pixel = IntStream.range(0, axes)
                .map(axis -> boundary == Boundary.CIRCULAR
                        ? (corner[axis] + shift[axis]) % sides()[axis]
                        : corner[axis] + shift[axis] - (window()[axis] - 1) / 2);
        return IntStream.concat(pixel, IntStream.of(tap % CHANNELS)).boxed().toList();
    }

    @ParameterizedTest
    @CsvSource({"PADDED, true", "PADDED, false", "CIRCULAR, true"})
    void theCodesMeetTheConditionsOfOptimality(Boundary boundary, boolean signed) {
        ConvLasso plain = ConvLasso.withLambda(LAMBDA).axes(axes).boundary(boundary);
        ConvLasso solver = signed ? plain : plain.nonNegative();
        Tensor signal = signals().rows(0, 1);
        ConvLasso.Solution solution = solver.solve(filters(), Samples.of(signal), in(DType.FLOAT64));
        assertThat(solution.codes().shape()).isEqualTo(Shape.of(shape(1, sides(), FILTERS)));
        assertThat(solution.reports()).allMatch(Convergence::converged);
        assertThat(solution.codes().nonZeros()).isGreaterThan(5);

        double[] codes = solution.codes().toDoubleArray();
        double[] weights = filters().atoms().toDoubleArray();
        double[] values = signal.toDoubleArray();
        int taps = weights.length / FILTERS;
        List<List<Integer>> inside = IntStream.range(0, values.length)
                .mapToObj(at -> IntStream.of(place(at, signal.shape().rowShape().extents()))
                        .boxed()
                        .toList())
                .toList();
        Map<List<Integer>, Double> residual = new HashMap<>();
        IntStream.range(0, values.length).forEach(at -> residual.put(inside.get(at), values[at]));
        for (int code = 0; code < codes.length; code++) {
            for (int tap = 0; tap < taps; tap++) {
                residual.merge(
                        under(code, tap, boundary), -codes[code] * weights[code % FILTERS * taps + tap], Double::sum);
            }
        }
        for (int code = 0; code < codes.length; code++) {
            double slope = 0;
            for (int tap = 0; tap < taps; tap++) {
                slope += weights[code % FILTERS * taps + tap] * residual.get(under(code, tap, boundary));
            }
            assertThat(slope)
                    .isCloseTo(
                            codes[code] != 0
                                    ? Math.signum(codes[code]) * LAMBDA
                                    : Math.clamp(slope, signed ? -LAMBDA : Double.NEGATIVE_INFINITY, LAMBDA),
                            within(1e-6));
        }
        assertThat(solver.reconstruct(filters(), solution.codes(), in(DType.FLOAT64))
                        .toDoubleArray())
                .containsExactly(
                        IntStream.range(0, values.length)
                                .mapToDouble(at -> values[at] - residual.get(inside.get(at)))
                                .toArray(),
                        within(1e-10));
        assertThat(largestDifference(
                        solver.encodeDense(filters(), Samples.of(signal), in(DType.FLOAT32)), solution.codes()))
                .isLessThan(0.02);
        ConvArm arm =
                ConvArm.withLambda(LAMBDA).axes(axes).boundary(boundary).rho(6).iterations(80);
        assertThat(largestDifference(
                        (signed ? arm.signed() : arm).encodeDense(filters(), Samples.of(signal), in(DType.FLOAT32)),
                        solution.codes()))
                .isLessThan(0.02);
    }

    @Test
    void blanksUnitsBatchesAndThreadsChangeNothing() {
        Tensor withBlank = scaled(signals(), signal -> signal == 1 ? 0 : 1);
        Options options = in(DType.FLOAT32);
        ConvLasso solver = ConvLasso.withLambda(LAMBDA).axes(axes);
        Tensor codes = solver.encodeDense(filters(), Samples.of(withBlank), options);
        assertThat(codes.rows(1, 1).nonZeros()).isZero();
        assertThat(solver.encodeDense(
                        filters(),
                        Samples.of(withBlank),
                        Options.on(options.backend().withThreads(1))))
                .isEqualTo(codes);
        assertThat(largestDifference(
                        solver.encodeDense(filters(), Samples.of(withBlank.rows(2, 1)), options), codes.rows(2, 1)))
                .isLessThan(1e-4);
        Tensor huge = ConvLasso.withLambda(LAMBDA * 0x1p72)
                .axes(axes)
                .encodeDense(filters(), Samples.of(scaled(withBlank, _ -> 0x1p72)), options);
        assertThat(largestDifference(scaled(huge, _ -> 0x1p-72), codes)).isLessThan(1e-4);
    }

    @Test
    void badInputIsNamed() {
        ConvLasso solver = ConvLasso.withLambda(LAMBDA).axes(axes);
        Options options = in(DType.FLOAT32);
        assertThatThrownBy(() -> solver.encode(filters(), Samples.of(gaussian(shape(1, sides(), 3), 1, 0)), options))
                .hasMessageContaining("the same channels");
        assertThatThrownBy(() -> solver.encode(
                        Dictionary.of(signals()), Samples.of(filters().atoms()), options))
                .hasMessageContaining("smaller than the filters");
        assertThatThrownBy(() -> solver.encode(
                        filters(), Samples.of(scaled(signals(), at -> at == 2 ? Double.NaN : 1)), options))
                .hasMessageContaining("sample 2 has NaN");
        assertThatThrownBy(() -> ConvLearner.builder()
                        .axes(5 - axes)
                        .atoms(2)
                        .size(window())
                        .build())
                .hasMessageContaining("one for each of the " + (5 - axes) + " axes");
    }

    /** The largest cosine between a filter and any shift of another. */
    private double likeness(double[] planted, int[] small, double[] learned, int[] large) {
        double best = 0;
        for (int corner = 0; corner < learned.length / CHANNELS; corner++) {
            int[] start = place(corner, large);
            double sum = 0;
            for (int tap = 0; tap < planted.length; tap++) {
                int[] shift = place(tap / CHANNELS, small);
                int at = 0;
                for (int axis = 0; axis < axes; axis++) {
                    at = at * large[axis] + (start[axis] + shift[axis]) % large[axis];
                }
                sum += planted[tap] * learned[at * CHANNELS + tap % CHANNELS];
            }
            best = Math.max(best, Math.abs(sum));
        }
        return best
                / Math.sqrt(Arrays.stream(planted).map(value -> value * value).sum());
    }

    @Test
    void theLearnerFindsPlantedFiltersAndResumesToTheSameBits() {
        int[] small = axes == 2 ? new int[] {2, 3} : new int[] {2, 1, 3};
        int[] large = axes == 2 ? new int[] {4, 5} : new int[] {4, 2, 5};
        int[] sides = axes == 2 ? new int[] {60, 70} : new int[] {18, 16, 22};
        Tensor planted = gaussian(shape(2, small, CHANNELS), 0.3, 3);
        Random random = new Random(4);
        Tensor codes = Tensor.table(1, 2 * Shape.of(sides).size(), (_, _) -> random.nextInt(200) == 0 ? 3 : 0);
        Options options = in(DType.FLOAT32);
        Tensor data = ConvLasso.withLambda(0)
                .axes(axes)
                .reconstruct(Dictionary.of(planted), codes.reshape(shape(1, sides, 2)), options);

        List<Checkpoint> saved = new ArrayList<>();
        ConvLearner.Builder builder = ConvLearner.builder()
                .axes(axes)
                .atoms(4)
                .size(large)
                .lambda(0.5)
                .rounds(axes == 2 ? 15 : 35)
                .options(options);
        Dictionary learned =
                builder.checkpoints(Duration.ZERO, saved::add).build().fit(data);
        assertThat(learned.atoms().shape()).isEqualTo(Shape.of(shape(4, large, CHANNELS)));
        for (int filter = 0; filter < 2; filter++) {
            double[] wanted = planted.rows(filter, 1).toDoubleArray();
            assertThat(IntStream.range(0, 4)
                            .mapToDouble(found -> likeness(
                                    wanted,
                                    small,
                                    learned.atoms().rows(found, 1).toDoubleArray(),
                                    large))
                            .max()
                            .orElseThrow())
                    .isGreaterThan(0.98);
        }
        builder.options(Options.on(Backends.get(backend).withThreads(1)));
        assertThat(builder.build().resume(saved.get(saved.size() - 3), Samples.of(data)))
                .isEqualTo(learned);

        Tensor kept = ConvLearner.builder()
                .axes(axes)
                .start(Start.from(learned))
                .nonNegativeAtoms()
                .rounds(1)
                .options(options)
                .build()
                .fit(data)
                .atoms();
        assertThat(kept.shape()).isEqualTo(learned.atoms().shape());
        assertThat(Arrays.stream(kept.toDoubleArray())).allMatch(value -> value >= 0);
    }
}
