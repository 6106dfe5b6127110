package dev.sarm.spi;

import dev.sarm.tensor.DType;
import java.util.Optional;

/** A backend, found through {@link java.util.ServiceLoader}. Its constructor must be cheap and must not fail. */
public interface BackendProvider {
    /** The name that users ask for. */
    String name();

    /** The default backend is the available one of highest rank. One of negative rank runs only by name. */
    default int rank() {
        return -1;
    }

    /** Why the backend cannot run here, or nothing if it can. This may load libraries. */
    default Optional<String> unavailableReason() {
        return Optional.empty();
    }

    /** What an available backend runs on, such as its instruction set. */
    default String description() {
        return name();
    }

    /** Opens an available backend, to compute in one precision on at most so many threads. */
    Device open(DType dtype, int threads);

    /** The bytes that all its devices now hold outside the Java heap. */
    default long offHeapBytes() {
        return 0;
    }
}
