package dev.sarm.backend;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.spi.Device;
import dev.sarm.spi.Fusions;
import dev.sarm.spi.Kernel;
import dev.sarm.spi.Operation;
import dev.sarm.spi.ThreadBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Owns memory and kernels on a device, and keeps them alive during the calls that use them. */
final class Arena {
    private final Device device;
    private final Fusions fusions;

    /** Stands for the device itself, which every resource holds open. */
    private final Resource connection;

    private final @Nullable Arena parent;
    private final List<Resource> resources = new ArrayList<>();
    private final List<Arena> children = new ArrayList<>();
    private volatile boolean closed;

    Arena(Device device) {
        this(device, device.fusions(), new Resource(device::close), null);
    }

    private Arena(Device device, Fusions fusions, Resource connection, @Nullable Arena parent) {
        this.fusions = fusions;
        this.device = device;
        this.connection = connection;
        this.parent = parent;
    }

    record Owned<T>(T value, Resource resource) {}

    synchronized Arena child() {
        requireOpen();
        Arena child = new Arena(device, fusions, connection, this);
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
    void run(Runnable operation, Resident... operands) {
        call(returning(operation), operands);
    }

    /** The device's kernel for an operation, if it offers one, until this arena is closed. */
    <K extends Kernel> Owned<Optional<K>> fuse(Operation<K> operation, Resident... operands) {
        return call(() -> own(() -> fusions.prepare(operation), kernel -> kernel.ifPresent(Kernel::close)), operands);
    }

    /** Runs an operation by the device's kernel, or else by its composed reference. */
    void run(Operation<Kernel.Once> operation, Runnable composed, Resident... operands) {
        run(
                () -> fusions.prepare(operation)
                        .ifPresentOrElse(
                                kernel -> {
                                    try (kernel) {
                                        kernel.run();
                                    }
                                },
                                composed),
                operands);
    }

    boolean fuses(Class<? extends Operation<?>> type) {
        return fusions.covers(type);
    }

    private static Supplier<Boolean> returning(Runnable operation) {
        return () -> {
            operation.run();
            return true;
        };
    }

    <T> T call(Supplier<T> operation, Resident... operands) {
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

    /** As {@link #run(Runnable, Resident...)}, for an operation that also uses a kernel or a quantized matrix. */
    void run(Resource used, Runnable operation, Resident... operands) {
        call(used, returning(operation), operands);
    }

    <T> T call(Resource used, Supplier<T> operation, Resident... operands) {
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
