package dev.sarm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.backend.Backend;
import dev.sarm.backend.Workspace;
import java.util.List;
import java.util.function.Consumer;

/** One operation at one size, checked against an independent answer. */
record Case(String name, Consumer<Bench> body) {
    /** Runs the case, checks its guard regions and that it leaves no memory allocated, and returns its results. */
    List<Bench.Result> run(Backend backend) {
        long before = backend.offHeapBytes();
        List<Bench.Result> results;
        try (Workspace workspace = backend.open()) {
            Bench bench = new Bench(workspace);
            body.accept(bench);
            bench.checkGuards();
            results = bench.results;
        }
        assertThat(backend.offHeapBytes()).as("bytes held outside the heap").isEqualTo(before);
        assertThat(results).as("the results checked").isNotEmpty();
        return results;
    }
}
