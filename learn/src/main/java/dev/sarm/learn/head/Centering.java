package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.spi.Counts;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The form in which the solver sees features: less their mean, with one more column of constants that carries the bias.
 *
 * @param spread the root of the features' total variance, and the value of that column
 * @param sample the first few thousand samples in this form, on which the mean and the spread were measured
 */
record Centering(Matrix mean, double spread, Matrix sample) {
    private static final int SAMPLE_ROWS = 4096;
    private static final int SAMPLE_VALUES = 1 << 25;

    static Centering measure(Workspace workspace, FeatureCache cache) {
        int size = cache.columns();
        int blocks = Math.min(
                cache.blocks(),
                Counts.pieces(Math.max(1, Math.min(SAMPLE_ROWS, SAMPLE_VALUES / size)), cache.blockRows()));
        Matrix sample =
                workspace.zeros(IntStream.range(0, blocks).map(cache::rows).sum(), size + 1);
        Matrix features = sample.columns(0, size);
        workspace.parallel(
                blocks, block -> cache.load(block, features.rows(block * cache.blockRows(), cache.rows(block))));
        Matrix mean = Rows.center(workspace, features);
        double variance = Arrays.stream(Rows.norms(workspace, features))
                .map(norm -> norm * norm)
                .average()
                .orElseThrow();
        double spread = variance > 0 ? Math.sqrt(variance) : 1;
        workspace.fill(spread, sample.columns(size, 1));
        return new Centering(mean, spread, sample);
    }
}
