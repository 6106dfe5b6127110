package dev.sarm.learn.dictionary;

import java.time.Duration;
import java.util.Optional;

/** Tells from the rounds so far how many more fit into a time limit. */
final class Pace {
    private final Optional<Duration> limit;
    private final long began;
    private final long firstRound = System.nanoTime();

    /** Make it just before the first round. The limit counts from {@code began}, on {@link System#nanoTime}. */
    Pace(Optional<Duration> limit, long began) {
        this.limit = limit;
        this.began = began;
    }

    long roundsLeft(int done) {
        if (limit.isEmpty() || done == 0) {
            return Integer.MAX_VALUE;
        }
        long now = System.nanoTime();
        Duration left = limit.get().minusNanos(now - began);
        double perRound = Math.max(1, now - firstRound) / 1e9 / done;
        return (int) Math.max(0, (left.getSeconds() + left.getNano() / 1e9) / perRound);
    }
}
