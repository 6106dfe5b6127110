package dev.sarm.spi;

/** A fused kernel: prepared once with its weights resident, then run on many batches, from any thread. */
public interface Kernel extends AutoCloseable {
    /** Writes one row of output for each row of input. */
    void run(View input, View output);

    @Override
    void close();
}
