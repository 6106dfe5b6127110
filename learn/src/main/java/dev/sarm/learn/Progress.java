package dev.sarm.learn;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/** Hears how far a long computation has come. Calls may come from any thread, but never two at once. */
@FunctionalInterface
public interface Progress {
    Progress NONE = (stage, done, total) -> {};

    void update(String stage, long done, long total);

    /** Begins a stage, and returns a function that adds finished work to it from any thread. */
    default LongConsumer begin(String stage, long total) {
        update(stage, 0, total);
        AtomicLong done = new AtomicLong();
        return more -> {
            synchronized (done) {
                update(stage, done.addAndGet(more), total);
            }
        };
    }
}
