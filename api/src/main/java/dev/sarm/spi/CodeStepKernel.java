package dev.sarm.spi;

/** The fused form of {@code CodeStep}, with its filters resident. Any thread may run it. */
public interface CodeStepKernel extends AutoCloseable {
    void run(View drive, double threshold, boolean signed, View codes, View synthesis, View measures);

    @Override
    void close();
}
