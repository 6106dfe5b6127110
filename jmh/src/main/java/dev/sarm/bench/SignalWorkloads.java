package dev.sarm.bench;

import dev.sarm.learn.Options;
import dev.sarm.learn.coding.ConvLasso;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.ConvLearner;
import dev.sarm.learn.dictionary.Start;
import dev.sarm.tensor.Tensor;
import java.util.Map;

/** The workloads on one recording, with non-negative codes as the peer has, from heap input to heap output. */
record SignalWorkloads(Tensor recording, double lambda, Options options) {
    private static final int MOST_LEARNING_ROUNDS = 400;

    Map<String, Double> code(Dictionary filters) {
        Timed<Double> timed = Timed.of(() -> objective(filters));
        return Map.of("seconds", timed.seconds(), "objective", timed.result());
    }

    /** The shortest fit that reaches an objective, with the rounds doubling. The time includes coding the whole recording. */
    Map<String, Double> learn(Dictionary start, double wantedObjective) {
        for (int rounds = 10; ; rounds *= 2) {
            ConvLearner learner = ConvLearner.builder()
                    .axes(1)
                    .start(Start.from(start))
                    .lambda(lambda)
                    .nonNegative()
                    .rounds(rounds)
                    .options(options)
                    .build();
            double objective = objective(learner.fit(recording));
            if (objective <= wantedObjective || wantedObjective == 0 || rounds > MOST_LEARNING_ROUNDS) {
                double seconds =
                        Timed.of(() -> objective(learner.fit(recording))).seconds();
                return Map.of("seconds", seconds, "objective", objective, "rounds", (double) rounds);
            }
        }
    }

    private double objective(Dictionary filters) {
        return ConvLasso.withLambda(lambda)
                .nonNegative()
                .solve(filters, Samples.of(recording).recording(0), options, _ -> {})
                .objective();
    }
}
