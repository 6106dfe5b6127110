package dev.sarm.learn;

import dev.sarm.backend.Backend;

/**
 * How to run a fit or a model.
 *
 * @param seed decides every random choice of a fit; on one backend it gives the same bits whatever the thread count
 */
public record Options(Backend backend, long seed, Progress progress) {
    /** The preferred backend, seed 0, and no reports of progress. */
    public static Options defaults() {
        return on(Backend.preferred());
    }

    public static Options on(Backend backend) {
        return new Options(backend, 0, Progress.NONE);
    }

    public Options withSeed(long newSeed) {
        return new Options(backend, newSeed, progress);
    }

    public Options withProgress(Progress listener) {
        return new Options(backend, seed, listener);
    }
}
