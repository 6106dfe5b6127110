package dev.sarm.conformance;

import static dev.sarm.conformance.Reference.matrix;
import static dev.sarm.conformance.Reference.product;
import static dev.sarm.conformance.Reference.transposed;

import dev.sarm.backend.CodeStep;
import dev.sarm.backend.ConvolutionalOperations;
import dev.sarm.backend.FrequencySolve;
import dev.sarm.backend.Matrix;
import dev.sarm.ops.Boundary;
import dev.sarm.ops.Extents;
import dev.sarm.ops.FilterBank;
import dev.sarm.tensor.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The operations of convolutional sparse coding, against the operator F written out entry by entry. */
final class ConvolutionalCodingCases {
    /** (height, width, channels, side, filters): tails of vectors and words, several bands, and filters for the FFT. */
    private static final int[][] STEPS = {
        {1, 1, 1, 1, 1},
        {5, 5, 1, 5, 3},
        {7, 11, 3, 4, 17},
        {9, 8, 1, 8, 70},
        {67, 5, 2, 3, 9},
        {4, 131, 1, 2, 33},
        {6, 7, 19, 3, 4},
        {33, 35, 1, 30, 2}
    };

    /** With fewer channels than filters, with more, and with as many. */
    private static final int[][] SOLVES = {
        {4, 5, 1, 3, 3}, {5, 4, 2, 2, 5}, {3, 6, 5, 3, 2}, {4, 3, 3, 2, 3}, {3, 3, 2, 3, 1}
    };

    /**
     * The sides of an image or volume, those of its filters, the channels and the filters. There are rectangles, slabs with a
     * tail, several bands and runs, filters as deep as the volume, and filters for the FFT.
     */
    private static final int[][] OBLONG_STEPS = {
        {9, 14, 2, 9, 1, 5},
        {21, 4, 7, 1, 3, 18},
        {1, 1, 1, 1, 1, 1, 1, 1},
        {3, 4, 5, 1, 2, 3, 2, 3},
        {2, 19, 5, 2, 2, 3, 3, 9},
        {11, 7, 6, 5, 4, 3, 2, 5},
        {6, 2, 100, 2, 2, 9, 1, 17},
        {9, 3, 4, 9, 2, 2, 1, 2},
        {8, 10, 10, 8, 10, 10, 1, 1}
    };

    /** With an odd depth, an even one, and one with no pair of opposite frequencies. */
    private static final int[][] OBLONG_SOLVES = {
        {4, 5, 1, 3, 2, 3}, {5, 2, 3, 3, 2, 2, 1, 2}, {4, 3, 2, 2, 1, 2, 3, 2}, {2, 2, 3, 2, 2, 1, 2, 3}
    };

    private ConvolutionalCodingCases() {}

    static List<Case> all() {
        List<Case> cases = new ArrayList<>();
        for (Boundary boundary : Boundary.values()) {
            for (int[] n : STEPS) {
                cases.add(new Case(
                        "code step " + boundary + " " + Shape.of(n), bench -> step(bench, bank(bench, n, boundary))));
            }
            for (int[] n : OBLONG_STEPS) {
                cases.add(new Case(
                        "code step " + boundary + " " + Shape.of(n), bench -> step(bench, oblong(bench, n, boundary))));
            }
        }
        for (int[] n : SOLVES) {
            cases.add(new Case(
                    "frequency solve " + Shape.of(n), bench -> solve(bench, bank(bench, n, Boundary.CIRCULAR))));
        }
        for (int[] n : OBLONG_SOLVES) {
            cases.add(new Case(
                    "frequency solve " + Shape.of(n), bench -> solve(bench, oblong(bench, n, Boundary.CIRCULAR))));
        }
        return cases;
    }

    private static FilterBank bank(Bench bench, int[] n, Boundary boundary) {
        return oblong(bench, new int[] {n[0], n[1], n[3], n[3], n[2], n[4]}, boundary);
    }

    private static FilterBank oblong(Bench bench, int[] n, Boundary boundary) {
        int axes = n.length / 2 - 1;
        Shape filters = Shape.of(Arrays.copyOfRange(n, axes, 2 * axes + 1)).times(n[2 * axes + 1]);
        return new FilterBank(bench.gaussianTensor(filters.extents()), Extents.of(Shape.of(n), axes), boundary);
    }

    private interface Entry {
        void visit(int canvasIndex, int codeIndex, int tapIndex);
    }

    /** Visits each entry of F, whose value is that tap of the filters. */
    private static void forEachEntry(FilterBank bank, Entry entry) {
        Extents canvas = bank.canvasExtents();
        Extents window = bank.window();
        int channels = bank.channels();
        int count = bank.count();
        int taps = window.size() * channels;
        for (int pixel = 0; pixel < bank.image().size(); pixel++) {
            Extents corner = bank.image().offset(pixel);
            for (int tap = 0; tap < taps; tap++) {
                int under = canvas.pixel(corner.zip(window.offset(tap / channels), Integer::sum));
                for (int filter = 0; filter < count; filter++) {
                    entry.visit(under * channels + tap % channels, pixel * count + filter, filter * taps + tap);
                }
            }
        }
    }

    private static void step(Bench bench, FilterBank bank) {
        double[] taps = bank.filters().toDoubleArray();
        double threshold = Math.sqrt((double) taps.length / bank.count()) / 2;
        CodeStep step = bench.workspace.convolutional().prepareStep(bank);
        for (boolean signed : new boolean[] {false, true}) {
            double[][] drive = bench.gaussian(2, bank.canvas().size());
            double[][] before = bench.gaussian(2, bank.codes().size());
            double[][] after = matrix(2, before[0].length, (i, j) -> before[i][j]);
            double[][] stamped = new double[2][drive[0].length];
            double[] gradient = new double[taps.length];
            for (int image = 0; image < 2; image++) {
                double[] e = drive[image];
                double[] z = after[image];
                double[] y = stamped[image];
                forEachEntry(bank, (pixel, code, tap) -> z[code] += taps[tap] * e[pixel]);
                Arrays.setAll(z, j -> Math.max(0, z[j] - threshold) + (signed ? Math.min(0, z[j] + threshold) : 0));
                forEachEntry(bank, (pixel, code, tap) -> {
                    y[pixel] += taps[tap] * z[code];
                    gradient[tap] += z[code] * e[pixel];
                });
            }
            Matrix canvases = bench.input(drive);
            Matrix codes = bench.guarded(before);
            Matrix synthesis = bench.output(2, drive[0].length);
            Matrix measures = bench.output(2, 2);
            step.apply(canvases, threshold, signed, codes, synthesis, measures);
            bench.expect(codes, after, 64);
            bench.expect(synthesis, stamped, 128);
            bench.expect(
                    measures,
                    matrix(
                            2,
                            2,
                            (i, which) -> IntStream.range(0, after[i].length)
                                    .mapToDouble(j -> which == 0
                                            ? Math.pow(after[i][j] - before[i][j], 2)
                                            : Math.abs(after[i][j]))
                                    .sum()),
                    128);
            Matrix found = bench.output(bank.count(), taps.length / bank.count());
            bench.workspace.convolutional().filterGradient(bank, codes, canvases, found);
            bench.expect(
                    found, matrix(found.rows(), found.columns(), (i, j) -> gradient[i * found.columns() + j]), 128);
        }
    }

    private static void solve(Bench bench, FilterBank bank) {
        double[] taps = bank.filters().toDoubleArray();
        double[][] operator = new double[bank.canvas().size()][bank.codes().size()];
        forEachEntry(bank, (pixel, code, tap) -> operator[pixel][code] += taps[tap]);
        ConvolutionalOperations operations = bench.workspace.convolutional();
        solve(bench, operations.prepareImageSolve(bank), product(operator, transposed(operator)));
        solve(bench, operations.prepareCodeSolve(bank), product(transposed(operator), operator));
    }

    private static void solve(Bench bench, FrequencySolve solve, double[][] gram) {
        for (double rho : new double[] {0.6, 5}) {
            double[][] right = bench.gaussian(2, gram.length);
            Matrix out = bench.output(2, gram.length);
            solve.apply(rho, bench.input(right), out);
            double[][] solution = product(
                    right, inverse(matrix(gram.length, gram.length, (i, j) -> gram[i][j] + (i == j ? rho : 0))));
            bench.expect(out, solution, 512);

            double[][] before = bench.gaussian(2, gram.length);
            Matrix multipliers = bench.guarded(before);
            Matrix drive = bench.output(2, gram.length);
            solve.advance(
                    rho, bench.input(matrix(2, gram.length, (i, j) -> right[i][j] - before[i][j])), multipliers, drive);
            bench.expect(drive, solution, 512);
            bench.expect(multipliers, matrix(2, gram.length, (i, j) -> before[i][j] - rho * solution[i][j]), 512);
        }
    }

    /** Eliminates on [A, I], for a positive definite A. */
    private static double[][] inverse(double[][] a) {
        int n = a.length;
        double[][] both = matrix(n, 2 * n, (i, j) -> j < n ? a[i][j] : i == j - n ? 1 : 0);
        for (int k = 0; k < n; k++) {
            double[] pivot = both[k].clone();
            for (int i = 0; i < n; i++) {
                double factor = (both[i][k] - (i == k ? 1 : 0)) / pivot[k];
                for (int j = 0; j < 2 * n; j++) {
                    both[i][j] -= factor * pivot[j];
                }
            }
        }
        return matrix(n, n, (i, j) -> both[i][n + j]);
    }
}
