package dev.sarm.learn.flow;

import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Tensor;
import java.util.Map;

/**
 * Training samples in parts, here or on other machines. A learner asks every part for the same statistics, as named
 * arrays, and gets their sum.
 */
public interface Shards {
    /** Answers for one part. It may keep what it has computed, but a new one must give the same answer to the same job. */
    @FunctionalInterface
    interface Worker {
        Map<String, Tensor> run(String job, Weights arguments);
    }

    /** The samples in all parts. */
    long samples();

    int parts();

    /** The sum of the parts' answers. An array that an answer leaves out counts as zeros. */
    Weights sum(String job, Map<String, Tensor> arguments);

    /** All samples as one part, in this process. */
    static Shards of(int samples, Worker worker) {
        return new Shards() {
            @Override
            public long samples() {
                return samples;
            }

            @Override
            public int parts() {
                return 1;
            }

            @Override
            public Weights sum(String job, Map<String, Tensor> arguments) {
                return new Weights("", worker.run(job, new Weights("", arguments)));
            }
        };
    }
}
