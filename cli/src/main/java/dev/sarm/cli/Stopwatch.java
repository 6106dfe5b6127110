package dev.sarm.cli;

import java.util.function.Supplier;

/** Adds up the time spent on computing, without that spent on files. */
final class Stopwatch {
    private long nanos;

    <T> T time(Supplier<T> work) {
        long start = System.nanoTime();
        T result = work.get();
        nanos += System.nanoTime() - start;
        return result;
    }

    void time(Runnable work) {
        long spent = elapsed(work); // Before nanos is read, since the work may exclude some of itself.
        nanos += spent;
    }

    /** Leaves out some work that happens within timed work. */
    void exclude(Runnable work) {
        nanos -= elapsed(work);
    }

    private static long elapsed(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return System.nanoTime() - start;
    }

    double seconds() {
        return nanos / 1e9;
    }
}
