package dev.sarm.learn.head;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Shard;
import dev.sarm.learn.flow.Shards;
import java.util.Random;

/** A head that needs only sums over the samples, so that the same code fits it on one machine and on many. */
public interface ShardedHead extends Head {
    Shards.Worker open(Shard shard, Labels labels);

    /** Fits the head from its workers' answers. */
    Fit fit(Workspace workspace, Shards shards, int features, int classes, Random random, Progress progress);

    @Override
    default Fit fit(Features features, Labels labels, Random random) {
        Shards whole = Shards.of(features.count(), open(Shard.whole(features, random), labels));
        return fit(
                features.workspace(),
                whole,
                features.shape().size(),
                labels.classes().size(),
                random,
                features.progress());
    }
}
