package dev.sarm.spi;

import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The one budget of computing threads: however many callers there are, no more threads work than there are cores. */
public final class ThreadBudget {
    /** OpenBLAS is built for at most 64 concurrent callers. */
    public static final int CORES = Math.min(Runtime.getRuntime().availableProcessors(), 64);

    private static final Semaphore IDLE_CORES = new Semaphore(CORES);
    private static final ThreadLocal<Boolean> HOLDS_CORE = ThreadLocal.withInitial(() -> false);
    private static final ExecutorService HELPERS = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "sarm-worker");
        thread.setDaemon(true);
        return thread;
    });

    private ThreadBudget() {}

    /**
     * Runs tasks 0 to {@code tasks} − 1 on the caller and on idle cores. Tasks started from within a task stay on its
     * thread. If tasks fail, the failure of the lowest is thrown once all running ones have ended.
     *
     * @throws CancellationException if the caller is interrupted
     */
    public static void run(int threads, int tasks, IntConsumer task) {
        if (HOLDS_CORE.get()) {
            for (int index = 0; index < tasks; index++) {
                task.accept(index);
            }
            return;
        }
        try {
            IDLE_CORES.acquire();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw cancelled();
        }
        Job job = new Job(tasks, task);
        int helpers = 0;
        try {
            while (helpers < Math.min(threads, tasks) - 1 && IDLE_CORES.tryAcquire()) {
                helpers += job.recruit();
            }
        } finally {
            job.work();
            job.finished.acquireUninterruptibly(helpers + 1);
        }
        job.rethrow();
    }

    /** As {@link #run}, on the pieces of a total, of which all but the last have the given size. */
    public static void runPieces(int threads, int total, int size, RangeTask task) {
        run(threads, Counts.pieces(total, size), task.onPiece(total, size));
    }

    /** How many threads tasks started from here could get at most. */
    public static int available(int threads) {
        return HOLDS_CORE.get() ? 1 : threads;
    }

    /** For work that needs no core, as on a GPU, but must end as this budget's does. */
    public static void cancelIfInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            throw cancelled();
        }
    }

    private static CancellationException cancelled() {
        return new CancellationException("the computation was interrupted");
    }

    private static final class Job {
        final Semaphore finished = new Semaphore(0);
        private final Thread caller = Thread.currentThread();
        private final AtomicInteger next = new AtomicInteger();
        private final int tasks;
        private final IntConsumer task;
        private volatile @Nullable Throwable failure;
        private int failedTask = Integer.MAX_VALUE;

        Job(int tasks, IntConsumer task) {
            this.tasks = tasks;
            this.task = task;
        }

        /** Hands an acquired core to a helper, and returns the number of helpers started. */
        int recruit() {
            try {
                HELPERS.execute(this::work);
                return 1;
            } catch (RuntimeException | Error noThread) {
                IDLE_CORES.release();
                throw noThread;
            }
        }

        /** Takes tasks on an acquired core until none is left, then gives the core back. */
        void work() {
            int index = 0;
            try {
                HOLDS_CORE.set(true);
                while (failure == null && (index = next.getAndIncrement()) < tasks) {
                    if (caller.isInterrupted()) {
                        throw cancelled();
                    }
                    task.accept(index);
                }
            } catch (RuntimeException | Error thrown) {
                fail(index, thrown);
            } finally {
                HOLDS_CORE.set(false);
                IDLE_CORES.release();
                finished.release();
            }
        }

        private synchronized void fail(int index, Throwable thrown) {
            if (index < failedTask) {
                failedTask = index;
                failure = thrown;
            }
        }

        void rethrow() {
            if (failure instanceof RuntimeException exception) {
                throw exception;
            }
            if (failure instanceof Error error) {
                throw error;
            }
        }
    }
}
