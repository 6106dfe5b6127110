package dev.sarm.learn.coding;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.Options;
import dev.sarm.learn.Progress;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Pipeline;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.DoubleUnaryOperator;

/** Sets a λ from the share of zeros wanted, which unlike λ itself does not depend on the data's units. */
final class ShareOfZeros {
    /** The search is on a logarithmic scale, from the bound down by this factor. */
    private static final double RANGE = 1e-9;

    private static final int BISECTIONS = 14;

    private ShareOfZeros() {}

    /** Runs a calibration on samples, in a workspace of its own. */
    static <T> T on(Samples samples, Options options, BiFunction<Features, Random, T> calibration) {
        MaskedSamples.requireNone(samples);
        require(samples.count() > 0, "there are no signals to set lambda by");
        try (Workspace workspace = options.backend().open()) {
            return calibration.apply(
                    new Pipeline(workspace, samples.shape(), List.of()).over(samples, Progress.NONE),
                    new Random(options.seed()));
        }
    }

    /** The λ up to a bound that gives the share, by bisection. It is next to 0 if every λ gives more zeros. */
    static double find(double share, double most, DoubleUnaryOperator densityAt) {
        require(share >= 0 && share < 1, "the share of zeros must be from 0 to below 1, not %s", share);
        double low = most * RANGE;
        double high = most;
        for (int round = 0; round < BISECTIONS; round++) {
            double middle = Math.sqrt(low) * Math.sqrt(high);
            if (1 - densityAt.applyAsDouble(middle) < share) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
