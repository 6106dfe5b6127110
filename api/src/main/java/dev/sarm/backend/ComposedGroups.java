package dev.sarm.backend;

import dev.sarm.ops.Binary;
import dev.sarm.ops.GroupFilter;
import dev.sarm.ops.PatchSearch;
import dev.sarm.ops.Patches;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/** The references of {@link GroupOperations}, one group at a time. */
record ComposedGroups(Workspace workspace) {
    void match(PatchSearch search, Matrix guide, int[] references, int[] groups) {
        int across = search.span(guide.columns());
        int count = search.span(guide.rows()) * across;
        try (Workspace scope = workspace.scope()) {
            Matrix plane = asColumn(scope, guide);
            Matrix differences = scope.zeros(count, search.side() * search.side());
            Matrix own = scope.zeros(1, differences.columns());
            for (int group = 0; group < references.length; group++) {
                int reference = references[group];
                int first = search.first(reference, guide.rows(), guide.columns());
                int[] candidates = IntStream.range(0, count)
                        .map(i -> first + i / across * guide.columns() + i % across)
                        .toArray();
                cut(plane, pixels(candidates, search.side(), guide), differences);
                cut(plane, pixels(new int[] {reference}, search.side(), guide), own);
                scope.zip(Binary.SUBTRACT, differences, own, differences);
                scope.zip(Binary.MULTIPLY, differences, differences, differences);
                double[] distances = scope.reduceRows(Reduction.SUM, differences);
                int[] nearest = IntStream.range(0, count)
                        .boxed()
                        .sorted(Comparator.comparingDouble(i -> candidates[i] == reference ? -1 : distances[i]))
                        .limit(search.count())
                        .mapToInt(i -> candidates[i])
                        .sorted()
                        .toArray();
                System.arraycopy(nearest, 0, groups, group * nearest.length, nearest.length);
            }
        }
    }

    void filter(GroupFilter filter, int[] groups, double[] variances, Matrix pilot, Matrix noisy, Matrix sums) {
        int count = filter.count();
        int area = filter.area();
        try (Workspace scope = workspace.scope()) {
            Matrix pilots = asColumn(scope, pilot);
            Matrix noisies = asColumn(scope, noisy);
            Matrix totals = scope.zeros(pilots.rows(), 1);
            Matrix identity = scope.upload(Tensor.table(area, area, (i, j) -> i == j ? 1 : 0));
            Matrix covariance = filter.covariance().map(scope::upload).orElse(identity);
            Matrix window = scope.upload(filter.window()).reshape(1, area);
            Matrix x = scope.zeros(count, area);
            Matrix z = scope.zeros(count, area);
            Matrix filtered = scope.zeros(count, area);
            Matrix mean = scope.zeros(1, area);
            Matrix a = scope.zeros(area, area);
            Matrix g = scope.zeros(area, area);
            for (int group = 0; group < variances.length; group++) {
                int[] pixels =
                        pixels(Arrays.copyOfRange(groups, group * count, (group + 1) * count), filter.side(), sums);
                cutCentred(pilots, pixels, x, mean);
                cutCentred(noisies, pixels, z, mean);

                scope.copy(covariance, a);
                scope.syrk(1 / (count * variances[group]), x, 1, a);
                scope.zip(Binary.MULTIPLY, a, identity, g);
                double trace = scope.reduceRows(Reduction.SUM, g.reshape(1, area * area))[0];
                scope.addScaled(GroupFilter.RIDGE * trace, identity, 1, a);
                scope.cholesky(a);
                scope.copy(covariance, g);
                scope.choleskySolve(a, g);

                scope.fill(0, filtered);
                for (double coefficient : filter.gain()) {
                    scope.addScaled(coefficient, z, 1, filtered);
                    scope.gemm(Product.A_B, 1, z, g, 0, x);
                    scope.copy(x, z);
                }
                scope.zip(Binary.ADD, filtered, mean, filtered);
                scope.zip(Binary.MULTIPLY, filtered, window, filtered);
                scope.scatterAdd(filtered.reshape(pixels.length, 1), pixels, totals);
            }
            scope.addScaled(1, totals.reshape(sums.rows(), sums.columns()), 1, sums);
        }
    }

    private static Matrix asColumn(Workspace scope, Matrix plane) {
        Matrix dense = scope.zeros(plane.rows(), plane.columns());
        scope.copy(plane, dense);
        return dense.reshape(plane.rows() * plane.columns(), 1);
    }

    private static int[] pixels(int[] corners, int side, Matrix plane) {
        int toCentre = (side - 1) / 2 * (plane.columns() + 1);
        return Patches.pixels(
                Shape.of(plane.rows(), plane.columns(), 1),
                side,
                Arrays.stream(corners).map(corner -> corner + toCentre).toArray());
    }

    private void cut(Matrix column, int[] pixels, Matrix patches) {
        workspace.gather(column, pixels, patches.reshape(pixels.length, 1));
    }

    private void cutCentred(Matrix column, int[] pixels, Matrix patches, Matrix mean) {
        cut(column, pixels, patches);
        workspace.reduceColumns(Reduction.SUM, patches, mean);
        workspace.addScaled(1.0 / patches.rows(), mean, 0, mean);
        workspace.zip(Binary.SUBTRACT, patches, mean, patches);
    }
}
