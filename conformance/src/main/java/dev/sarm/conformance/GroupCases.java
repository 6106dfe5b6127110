package dev.sarm.conformance;

import dev.sarm.backend.Matrix;
import dev.sarm.ops.GroupFilter;
import dev.sarm.ops.PatchSearch;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Matching and filtering groups of patches. */
final class GroupCases {
    /** The height and width of the plane, and the side, reach and count of the search. */
    private static final int[][] SIZES = {
        {1, 1, 1, 1, 1},
        {1, 9, 1, 2, 3},
        {7, 3, 3, 4, 5},
        {9, 21, 2, 9, 7},
        {13, 12, 5, 3, 30},
        {12, 44, 8, 17, 10},
        {11, 13, 9, 2, 6}
    };

    private GroupCases() {}

    static List<Case> all() {
        List<Case> cases = new ArrayList<>();
        for (int[] size : SIZES) {
            PatchSearch search = new PatchSearch(size[2], size[3], size[4]);
            for (int levels : new int[] {1, 2, 50}) {
                cases.add(new Case(
                        "match " + Shape.of(size) + " on " + levels + " levels",
                        bench -> match(bench, size[0], size[1], search, levels)));
            }
            for (boolean white : new boolean[] {true, false}) {
                cases.add(new Case(
                        "filter groups " + Shape.of(size) + (white ? " white" : " coloured"),
                        bench -> filter(bench, size[0], size[1], search, white)));
            }
        }
        return cases;
    }

    private static int[] corners(Bench bench, int height, int width, int side, int count) {
        int[] corners = new int[count];
        Arrays.setAll(
                corners, i -> bench.random.nextInt(height - side + 1) * width + bench.random.nextInt(width - side + 1));
        corners[0] = 0;
        corners[count - 1] = (height - side) * width + width - side;
        return corners;
    }

    private static double[] patch(double[][] plane, int corner, int side) {
        int width = plane[0].length;
        return Reference.flat(Reference.matrix(side, side, (y, x) -> plane[corner / width + y][corner % width + x]));
    }

    /** Whole numbers make the distances exact, and few levels make many of them equal. */
    private static void match(Bench bench, int height, int width, PatchSearch search, int levels) {
        int side = search.side();
        double[][] guide = Reference.matrix(height, width, (y, x) -> bench.random.nextInt(levels));
        int[] references = corners(bench, height, width, side, 4);
        List<Integer> expected = new ArrayList<>();
        for (int reference : references) {
            double[] own = patch(guide, reference, side);
            List<Integer> candidates = new ArrayList<>();
            for (int y : around(reference / width, height - side, search.reach())) {
                for (int x : around(reference % width, width - side, search.reach())) {
                    candidates.add(y * width + x);
                }
            }
            candidates.sort(Comparator.comparingDouble(corner -> {
                double[] other = patch(guide, corner, side);
                return corner == reference
                        ? Double.NEGATIVE_INFINITY
                        : Reference.dot(other, other) - 2 * Reference.dot(other, own);
            }));
            candidates.stream().limit(search.count()).sorted().forEach(expected::add);
        }
        int[] found = bench.workspace.groups().match(search, bench.input(guide), references);
        bench.expect(
                Arrays.stream(found).asDoubleStream().toArray(),
                expected.stream().mapToDouble(corner -> corner).toArray(),
                0);
    }

    /** The 2 · reach positions from 0 to the last that are nearest to half a step before the given one. */
    private static List<Integer> around(int position, int last, int reach) {
        return IntStream.rangeClosed(0, last)
                .boxed()
                .sorted(Comparator.comparingDouble(other -> Math.abs(other - position + 0.5)))
                .limit(2L * reach)
                .sorted()
                .toList();
    }

    private static void filter(Bench bench, int height, int width, PatchSearch search, boolean white) {
        int side = search.side();
        int area = side * side;
        int count = search.count();
        double[][] pilot = bench.gaussian(height, width);
        double[][] noisy = bench.gaussian(height, width);
        double[][] expected = bench.gaussian(height, width);
        Matrix sums = bench.guarded(expected);
        double[][] covariance = Reference.matrix(area, area, (i, j) -> Math.pow(white ? 0 : 0.5, Math.abs(i - j)));
        GroupFilter filter = new GroupFilter(
                bench.gaussianTensor(side, side),
                count,
                white ? Optional.empty() : Optional.of(Tensor.of(Reference.flat(covariance), area, area)),
                white ? List.of(1.0, -3.0) : List.of(1.0, 0.5, -3.0, 2.0));
        double[] variances = {0.5, 2};
        int[] groups = corners(bench, height, width, side, variances.length * count);
        for (int group = 0; group < variances.length; group++) {
            int[] corners = Arrays.copyOfRange(groups, group * count, (group + 1) * count);
            double[][] z = patches(noisy, corners, side);
            double[][] g = noiseShares(centred(patches(pilot, corners, side)), variances[group], covariance);
            double[][] term = centred(z);
            double[][] filtered = Reference.matrix(count, area, (i, j) -> mean(z, j));
            for (double coefficient : filter.gain()) {
                for (int i = 0; i < count * area; i++) {
                    filtered[i / area][i % area] += coefficient * term[i / area][i % area];
                }
                term = Reference.product(term, g);
            }
            for (int i = 0; i < count; i++) {
                for (int j = 0; j < area; j++) {
                    expected[corners[i] / width + j / side][corners[i] % width + j % side] +=
                            filter.window().get(j / side, j % side) * filtered[i][j];
                }
            }
        }
        bench.workspace.groups().filter(filter, groups, variances, bench.input(pilot), bench.input(noisy), sums);
        bench.expect(sums, expected, 300);
    }

    private static double[][] patches(double[][] plane, int[] corners, int side) {
        return Arrays.stream(corners)
                .mapToObj(corner -> patch(plane, corner, side))
                .toArray(double[][]::new);
    }

    private static double mean(double[][] rows, int column) {
        return Arrays.stream(rows).mapToDouble(row -> row[column]).average().orElseThrow();
    }

    private static double[][] centred(double[][] rows) {
        return Reference.matrix(rows.length, rows[0].length, (i, j) -> rows[i][j] - mean(rows, j));
    }

    /** G of the filter's formula, by elimination on [A Σ]. */
    private static double[][] noiseShares(double[][] x, double variance, double[][] covariance) {
        int area = covariance.length;
        double[][] gram = Reference.product(Reference.transposed(x), x);
        double[][] both = Reference.matrix(
                area,
                2 * area,
                (i, j) -> covariance[i][j % area] + (j < area ? gram[i][j] / (x.length * variance) : 0));
        double trace = IntStream.range(0, area).mapToDouble(i -> both[i][i]).sum();
        IntStream.range(0, area).forEach(i -> both[i][i] += GroupFilter.RIDGE * trace);
        for (int pivot = 0; pivot < area; pivot++) {
            for (int i = 0; i < area; i++) {
                double factor = i == pivot ? 0 : both[i][pivot] / both[pivot][pivot];
                for (int j = 0; j < 2 * area; j++) {
                    both[i][j] -= factor * both[pivot][j];
                }
            }
        }
        return Reference.matrix(area, area, (i, j) -> both[i][area + j] / both[i][i]);
    }
}
