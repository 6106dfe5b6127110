package dev.sarm.learn.dictionary;

import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.Optional;

/**
 * Decides when a fit ends. It checks the error whenever the rounds have grown by half. Once that has gained little, the
 * fit gets a last stretch in which its steps shrink.
 */
final class Stopping {
    /** The same signals judge every time, so few are enough to tell a change. */
    static final int JUDGES = 2048;

    private static final String STATE = "stopping";
    private static final int FIRST_CHECK = 16;
    private static final double GROWTH = 1.5;

    /** The share of the squared error that a stretch must take off: at first, once the signals repeat, and with a time limit. */
    private static final double LEAST_GAIN = 0.02;

    private static final double LEAST_REPEATED_GAIN = 0.06;
    private static final double LEAST_GAIN_IN_TIME = 0.002;

    /** So many rounds count as a first pass, however few the signals are. */
    private static final int LEAST_PASS = 50;

    /** The share of all rounds that the last stretch has. */
    private static final double LAST_SHARE = 0.33;

    private static final int MOST_PASSES = 20;
    private static final int LEAST_BOUND = 200;

    private final boolean timed;
    private final int roundsPerPass;
    private int nextCheck = FIRST_CHECK;

    /** The typical norm of a residual at the last check, or 0 before the first. */
    private double lastError;

    private boolean stalled;

    Stopping(boolean timed, int roundsPerPass, Optional<Checkpoint> from) {
        this.timed = timed;
        this.roundsPerPass = roundsPerPass;
        from.ifPresent(checkpoint -> {
            Tensor stored = checkpoint.weights().get(STATE, 3);
            nextCheck = (int) stored.get(0);
            lastError = stored.get(1);
            stalled = stored.get(2) > 0;
        });
    }

    static int mostRounds(int roundsPerPass) {
        return (int) Math.min(Integer.MAX_VALUE, Math.max(LEAST_BOUND, (long) MOST_PASSES * roundsPerPass));
    }

    /** The share of its full size that a step has. */
    static double stepShare(int round, int remaining) {
        return Math.min(1, (remaining + 1) / (LAST_SHARE * (round + 1.0 + remaining)));
    }

    /** How many rounds the fit has, unless a check extends it. */
    int rounds() {
        return (int) Math.ceil(nextCheck / (1 - LAST_SHARE));
    }

    boolean checksAfter(int rounds) {
        return rounds == nextCheck;
    }

    /** Whether shortened codes have ceased to teach, so that the fit needs whole ones. */
    boolean hasStalled() {
        return stalled;
    }

    /** A stretch of shortened codes that gains next to nothing does not end the fit, since whole ones may gain more. */
    void hear(double error, boolean shortened) {
        boolean stalls = shortened && !gained(error, LEAST_GAIN);
        stalled |= stalls;
        double leastGain = timed
                ? LEAST_GAIN_IN_TIME
                : nextCheck < Math.max(LEAST_PASS, roundsPerPass) ? LEAST_GAIN : LEAST_REPEATED_GAIN;
        if (stalls || gained(error, leastGain)) {
            nextCheck = (int) (GROWTH * nextCheck);
        }
        lastError = error;
    }

    private boolean gained(double error, double share) {
        return error > 0 && (lastError == 0 || error < Math.sqrt(1 - share) * lastError);
    }

    void saveTo(Map<String, Tensor> arrays) {
        arrays.put(STATE, Tensor.of(new double[] {nextCheck, lastError, stalled ? 1 : 0}, 3));
    }
}
