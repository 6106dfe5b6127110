package dev.sarm.spi;

import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is made when it is first asked for, by one thread. */
public final class Lazy<T> implements Supplier<T> {
    private final Supplier<T> factory;
    private volatile @Nullable T value;

    public Lazy(Supplier<T> factory) {
        this.factory = factory;
    }

    @Override
    public T get() {
        if (value == null) {
            // The core comes before the lock, for which the threads on all cores might be waiting.
            ThreadBudget.run(ThreadBudget.CORES, 1, only -> make());
        }
        return Objects.requireNonNull(value);
    }

    private synchronized void make() {
        if (value == null) {
            value = factory.get();
        }
    }
}
