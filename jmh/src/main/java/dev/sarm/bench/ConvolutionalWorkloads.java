package dev.sarm.bench;

import dev.sarm.learn.Options;
import dev.sarm.learn.coding.ConvArm;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.ConvLearner;
import dev.sarm.learn.dictionary.Start;
import dev.sarm.ops.Boundary;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;

/** The convolutional workloads, with circular borders as the peers have, from heap input to heap output. */
record ConvolutionalWorkloads(Options options) {
    private static final int MOST_LEARNING_ROUNDS = 2000;

    /** Preparing the filters' spectra is timed too, as it is for the peers. */
    Map<String, Double> code(Tensor images, Dictionary filters, double lambda, double rho, int steps) {
        ConvArm arm = ConvArm.withLambda(lambda).rho(rho).iterations(steps - 1).boundary(Boundary.CIRCULAR);
        Timed<Tensor> timed = Timed.of(() -> arm.encodeDense(filters, Samples.of(images), options));
        return Map.of("seconds", timed.seconds(), "objective", objective(arm, images, filters, timed.result()));
    }

    /** The shortest fit that reaches an objective, with the rounds going up by a quarter. */
    Map<String, Double> learn(Tensor images, Dictionary start, double lambda, double wantedObjective) {
        for (int rounds = 8; ; rounds += rounds / 4) {
            ConvLearner learner = ConvLearner.builder()
                    .start(Start.from(start))
                    .lambda(lambda)
                    .rounds(rounds)
                    .options(options)
                    .build();
            double objective = score(images, learner.fit(images), lambda);
            if (objective <= wantedObjective || wantedObjective == 0 || rounds > MOST_LEARNING_ROUNDS) {
                return Map.of(
                        "seconds",
                        Timed.of(() -> learner.fit(images)).seconds(),
                        "objective",
                        objective,
                        "rounds",
                        (double) rounds);
            }
        }
    }

    /** 100 signed steps as for the peer, but at its first ρ throughout and with no over-relaxation. */
    private double score(Tensor images, Dictionary filters, double lambda) {
        ConvArm arm = ConvArm.withLambda(lambda)
                .signed()
                .rho(50 * lambda + 1)
                .iterations(99)
                .boundary(Boundary.CIRCULAR);
        return objective(arm, images, filters, arm.encodeDense(filters, Samples.of(images), options));
    }

    private double objective(ConvArm arm, Tensor images, Dictionary filters, Tensor codes) {
        double[] pixels = images.toDoubleArray();
        double[] fitted = arm.reconstruct(
                        filters, codes, Options.on(options.backend().withDType(DType.FLOAT64)))
                .toDoubleArray();
        double error = IntStream.range(0, pixels.length)
                .mapToDouble(i -> Math.pow(pixels[i] - fitted[i], 2))
                .sum();
        return 0.5 * error
                + arm.lambda()
                        * Arrays.stream(codes.toDoubleArray()).map(Math::abs).sum();
    }
}
