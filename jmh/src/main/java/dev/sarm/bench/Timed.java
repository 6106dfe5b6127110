package dev.sarm.bench;

import java.lang.management.ManagementFactory;
import java.util.Comparator;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The best of three warm runs, as in {@code peers.py}, and a result. */
record Timed<T>(double seconds, T result) {
    static final double WINDOW_SECONDS = 0.7;

    /** The JIT compiler has finished once it takes under a fiftieth of a window of time. */
    private static final int QUIET = 50;

    /** One quiet window says little, since a compilation is counted only when it ends. */
    private static final int QUIET_WINDOWS = 3;

    private static final int MOST_WINDOWS = 10;

    static <T> Timed<T> of(Supplier<T> job) {
        return of(job, WINDOW_SECONDS);
    }

    static <T> Timed<T> of(Supplier<T> job, double windowSeconds) {
        warmUp(job, windowSeconds);
        return Stream.generate(() -> once(job))
                .limit(3)
                .min(Comparator.comparingDouble(Timed::seconds))
                .orElseThrow();
    }

    static void warmUp(Supplier<?> job, double windowSeconds) {
        long window = (long) (windowSeconds * 1e9);
        long begin = System.nanoTime();
        int quiet = 0;
        while (quiet < QUIET_WINDOWS && System.nanoTime() - begin < MOST_WINDOWS * window) {
            long compiled = compilingNanos();
            long start = System.nanoTime();
            while (System.nanoTime() - start < window) {
                Objects.requireNonNull(job.get());
            }
            quiet = QUIET * (compilingNanos() - compiled) > System.nanoTime() - start ? 0 : quiet + 1;
        }
    }

    private static long compilingNanos() {
        return 1_000_000 * ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
    }

    static <T> Timed<T> once(Supplier<T> job) {
        long start = System.nanoTime();
        T result = job.get();
        return new Timed<>((System.nanoTime() - start) / 1e9, result);
    }
}
