package dev.sarm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** One run of a case: a workspace, seeded inputs, and guard regions around every matrix that it hands out. */
final class Bench {
    private static final double GUARD = -12345;
    private static final int MARGIN = 3;

    final Workspace workspace;
    final Random random = new Random(7);

    /** Every result that was checked, for comparing one backend with another. */
    final List<Result> results = new ArrayList<>();

    private final List<Runnable> guardChecks = new ArrayList<>();

    record Result(Tensor values, double tolerance) {}

    Bench(Workspace workspace) {
        this.workspace = workspace;
    }

    /** Gaussian values that float32 holds exactly, so that both precisions start from the same numbers. */
    double[][] gaussian(int rows, int columns) {
        return Reference.matrix(rows, columns, (i, j) -> (float) random.nextGaussian());
    }

    Tensor gaussianTensor(int... extents) {
        return Tensor.of(Reference.flat(gaussian(1, Shape.of(extents).size())), extents);
    }

    /** A matrix that the operation must leave unchanged. */
    Matrix input(double[][] values) {
        Matrix matrix = guarded(values);
        Tensor before = workspace.download(matrix);
        guardChecks.add(
                () -> assertThat(workspace.download(matrix)).as("an input").isEqualTo(before));
        return matrix;
    }

    /** A matrix of NaN, so that any value left unwritten or wrongly read shows. */
    Matrix output(int rows, int columns) {
        return guarded(Reference.matrix(rows, columns, (i, j) -> Double.NaN));
    }

    /** A matrix with a frame of guard values on all four sides, which also makes its rows unaligned and spaced apart. */
    Matrix guarded(double[][] values) {
        int rows = values.length;
        int columns = values[0].length;
        Matrix whole = workspace.zeros(rows + 2, columns + 2 * MARGIN);
        workspace.fill(GUARD, whole);
        Matrix inner = whole.rows(1, rows).columns(MARGIN, columns);
        workspace.upload(Tensor.of(Reference.flat(values), rows, columns), inner);
        guardChecks.add(() -> {
            for (Matrix frame : List.of(
                    whole.row(0),
                    whole.row(rows + 1),
                    whole.columns(0, MARGIN),
                    whole.columns(MARGIN + columns, MARGIN))) {
                assertThat(Arrays.stream(workspace.download(frame).toDoubleArray())
                                .allMatch(value -> value == GUARD))
                        .as("the guard region is intact")
                        .isTrue();
            }
        });
        return inner;
    }

    /** Requires the result to be within so many roundings of the largest expected value. */
    void expect(Matrix actual, double[][] expected, double roundings) {
        double[] wanted = Reference.flat(expected);
        double largest = Arrays.stream(wanted).map(Math::abs).max().orElseThrow();
        expect(
                workspace.download(actual).toDoubleArray(),
                wanted,
                roundings * workspace.dtype().epsilon() * largest);
    }

    void expect(double[] actual, double[] expected, double tolerance) {
        assertClose(actual, expected, tolerance);
        results.add(new Result(Tensor.of(actual, actual.length), tolerance));
    }

    static void assertClose(double[] actual, double[] expected, double tolerance) {
        assertThat(actual.length).isEqualTo(expected.length);
        for (int i = 0; i < actual.length; i++) {
            if (Double.isNaN(actual[i]) || Math.abs(actual[i] - expected[i]) > tolerance) {
                throw new AssertionError(
                        "value " + i + " is " + actual[i] + ", not " + expected[i] + " within " + tolerance);
            }
        }
    }

    void checkGuards() {
        guardChecks.forEach(Runnable::run);
    }
}
