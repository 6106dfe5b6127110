package dev.sarm.learn.restore;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Spectrum;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;

/**
 * The deviation of white noise, from the eigenvalues of the patches' covariance (Chen, Zhu and Heng, 2015). The picture
 * lies in a few directions. The others hold noise alone, whose eigenvalues have their mean at their median.
 */
final class NoiseLevel {
    private static final int PATCHES = 20_000;

    private NoiseLevel() {}

    static double of(Workspace workspace, Planes image, Random random) {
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
