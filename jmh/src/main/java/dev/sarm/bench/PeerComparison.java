package dev.sarm.bench;

import dev.sarm.backend.Backend;
import dev.sarm.backend.BackendStatus;
import dev.sarm.learn.support.Json;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs each workload on the peers and then on our backends, one process at a time, and prints the ratios. */
final class PeerComparison {
    private static final String PYTHON = System.getenv().getOrDefault("PYTHON", "python3");
    private static final String ROW = "%-15s %-8s %9s %7s  %s%n";

    private PeerComparison() {}

    static void run(Path script, List<String> workloads) throws IOException, InterruptedException {
        Path inputs = Files.createTempDirectory("sarm-peers");
        try {
            lines(List.of(PYTHON, "-B", script.toString(), "inputs", inputs.toString()));
            System.out.printf(ROW, "workload", "by", "seconds", "ratio", "quality");
            for (String workload : workloads) {
                compare(script, inputs, workload);
            }
        } finally {
            try (Stream<Path> files = Files.list(inputs)) {
                files.forEach(file -> file.toFile().delete());
            }
            Files.delete(inputs);
        }
    }

    private static void compare(Path script, Path inputs, String workload) throws IOException, InterruptedException {
        double fastest = Double.NaN;
        List<String> quality = new ArrayList<>();
        for (Map<String, Object> row :
                lines(List.of(PYTHON, "-B", script.toString(), "run", inputs.toString(), workload))) {
            row.remove("workload");
            double seconds = print(workload, String.valueOf(row.remove("peer")), row, Double.NaN);
            if (Double.isNaN(fastest) || seconds < fastest) {
                fastest = seconds;
                quality = row.entrySet().stream()
                        .filter(entry -> entry.getValue() instanceof Number)
                        .map(entry -> entry.getKey() + "=" + entry.getValue())
                        .toList();
            }
        }
        for (BackendStatus backend : Backend.installed()) {
            // A JVM for each, so that one backend's profile cannot slow another's code.
            List<String> command = new ArrayList<>(List.of(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString()));
            command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
            command.addAll(List.of(
                    "-cp",
                    System.getProperty("java.class.path"),
                    Benchmarks.class.getName(),
                    "workload",
                    inputs.toString(),
                    workload,
                    backend.name()));
            command.addAll(quality);
            print(
                    workload,
                    backend.name(),
                    backend.available() ? lines(command).get(0) : Map.of("skipped", backend.detail()),
                    fastest);
        }
    }

    /** Prints a row, and returns its seconds, or NaN if it was skipped. */
    private static double print(String workload, String name, Map<String, Object> row, double peerSeconds) {
        double seconds = row.get("seconds") instanceof Number number ? number.doubleValue() : Double.NaN;
        String quality = new TreeMap<>(row)
                .entrySet().stream()
                        .filter(entry -> !entry.getKey().equals("seconds"))
                        .map(entry -> entry.getKey() + " "
                                + (entry.getValue() instanceof Number value
                                        ? format("%.6g", value.doubleValue())
                                        : entry.getValue()))
                        .collect(Collectors.joining(", "));
        System.out.printf(ROW, workload, name, format("%.4f", seconds), format("%.2f", peerSeconds / seconds), quality);
        return seconds;
    }

    private static String format(String pattern, double value) {
        return Double.isNaN(value) ? "" : String.format(Locale.ROOT, pattern, value);
    }

    /** The JSON lines that a command prints. */
    private static List<Map<String, Object>> lines(List<String> command) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().remove("OPENBLAS_NUM_THREADS"); // The launcher sets it, and the peers need their threads.
        Process process = builder.start();
        CompletableFuture<List<String>> errors = CompletableFuture.supplyAsync(
                () -> process.errorReader().lines().toList());
        List<String> output = process.inputReader().lines().toList();
        if (process.waitFor() != 0) {
            throw new IOException(String.join(" ", command) + " failed:\n" + String.join("\n", errors.join()));
        }
        return output.stream()
                .filter(line -> line.startsWith("{"))
                .map(line -> Json.parse(line.getBytes(StandardCharsets.UTF_8), command.get(0)))
                .toList();
    }
}
