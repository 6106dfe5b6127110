package dev.sarm.spi;

import java.util.concurrent.CancellationException;
import java.util.function.IntConsumer;

/** The one budget of computing threads: however many callers there are, no more threads work than there are cores. */
public final class ThreadBudget {
    /** OpenBLAS is built for at most 64 concurrent callers. */
    public static final int CORES = Math.min(Runtime.getRuntime().availableProcessors(), 64);

    private static final ThreadLocal<Runner> STAND_IN = new ThreadLocal<>();

    private ThreadBudget() {}

    /**
     * Runs tasks 0 to {@code tasks} − 1 on the caller and on idle cores. Tasks that a task starts spread too, and all of
     * them together use at most so many threads. If tasks fail, the failure of the lowest is thrown once all running ones
     * have ended.
     *
     * @throws CancellationException if the caller is interrupted
     */
    public static void run(int threads, int tasks, IntConsumer task) {
        boolean spreads = threads > 1 && tasks > 1;
        Job outer = Job.current();
        if (outer == null) {
            Cores.acquire();
            try {
                new Job(null, threads, 1, only -> run(threads, tasks, task)).complete();
            } finally {
                Cores.release();
            }
        } else if (!spreads) {
            for (int index = 0; index < tasks; index++) {
                outer.cancelIfInterrupted();
                task.accept(index);
            }
        } else if (STAND_IN.get() != null) {
            STAND_IN.get().run(tasks, task);
        } else {
            new Job(outer, threads, tasks, task).complete();
        }
    }

    /** As {@link #run}, on the pieces of a total, of which all but the last have the given size. */
    public static void runPieces(int threads, int total, int size, RangeTask task) {
        run(threads, Math.ceilDiv(total, size), task.onPiece(total, size));
    }

    /** About how many threads tasks started from here would get, for work whose results do not depend on how it is cut. */
    public static int available(int threads) {
        return Job.current() == null ? threads : Math.min(threads, 1 + Cores.spare());
    }

    /** Runs tasks that could run at once. */
    public interface Runner {
        void run(int tasks, IntConsumer task);
    }

    /** Does some work on this thread with a runner in place of the cores, for instance one that times each task. */
    public static void runWith(Runner standIn, Runnable work) {
        STAND_IN.set(standIn);
        try {
            work.run();
        } finally {
            STAND_IN.remove();
        }
    }

    /** For work that needs no core, as on a GPU, but must end as this budget's does. */
    public static void cancelIfInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            throw cancelled();
        }
    }

    static CancellationException cancelled() {
        return new CancellationException("the computation was interrupted");
    }
}
