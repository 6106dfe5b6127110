package dev.sarm.learn.flow;

import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Tensor;
import java.io.Serializable;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * Training samples in parts, here or on other machines. A learner asks every part for the same statistics, as named
 * arrays, and gets their sum.
 */
public interface Shards {
    /** What a learner asks for, with any small arguments. Each learner has a type of its own. */
    interface Job extends Serializable {}

    /** Answers for one part. It may keep what it has computed, but a new one must give the same answer to the same job. */
    @FunctionalInterface
    interface Worker {
        Map<String, Tensor> run(Job job, Weights arguments);

        /** A worker for one type of job, which refuses any other. */
        static <J extends Job> Worker of(Class<J> type, BiFunction<J, Weights, Map<String, Tensor>> answer) {
            return (job, arguments) -> answer.apply(type.cast(job), arguments);
        }
    }

    /** The samples in all parts. */
    long samples();

    int parts();

    /** The sum of the parts' answers. An array that an answer leaves out counts as zeros. */
    Weights sum(Job job, Map<String, Tensor> arguments);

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
            public Weights sum(Job job, Map<String, Tensor> arguments) {
                return new Weights("", worker.run(job, new Weights("", arguments)));
            }
        };
    }
}
