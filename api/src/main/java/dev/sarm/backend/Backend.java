package dev.sarm.backend;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.spi.BackendProvider;
import dev.sarm.spi.Owners;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.InvalidInputException;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Where and how to compute: an available backend, a precision and a thread limit. Immutable, and holds no memory. */
public final class Backend {
    private final BackendProvider provider;
    private final DType dtype;
    private final int threads;
    private final long budget;

    private Backend(BackendProvider provider, DType dtype, int threads, long budget) {
        this.budget = budget;
        this.provider = provider;
        this.dtype = dtype;
        this.threads = threads;
    }

    /** The fastest CPU backend that loads, in float32 on all cores. */
    public static Backend preferred() {
        return Installed.PROVIDERS.stream()
                .filter(provider ->
                        provider.rank() >= 0 && provider.unavailableReason().isEmpty())
                .findFirst()
                .map(Backend::of)
                .orElseThrow(() ->
                        new IllegalStateException("no backend can run: add dev.sarm:sarm-java-impl to the class path"));
    }

    /** The backend of this name, in float32 on all cores. It never falls back to another. */
    public static Backend named(String name) {
        return Installed.PROVIDERS.stream()
                .filter(provider -> provider.name().equalsIgnoreCase(name))
                .findFirst()
                .map(Backend::of)
                .orElseThrow(() -> new InvalidInputException("unknown backend '" + name + "'; the installed ones are "
                        + Installed.PROVIDERS.stream()
                                .map(BackendProvider::name)
                                .collect(Collectors.joining(", "))));
    }

    /** The backend of a provider that need not be installed, in float32 on all cores. */
    public static Backend of(BackendProvider provider) {
        provider.unavailableReason().ifPresent(reason -> {
            throw new InvalidInputException("backend '" + provider.name() + "' cannot run: " + reason);
        });
        return new Backend(provider, DType.FLOAT32, ThreadBudget.CORES, Long.MAX_VALUE);
    }

    /** Every installed backend, in order of preference. */
    public static List<BackendStatus> installed() {
        return Installed.PROVIDERS.stream()
                .map(provider -> provider.unavailableReason()
                        .map(reason -> new BackendStatus(provider.name(), false, reason))
                        .orElseGet(() -> new BackendStatus(provider.name(), true, provider.description())))
                .toList();
    }

    public Backend withDType(DType newDType) {
        return new Backend(provider, newDType, threads, budget);
    }

    /** Limits the threads of each call. Results do not depend on the limit. */
    public Backend withThreads(int limit) {
        require(limit >= 1, "the number of threads must be at least 1, not %s", limit);
        return new Backend(provider, dtype, Math.min(limit, ThreadBudget.CORES), budget);
    }

    /** Lowers the bytes that each call may keep resident, which on a CPU are half the maximum heap. */
    public Backend withMemoryBudget(long bytes) {
        require(bytes >= 1, "the memory budget must be at least 1 byte, not %s", bytes);
        return new Backend(provider, dtype, threads, bytes);
    }

    long memoryBudget() {
        return budget;
    }

    public String name() {
        return provider.name();
    }

    public DType dtype() {
        return dtype;
    }

    /** The bytes that all open workspaces of this backend hold outside the Java heap. */
    public long offHeapBytes() {
        return provider.offHeapBytes();
    }

    /** A workspace, which the caller must close. */
    public Workspace open() {
        return new Workspace(this, provider.open(dtype, threads));
    }

    /** Builds something that will own a new workspace and close it. If the building fails, the workspace is closed. */
    public <T extends AutoCloseable> T handOver(Function<Workspace, T> owner) {
        return Owners.handOver(open(), Workspace::close, owner);
    }

    @Override
    public String toString() {
        return name() + " " + dtype;
    }

    private static final class Installed {
        static final List<BackendProvider> PROVIDERS =
                ServiceLoader.load(BackendProvider.class, Backend.class.getClassLoader()).stream()
                        .map(ServiceLoader.Provider::get)
                        .sorted(Comparator.comparingInt(BackendProvider::rank).reversed())
                        .toList();
    }
}
