package dev.sarm.backend;

import java.util.concurrent.atomic.AtomicInteger;

/** Something on a device that is released once it is closed and no call is using it, so no race can touch freed memory. */
final class Resource {
    private static final int CLOSED = Integer.MIN_VALUE;

    /** The number of users, with the sign bit set once closed. */
    private final AtomicInteger state = new AtomicInteger();

    private final Runnable release;

    Resource(Runnable release) {
        this.release = release;
    }

    void enter() {
        if (state.getAndUpdate(users -> users < 0 ? users : users + 1) < 0) {
            throw new IllegalStateException("the workspace is closed");
        }
    }

    void leave() {
        if (state.decrementAndGet() == CLOSED) {
            release.run();
        }
    }

    void close() {
        if (state.getAndUpdate(users -> users | CLOSED) == 0) {
            release.run();
        }
    }
}
