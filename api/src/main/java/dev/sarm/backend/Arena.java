package dev.sarm.backend;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.spi.Device;
import dev.sarm.spi.ThreadBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Owns memory and kernels on a device, and keeps them alive during the calls that use them. */
final class Arena {
    private final Device device;

    /** Stands for the device itself, which every resource holds open. */
    private final Resource connection;

    private final @Nullable Arena parent;
    private final List<Resource> resources = new ArrayList<>();
    private final List<Arena> children = new ArrayList<>();
    private volatile boolean closed;

    Arena(Device device) {
        this(device, new Resource(device::close), null);
    }

    private Arena(Device device, Resource connection, @Nullable Arena parent) {
        this.device = device;
        this.connection = connection;
        this.parent = parent;
    }

    record Owned<T>(T value, Resource resource) {}

    synchronized Arena child() {
        requireOpen();
        Arena child = new Arena(device, connection, this);
        children.add(child);
        return child;
    }

    /** Creating may wait for a core, so it must not hold the lock that the threads on the cores may need. */
    <T> Owned<T> own(Supplier<T> create, Consumer<T> release) {
        requireOpen();
        connection.enter();
        T value;
        try {
            value = create.get();
        } catch (RuntimeException | Error failure) {
            connection.leave();
            throw failure;
        }
        Resource resource = new Resource(() -> {
            release.accept(value);
            connection.leave();
        });
        synchronized (this) {
            if (closed) {
                resource.close();
            }
            requireOpen();
            resources.add(resource);
        }
        return new Owned<>(value, resource);
    }

    /** Runs an operation that uses the matrices, none of which can be freed meanwhile. */
    void run(Runnable operation, Matrix... operands) {
        call(returning(operation), operands);
    }

    private static Supplier<Boolean> returning(Runnable operation) {
        return () -> {
            operation.run();
            return true;
        };
    }

    <T> T call(Supplier<T> operation, Matrix... operands) {
        requireOpen();
        int entered = 0;
        try {
            for (; entered < operands.length; entered++) {
                require(operands[entered].device.equals(device), "the matrix belongs to another workspace");
                operands[entered].resource.enter();
            }
            return operation.get();
        } finally {
            while (entered > 0) {
                operands[--entered].resource.leave();
            }
        }
    }

    /** As {@link #run(Runnable, Matrix...)}, for an operation that also uses a kernel or a quantized matrix. */
    void run(Resource used, Runnable operation, Matrix... operands) {
        call(used, returning(operation), operands);
    }

    <T> T call(Resource used, Supplier<T> operation, Matrix... operands) {
        ThreadBudget.cancelIfInterrupted();
        used.enter();
        try {
            return call(operation, operands);
        } finally {
            used.leave();
        }
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the workspace is closed");
        }
    }

    void close() {
        List<Arena> open;
        synchronized (this) {
            closed = true;
            open = List.copyOf(children);
            resources.forEach(Resource::close);
            resources.clear();
        }
        open.forEach(Arena::close);
        if (parent == null) {
            connection.close();
        } else {
            synchronized (parent) {
                parent.children.remove(this);
            }
        }
    }
}
