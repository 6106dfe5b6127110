package dev.sarm.spi;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Working memory for tasks: each item serves one task at a time, and there are no more items than concurrent tasks. */
public final class ScratchPool<T> {
    private final Deque<T> idle = new ConcurrentLinkedDeque<>();
    private final Supplier<T> factory;

    public ScratchPool(Supplier<T> factory) {
        this.factory = factory;
    }

    /** Runs the task with an item of its own, which holds whatever its last user left in it. */
    public void use(Consumer<T> task) {
        T item = idle.pollFirst();
        if (item == null) {
            item = factory.get();
        }
        try {
            task.accept(item);
        } finally {
            idle.addFirst(item);
        }
    }
}
