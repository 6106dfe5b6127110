package dev.sarm.spi;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Tasks that their owner and any helpers claim in order. Every thread that takes part holds a core. */
final class Job {
    private static final ThreadLocal<@Nullable Job> CURRENT = new ThreadLocal<>();

    private final @Nullable Job outer;
    private final Team team;
    private final Thread owner = Thread.currentThread();
    private final int tasks;
    private final IntConsumer task;
    private final AtomicInteger next = new AtomicInteger();
    private final AtomicInteger guests = new AtomicInteger();
    private volatile boolean ownerParked;
    private volatile @Nullable Throwable failure;
    private int failedTask = Integer.MAX_VALUE;

    /** The jobs of one call share its caller, and the seats that its limit on threads leaves for helpers. */
    private record Team(Thread caller, int threads, Semaphore seats) {
        Team(Thread caller, int threads) {
            this(caller, threads, new Semaphore(threads - 1));
        }
    }

    /** A job of this thread's, which a task of the outer job started. */
    Job(@Nullable Job outer, int threads, int tasks, IntConsumer task) {
        this.outer = outer;
        this.tasks = tasks;
        this.task = task;
        team = outer == null
                ? new Team(owner, threads)
                : threads < outer.team.threads ? new Team(outer.team.caller, threads) : outer.team;
    }

    /** The job whose task this thread is running. */
    static @Nullable Job current() {
        return CURRENT.get();
    }

    /** The owner's part: works until no task is left, waits for those that others took, and throws any failure. */
    void complete() {
        if (tasks > 1) {
            Cores.OPEN_JOBS.add(this);
            for (Job above = outer; above != null; above = above.outer) {
                above.wakeOwner();
            }
        }
        work();
        if (tasks > 1) {
            Cores.OPEN_JOBS.remove(this);
            awaitGuests();
        }
        if (failure instanceof RuntimeException exception) {
            throw exception;
        }
        if (failure instanceof Error error) {
            throw error;
        }
    }

    boolean needsHelp() {
        return next.get() < tasks && team.seats.availablePermits() > 0;
    }

    /** A helper's part. Returns false if the job has no task or no seat for it. */
    boolean help(Runnable onJoining) {
        if (!needsHelp() || !team.seats.tryAcquire()) {
            return false;
        }
        onJoining.run();
        visit();
        team.seats.release();
        return true;
    }

    private void visit() {
        guests.incrementAndGet();
        work();
        if (guests.decrementAndGet() == 0) {
            wakeOwner();
        }
    }

    private void work() {
        Job before = CURRENT.get();
        int index = 0;
        try {
            CURRENT.set(this);
            while ((index = next.getAndIncrement()) < tasks) {
                cancelIfInterrupted();
                Cores.recruitFor(this);
                task.accept(index);
            }
        } catch (RuntimeException | Error thrown) {
            fail(index, thrown);
        } finally {
            CURRENT.set(before);
        }
    }

    void cancelIfInterrupted() {
        if (team.caller.isInterrupted()) {
            throw ThreadBudget.cancelled();
        }
    }

    private synchronized void fail(int index, Throwable thrown) {
        next.set(tasks);
        if (index < failedTask) {
            failedTask = index;
            failure = thrown;
        }
    }

    /** Meanwhile helps only with work that the guests start, since other work might need a lock that this thread holds. */
    private void awaitGuests() {
        long idleSince = System.nanoTime();
        while (guests.get() > 0) {
            Job inner = openInnerJob();
            if (inner != null) {
                inner.visit();
                idleSince = System.nanoTime();
            } else if (System.nanoTime() - idleSince < Cores.SPIN_NANOS) {
                Thread.onSpinWait();
            } else {
                ownerParked = true;
                if (guests.get() > 0 && openInnerJob() == null) {
                    LockSupport.park(this);
                }
                ownerParked = false;
            }
        }
    }

    private @Nullable Job openInnerJob() {
        for (Job job : Cores.OPEN_JOBS) {
            if (job.next.get() < job.tasks && job.team.equals(team) && job.isWithin(this)) {
                return job;
            }
        }
        return null;
    }

    private boolean isWithin(Job other) {
        return outer != null && (outer.equals(other) || outer.isWithin(other));
    }

    private void wakeOwner() {
        if (ownerParked) {
            LockSupport.unpark(owner);
        }
    }
}
