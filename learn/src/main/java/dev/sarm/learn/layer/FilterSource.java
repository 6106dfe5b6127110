package dev.sarm.learn.layer;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Spectrum;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Where a layer's filters come from. */
enum FilterSource {
    /** A dictionary of the patches. */
    LEARNED,
    /** The leading eigenvectors of the patches' second moment. */
    PCA,
    /** The directions in which classes differ most at each position, against the differences within them. */
    LDA,
    /** Gaussian noise. */
    RANDOM;

    /** The within-class scatter gets this share of its mean eigenvalue, or LDA would pick what merely never varies. */
    private static final double DAMPING = 0.01;

    /**
     * A new matrix of unit filters. More than a patch has values cannot be orthogonal, so those are learned as a
     * dictionary whatever the source.
     *
     * @param rounds of k-means, for a dictionary
     */
    Matrix filters(Workspace scope, PatchSample sample, int count, int rounds, Random random, Progress progress) {
        Matrix rows = sample.rows();
        if (this == RANDOM) {
            return scope.upload(Sampling.directions(count, rows.columns(), random));
        }
        if (this == LEARNED || count > rows.columns()) {
            Matrix unit = scope.zeros(rows.rows(), rows.columns());
            Rows.divideBy(scope, Reduction.NORM, rows, unit);
            return SphericalKMeans.learn(scope, unit, count, rounds, random, progress);
        }
        Matrix filters =
                (this == PCA ? Spectrum.ofRows(scope, rows).vectors() : discriminants(scope, sample)).rows(0, count);
        Rows.divideBy(scope, Reduction.NORM, filters, filters);
        return filters;
    }

    /** Solves B v = μ W v by whitening with W. Each vector's sign is that of its eigenvector after the whitening. */
    private static Matrix discriminants(Workspace scope, PatchSample sample) {
        Matrix between = groupMeans(scope, sample.rows(), i -> List.of(sample.places()[i], sample.classes()[i]));
        Matrix within = scope.zeros(between.rows(), between.columns());
        scope.zip(Binary.SUBTRACT, sample.rows(), between, within);
        scope.addScaled(-1, groupMeans(scope, sample.rows(), i -> sample.places()[i]), 1, between);
        // With one image in each class nothing varies within them, and the whitening must still exist.
        scope.addScaled(DAMPING, between, 1, within);
        Matrix whitening = Spectrum.ofRows(scope, within).whitening(scope, DAMPING);
        Matrix directions = Spectrum.ofRows(scope, scope.multiply(Product.A_BT, between, whitening))
                .vectors();
        return scope.multiply(Product.A_B, directions, whitening);
    }

    /** For each row, the mean of the rows with the same key. */
    private static Matrix groupMeans(Workspace scope, Matrix rows, IntFunction<Object> key) {
        Map<Object, Integer> numbers = new HashMap<>();
        int[] groups = IntStream.range(0, rows.rows())
                .map(i -> numbers.computeIfAbsent(key.apply(i), fresh -> numbers.size()))
                .toArray();
        double[] sizes = new double[numbers.size()];
        Arrays.stream(groups).forEach(group -> sizes[group]++);
        Matrix means = scope.zeros(sizes.length, rows.columns());
        scope.scatterAdd(rows, groups, means);
        Rows.scale(scope, means, Arrays.stream(sizes).map(size -> 1 / size).toArray());
        return scope.select(means, groups);
    }
}
