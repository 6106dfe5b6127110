package dev.sarm.conformance;

import dev.sarm.backend.Backend;
import dev.sarm.backend.BackendStatus;
import dev.sarm.tensor.InvalidInputException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** The installed backends, for tests. One that cannot run is reported as skipped, or fails if it is required. */
public final class Backends {
    private Backends() {}

    /**
     * The names of all installed backends and of those that the property {@code sarm.required} lists, or the one that
     * {@code sarm.only} gives.
     */
    public static List<String> names() {
        return Stream.concat(Backend.installed().stream().map(BackendStatus::name), required().stream())
                .distinct()
                .filter(name -> name.equals(System.getProperty("sarm.only", name)))
                .toList();
    }

    /** The named backend. If it cannot run, this skips the test, or fails it if the backend is required. */
    public static Backend get(String name) {
        try {
            return Backend.named(name);
        } catch (InvalidInputException unavailable) {
            if (required().contains(name)) {
                throw new AssertionError("a required backend is missing: " + unavailable.getMessage(), unavailable);
            }
            return Assumptions.abort(String.valueOf(unavailable.getMessage()));
        }
    }

    private static List<String> required() {
        return Arrays.stream(System.getProperty("sarm.required", "").split(","))
                .filter(name -> !name.isBlank())
                .toList();
    }
}
