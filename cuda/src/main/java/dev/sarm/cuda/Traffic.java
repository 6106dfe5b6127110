package dev.sarm.cuda;

import java.util.concurrent.atomic.LongAdder;

/** Counts the calls that cost microseconds each, however little they do. */
final class Traffic {
    /** Of kernels, and of the libraries' functions. */
    final LongAdder launches = new LongAdder();

    /** In either direction. */
    final LongAdder transfers = new LongAdder();

    /** For the queue to run empty. */
    final LongAdder waits = new LongAdder();
}
