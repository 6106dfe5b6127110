package dev.sarm.spi;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** A permit for each core, and the helper threads that take idle ones to the jobs that have tasks left. */
final class Cores {
    /** Waking a thread takes about this long, so one that runs out of work looks for more as long before it sleeps. */
    static final long SPIN_NANOS = 50_000;

    /** Oldest first, which puts large outer tasks before small inner ones. */
    static final Queue<Job> OPEN_JOBS = new ConcurrentLinkedQueue<>();

    /** Each thread that joins a job starts up to so many more, so no single one has to wake them all. */
    private static final int FAN_OUT = 2;

    private static final Semaphore IDLE = new Semaphore(ThreadBudget.CORES);

    /** The helpers that hold a core and have no job. */
    private static final AtomicInteger SEARCHING = new AtomicInteger();

    private static final ExecutorService HELPERS = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "sarm-worker");
        thread.setDaemon(true);
        return thread;
    });

    private Cores() {}

    /** Waits for a core, for a caller. */
    static void acquire() {
        try {
            IDLE.acquire();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw ThreadBudget.cancelled();
        }
    }

    static void release() {
        IDLE.release();
    }

    static int spare() {
        return IDLE.availablePermits() + SEARCHING.get();
    }

    static void recruitFor(Job job) {
        while (SEARCHING.get() < FAN_OUT && job.needsHelp() && takeIdleCore()) {
            SEARCHING.incrementAndGet();
            try {
                HELPERS.execute(Cores::serve);
            } catch (RuntimeException | Error noThread) {
                SEARCHING.decrementAndGet();
                release();
                throw noThread;
            }
        }
    }

    /** Callers that wait for a core come before helpers. */
    private static boolean takeIdleCore() {
        return !IDLE.hasQueuedThreads() && IDLE.tryAcquire();
    }

    private static void serve() {
        try {
            long idleSince = System.nanoTime();
            while (!IDLE.hasQueuedThreads()) {
                if (helpOldest()) {
                    idleSince = System.nanoTime();
                } else if (System.nanoTime() - idleSince > SPIN_NANOS) {
                    break;
                }
                Thread.onSpinWait();
            }
        } finally {
            SEARCHING.decrementAndGet();
            release();
        }
        OPEN_JOBS.forEach(Cores::recruitFor); // A job that opened just now found this core taken.
    }

    private static boolean helpOldest() {
        for (Job job : OPEN_JOBS) {
            if (job.help(SEARCHING::decrementAndGet)) {
                SEARCHING.incrementAndGet();
                return true;
            }
        }
        return false;
    }
}
