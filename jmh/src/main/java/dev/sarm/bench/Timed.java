package dev.sarm.bench;

import java.util.function.Supplier;

/** The best of three warm runs, as in {@code peers.py}, and a result. */
record Timed<T>(double seconds, T result) {
    /** Long enough for the JIT compiler to finish. */
    private static final long WARM_UP_NANOS = 5_000_000_000L;

    static <T> Timed<T> of(Supplier<T> job) {
        long begin = System.nanoTime();
        T result = job.get();
        while (System.nanoTime() - begin < WARM_UP_NANOS) {
            result = job.get();
        }
        long best = Long.MAX_VALUE;
        for (int run = 0; run < 3; run++) {
            long start = System.nanoTime();
            result = job.get();
            best = Math.min(best, System.nanoTime() - start);
        }
        return new Timed<>(best / 1e9, result);
    }
}
