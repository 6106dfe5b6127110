package dev.sarm.bench;

import dev.sarm.learn.support.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Runs other processes, one at a time. */
final class Processes {
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private Processes() {}

    /** The command for these benchmarks in a JVM of its own, so that one backend's profile cannot slow another's code. */
    static List<String> benchmarks(boolean vectorApi, List<String> arguments) {
        return Stream.of(
                        Stream.of(JAVA),
                        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                                .filter(option -> vectorApi || !option.contains("jdk.incubator.vector")),
                        Stream.of("-cp", System.getProperty("java.class.path"), Benchmarks.class.getName()),
                        arguments.stream())
                .flatMap(part -> part)
                .toList();
    }

    /** The lines that a command prints. */
    static List<String> lines(List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(command);
        // The launcher sets these. The peers need their threads, and the sarm command its own module.
        builder.environment().keySet().removeAll(List.of("OPENBLAS_NUM_THREADS", "SARM_MODULE", "SARM_MAIN"));
        try {
            Process process = builder.start();
            CompletableFuture<List<String>> errors = CompletableFuture.supplyAsync(
                    () -> process.errorReader().lines().toList());
            List<String> output = process.inputReader().lines().toList();
            if (process.onExit().join().exitValue() != 0) {
                throw new IOException(String.join(" ", command) + " failed:\n" + String.join("\n", errors.join()));
            }
            return output;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** The JSON objects among them. */
    static List<Map<String, Object>> objects(List<String> command) {
        return lines(command).stream()
                .filter(line -> line.startsWith("{"))
                .map(line -> Json.parse(line.getBytes(StandardCharsets.UTF_8), command.get(0)))
                .toList();
    }
}
