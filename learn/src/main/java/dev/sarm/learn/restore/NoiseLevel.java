package dev.sarm.learn.restore;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Spectrum;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;

/** The deviation of an image's noise. */
final class NoiseLevel {
    private static final int PATCHES = 20_000;

    private static final double FLATTEST = 0.04;
    private static final double NEXT_FLATTEST = 0.2;

    /** With white noise the two estimates agree within this factor, unless the whole picture is texture. */
    private static final double AGREEMENT = 1.3;

    private static final double WIDEST_GAP = 5;

    private NoiseLevel() {}

    /** The estimate for white noise is the more exact, but sees only the weakest directions, which a JPEG leaves empty. */
    static double of(Workspace workspace, Planes image, Random random) {
        double white = white(workspace, image, random);
        FlatBlocks blocks = new FlatBlocks(image, random);
        double floor = blocks.deviation(0, FLATTEST);
        // Noise is as strong in the next blocks, and texture is stronger, so growth calls for a wider gap.
        double growth = Math.max(1, blocks.deviation(FLATTEST, NEXT_FLATTEST) / floor);
        return floor > Math.min(WIDEST_GAP, AGREEMENT * Math.pow(growth, 3)) * white ? floor : white;
    }

    /**
     * From the eigenvalues of the patches' covariance (Chen, Zhu and Heng, 2015). The picture lies in a few directions.
     * The others hold noise alone, whose eigenvalues have their mean at their median.
     */
    private static double white(Workspace workspace, Planes image, Random random) {
        // Blank borders and burnt-out areas have lost their noise.
        Tensor patches = image.patches(image.sample(PATCHES, random), 0);
        int rank = Math.min(patches.shape().extent(0), image.length() - image.values.length);
        if (rank == 0) {
            return 0;
        }
        try (Workspace scope = workspace.scope()) {
            Matrix rows = scope.upload(patches);
            double unit = Rows.largestNorm(scope, rows);
            scope.addScaled(1 / unit, rows, 0, rows);
            double[] values = Spectrum.ofRows(scope, rows).values();
            // In a small picture, noise alone spreads the eigenvalues this far (Marchenko and Pastur).
            double reach = Math.pow(1 + Math.sqrt((double) rank / rows.rows()), 2);
            for (int first = 0; ; first++) {
                double mean = Arrays.stream(values, first, rank).average().orElseThrow();
                if (mean <= values[(first + rank - 1) / 2] || values[first] <= reach * mean) {
                    return unit * Math.sqrt(mean);
                }
            }
        }
    }
}
