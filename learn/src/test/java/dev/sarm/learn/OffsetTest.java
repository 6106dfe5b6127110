package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.coding.ConvLasso;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Lasso;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.data.Samples;
import dev.sarm.ops.Boundary;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.StopReason;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A large offset costs a coder no more than the rounding of its float32 input. */
@ParameterizedClass
@MethodSource("backendsAndOffsets")
class OffsetTest {
    private static final int SIZE = 32;
    private static final int COUNT = 12;

    /** An orthonormal basis whose first atom is flat. */
    private static final Tensor COSINES = Tensor.table(
            SIZE,
            SIZE,
            (atom, at) -> Math.sqrt((atom == 0 ? 1.0 : 2.0) / SIZE) * Math.cos(Math.PI * atom * (at + 0.5) / SIZE));

    static Stream<Arguments> backendsAndOffsets() {
        return Backends.names().stream()
                .flatMap(name -> Stream.of(500.0, 3e4, 1e6).map(offset -> Arguments.of(name, offset)));
    }

    @Parameter(0)
    String backend;

    @Parameter(1)
    double offset;

    private final Random random = new Random(1);

    private Options options() {
        return Options.on(Backends.get(backend));
    }

    /** Every third signal has no offset, so that a batch mixes both kinds. */
    private Tensor signals() {
        return Tensor.table(COUNT, SIZE, (row, at) -> (row % 3 == 0 ? 0 : offset) + random.nextGaussian())
                .as(DType.FLOAT32);
    }

    private double rounding() {
        return Math.ulp((float) offset);
    }

    private static Tensor times(Tensor rows, Tensor others) {
        return Tensor.table(
                rows.shape().extent(0),
                others.shape().extent(0),
                (row, other) -> IntStream.range(0, SIZE)
                        .mapToDouble(at -> rows.get(row, at) * others.get(other, at))
                        .sum());
    }

    private static Tensor residuals(Tensor signals, Tensor codes, Tensor atoms) {
        return Tensor.table(
                COUNT,
                SIZE,
                (row, at) -> signals.get(row, at)
                        - IntStream.range(0, atoms.shape().extent(0))
                                .mapToDouble(atom -> codes.get(row, atom) * atoms.get(atom, at))
                                .sum());
    }

    private static double norm(Tensor rows, int row) {
        return Math.sqrt(times(rows.rows(row, 1), rows.rows(row, 1)).get(0, 0));
    }

    private static void assertDetail(SparseCodes codes, Tensor.Entries expected, double tolerance) {
        Tensor found = codes.toDense();
        for (int row = 0; row < COUNT; row++) {
            for (int atom = 1; atom < SIZE; atom++) {
                assertThat(found.get(row, atom)).isCloseTo(expected.at(row, atom), within(tolerance));
            }
        }
    }

    private static double shrunk(double value) {
        return Math.signum(value) * Math.max(0, Math.abs(value) - 1);
    }

    @Test
    void theLassoShrinksEachCoefficientOfABasis() {
        Tensor signals = signals();
        Tensor products = times(signals, COSINES);
        SparseCodes codes = Lasso.withLambda(1).encode(Dictionary.of(COSINES), Samples.of(signals), options());
        assertDetail(codes, (row, atom) -> shrunk(products.get(row, atom)), 2 * rounding());
        assertThat(codes.stopReasons()).containsOnly(StopReason.CONVERGED);
    }

    @Test
    void theLassoResolvesFarLargerOffsetsInFloat64() {
        Tensor signals = Tensor.table(COUNT, SIZE, (row, at) -> 1e4 * offset + random.nextGaussian());
        Tensor products = times(signals, COSINES);
        SparseCodes codes = Lasso.withLambda(1)
                .encode(
                        Dictionary.of(COSINES),
                        Samples.of(signals),
                        Options.on(Backends.get(backend).withDType(DType.FLOAT64)));
        assertDetail(codes, (row, atom) -> shrunk(products.get(row, atom)), 256 * Math.ulp(1e4 * offset));
    }

    @Test
    void theLassoIsOptimalOnAtomsThatAreNotOrthogonal() {
        Tensor atoms = Tensor.table(
                        70, SIZE, (atom, at) -> (atom == 0 ? 1 : 0.5 + random.nextGaussian()) / Math.sqrt(SIZE))
                .as(DType.FLOAT32);
        Tensor signals = signals();
        Tensor codes = Lasso.withLambda(1)
                .encode(Dictionary.of(atoms), Samples.of(signals), options())
                .toDense();
        Tensor slopes = times(residuals(signals, codes, atoms), atoms);
        for (int row = 0; row < COUNT; row++) {
            for (int atom = 0; atom < 70; atom++) {
                double code = codes.get(row, atom);
                double slope = slopes.get(row, atom);
                // The flat atom's coefficient is itself rounded, at √SIZE times the offset.
                assertThat(code == 0 ? Math.abs(slope) - 1 : Math.abs(slope - Math.signum(code)))
                        .isLessThan(Math.sqrt(SIZE) * rounding());
            }
        }
    }

    @Test
    void pursuitKeepsTheLargestCoefficientsOfABasis() {
        Tensor signals = signals();
        Tensor codes = Omp.withSparsity(6)
                .encode(Dictionary.of(COSINES), Samples.of(signals), options())
                .toDense();
        Tensor products = times(signals, COSINES);
        Tensor left = residuals(signals, codes, COSINES);
        for (int row = 0; row < COUNT; row++) {
            double best = Arrays.stream(products.rows(row, 1).toDoubleArray())
                    .map(value -> value * value)
                    .sorted()
                    .limit(SIZE - 6)
                    .sum();
            assertThat(norm(left, row)).isCloseTo(Math.sqrt(best), within(2 * rounding()));
        }
    }

    @Test
    void pursuitStopsAtItsTarget() {
        Tensor signals = signals();
        SparseCodes codes =
                Omp.withResidual(3).orderRecursive().encode(Dictionary.of(COSINES), Samples.of(signals), options());
        Tensor left = residuals(signals, codes.toDense(), COSINES);
        assertThat(codes.stopReasons()).containsOnly(StopReason.RESIDUAL);
        IntStream.range(0, COUNT).forEach(row -> assertThat(norm(left, row)).isBetween(2.5, 3 + rounding()));
    }

    @Test
    void pursuitTellsApartAtomsThatShareTheOffset() {
        Tensor atoms = Tensor.table(20, SIZE, (atom, at) -> offset + 8 * random.nextGaussian())
                .as(DType.FLOAT32);
        Tensor signals =
                Tensor.table(COUNT, SIZE, (row, at) -> 0.75 * atoms.get(row, at) + 0.25 * atoms.get(row + 5, at));
        SparseCodes codes =
                Omp.withSparsity(2).orderRecursive().encode(Dictionary.of(atoms), Samples.of(signals), options());
        IntStream.range(0, COUNT)
                .forEach(row -> assertThat(codes.coefficients().indices(row)).containsExactly(row, row + 5));
    }

    /** Filters of mean zero cannot see the offset, so it must change nothing. */
    @Test
    void theConvolutionalLassoConvergesToTheSameCodes() {
        Dictionary filters = Dictionary.of(
                Tensor.of(new double[] {0.5, 0.5, -0.5, -0.5, 0.5, -0.5, 0.5, -0.5, 0.5, -0.5, -0.5, 0.5}, 3, 2, 2));
        Tensor plain = Tensor.table(7, 9, (y, x) -> Math.rint(8 * random.nextGaussian()) / 8);
        Tensor raised = Tensor.table(7, 9, (y, x) -> offset + plain.get(y, x));
        ConvLasso solver = ConvLasso.withLambda(0.5).boundary(Boundary.CIRCULAR);
        ConvLasso.Solution found = solver.solve(filters, Samples.of(raised.reshape(1, 7, 9)), options());
        Tensor exact = solver.solve(
                        filters,
                        Samples.of(plain.reshape(1, 7, 9)),
                        Options.on(Backends.get(backend).withDType(DType.FLOAT64)))
                .codes();
        assertThat(found.reports().get(0).converged()).isTrue();
        assertThat(Examples.largestDifference(
                        solver.reconstruct(filters, found.codes(), options()),
                        solver.reconstruct(filters, exact, options())))
                .isLessThan(0.01);
    }
}
