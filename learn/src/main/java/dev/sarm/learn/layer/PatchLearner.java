package dev.sarm.learn.layer;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Spectrum;
import dev.sarm.learn.support.Subspace;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Tensor;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Random;

/**
 * Learns a patch ARM's projection P and dictionary D from patches.
 *
 * @param components how many principal directions P keeps; with none, all
 * @param whiten the share of the mean eigenvalue that is added to each before whitening; with none, no whitening
 * @param paired whether the second half of the atoms are the negatives of the first
 * @param yuv whether colour patches get their filters for Y, U and V apart
 */
record PatchLearner(
        int atoms,
        FilterSource source,
        boolean center,
        OptionalInt components,
        OptionalDouble whiten,
        boolean paired,
        boolean yuv,
        int rounds) {
    /** The rows give Y, U and V of ITU-R BT.601 from red, green and blue. */
    static final double[][] YUV = {{0.299, 0.587, 0.114}, {-0.14713, -0.28886, 0.436}, {0.615, -0.51499, -0.10001}};

    private static final int SUBSPACE_ROUNDS = 2;

    /**
     * What was learned.
     *
     * @param projection Pᵀ: one row for each coordinate of q
     * @param sample the q of the patches that are not flat
     */
    record Learned(Matrix projection, Matrix dictionary, Matrix sample) {}

    static PatchLearner read(Settings settings, int atoms) {
        PatchLearner learner = new PatchLearner(
                atoms,
                settings.withDefault("filters", "learned").choice("filters", FilterSource.class),
                settings.withDefault("center", false).flag("center"),
                settings.optionalInteger("components", 1, 8192),
                settings.optionalNumber("whiten", 1e-4, 1e4),
                settings.withDefault("paired", false).flag("paired"),
                settings.withDefault("yuv", false).flag("yuv"),
                settings.withDefault("rounds", SphericalKMeans.ROUNDS).integer("rounds", 0, 1000));
        settings.check(!learner.paired || atoms % 2 == 0, "'paired' needs an even number of atoms");
        return learner;
    }

    private int planes(int channels) {
        return (yuv && channels == YUV.length) ? channels : 1;
    }

    /** The length of q, for patches of so many values and channels. */
    int dimension(int length, int channels) {
        return planes(channels) * Math.min(length / planes(channels), components.orElse(length));
    }

    Learned learn(Workspace scope, PatchSample patches, int channels, Random random, Progress progress) {
        int planes = planes(channels);
        if (planes == 1) {
            return learn(scope, patches, random, progress);
        }
        int length = patches.rows().columns();
        int each = dimension(length, channels) / planes;
        Matrix projection = scope.zeros(planes * each, length);
        Matrix dictionary = scope.zeros(atoms, planes * each);
        for (int plane = 0; plane < planes; plane++) {
            double[] weights = YUV[plane];
            Matrix toPlane = scope.upload(Tensor.table(
                    length / planes, length, (pixel, at) -> at / planes == pixel ? weights[at % planes] : 0));
            Learned part = learn(scope, patches.projected(scope, toPlane), random, progress);
            scope.gemm(Product.A_B, 1, part.projection, toPlane, 0, projection.rows(plane * each, each));
            scope.copy(part.dictionary, dictionary.columns(plane * each, each));
        }
        Rows.divideBy(scope, Reduction.NORM, dictionary, dictionary);
        return new Learned(
                projection,
                dictionary,
                patches.projected(scope, projection).withoutFlat(scope).rows());
    }

    private Learned learn(Workspace scope, PatchSample patches, Random random, Progress progress) {
        Matrix projection = firstProjection(scope, patches, random);
        PatchSample sample = patches.projected(scope, projection).withoutFlat(scope);
        if (whiten.isPresent()) {
            Matrix whitening = Spectrum.ofRows(scope, sample.rows()).whitening(scope, whiten.getAsDouble());
            projection = scope.multiply(Product.A_B, whitening, projection);
            sample = sample.projected(scope, whitening);
        }
        int distinct = paired ? atoms / 2 : atoms;
        Matrix dictionary = scope.zeros(atoms, projection.rows());
        scope.copy(source.filters(scope, sample, distinct, rounds, random, progress), dictionary.rows(0, distinct));
        if (paired) {
            scope.addScaled(-1, dictionary.rows(0, distinct), 0, dictionary.rows(distinct, distinct));
        }
        return new Learned(projection, dictionary, sample.rows());
    }

    private Matrix firstProjection(Workspace scope, PatchSample patches, Random random) {
        int length = patches.rows().columns();
        if (components.orElse(length) >= length) {
            return scope.upload(Tensor.table(length, length, (i, j) -> (i == j ? 1 : 0) - (center ? 1.0 / length : 0)));
        }
        Matrix basis = scope.zeros(components.getAsInt(), length);
        Subspace.find(scope, (center ? patches.centred(scope) : patches).rows(), SUBSPACE_ROUNDS, random, basis);
        return basis;
    }
}
