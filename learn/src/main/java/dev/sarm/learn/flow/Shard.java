package dev.sarm.learn.flow;

import dev.sarm.backend.Matrix;
import dev.sarm.learn.support.Sampling;
import dev.sarm.tensor.Tensor;
import java.util.Random;
import java.util.function.LongFunction;

/**
 * One part of the training samples. A worker on it lives as long as the workspace of its features.
 *
 * @param first whether it is the part that answers where one is enough
 * @param total the samples in all parts
 * @param random gives the random choices for a numbered piece of work
 */
public record Shard(Features features, boolean first, long total, LongFunction<Random> random) {
    /** All samples as one part. Its work is never done twice, so one sequence serves every piece. */
    public static Shard whole(Features features, Random random) {
        return new Shard(features, true, features.count(), piece -> random);
    }

    /** A part whose work may be done again elsewhere, so that each piece has random choices of its own. */
    public static Shard of(Features features, int index, boolean first, long total, long seed) {
        return new Shard(
                features,
                first,
                total,
                piece -> Sampling.stream(Sampling.stream(seed, index).nextLong(), piece));
    }

    /** This part's weight in a mean over all samples. */
    public double share() {
        return (double) features.count() / total;
    }

    /** A matrix times this part's share, which it overwrites. */
    public Tensor weighed(Matrix values) {
        features.workspace().addScaled(share(), values, 0, values);
        return features.workspace().download(values);
    }
}
