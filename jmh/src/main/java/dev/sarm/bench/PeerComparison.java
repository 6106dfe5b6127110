package dev.sarm.bench;

import dev.sarm.backend.Backend;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs each workload on the peers and then on our CPU backends, and prints the table of docs/performance.md. */
final class PeerComparison {
    private static final String PYTHON = System.getenv().getOrDefault("PYTHON", "python3");
    private static final List<String> BACKENDS = List.of("native", "java");
    private static final Map<String, String> PEERS = Map.of(
            "numpy",
            "NumPy",
            "torch",
            "PyTorch",
            "spams",
            "SPAMS",
            "sporco",
            "SPORCO",
            "denoise",
            "K-SVD on SPAMS",
            "inpaint",
            "scikit-image");
    private static final Map<String, String> MEASURES = Map.of(
            "rmse",
            "RMSE",
            "objective",
            "objective",
            "mean",
            "mean",
            "density",
            "density",
            "psnr",
            "PSNR",
            "l1",
            "ℓ1 norm");

    private final Path script;
    private final Path inputs;
    private final Map<String, List<Map<String, Object>>> shared = new HashMap<>();

    private PeerComparison(Path script, Path inputs) {
        this.script = script;
        this.inputs = inputs;
    }

    static void run(Path script, List<String> workloads) throws IOException {
        workloads.forEach(Workloads::size);
        try (Scratch scratch = Scratch.create()) {
            PeerComparison comparison = new PeerComparison(script.toAbsolutePath(), scratch.folder());
            if (!workloads.stream().allMatch(Workloads::restores)) {
                python(script, "inputs", scratch.folder().toString());
            }
            if (workloads.stream().anyMatch(Workloads::isOnSignals)) {
                python(
                        script.resolveSibling("signals.py"),
                        "inputs",
                        scratch.folder().toString());
            }
            System.out.println(
                    "| Workload | Size | Peer | Its seconds | `native` | `java` | Quality: the peer's, ours |");
            System.out.println("|---|---|---|---|---|---|---|");
            workloads.forEach(comparison::compare);
        }
    }

    private static List<Map<String, Object>> python(Path script, String... arguments) {
        return Processes.objects(Stream.concat(Stream.of(PYTHON, "-B", script.toString()), Arrays.stream(arguments))
                .toList());
    }

    /** The other scripts lie beside {@code peers.py}. {@code restore.py} and {@code signals.py} each do two jobs at once. */
    private List<Map<String, Object>> peers(String workload) {
        if (Workloads.STRUCTURED.containsKey(workload)) {
            return python(script.resolveSibling("structured.py"), inputs.toString(), workload);
        }
        if (Workloads.isOnSignals(workload)) {
            return shared
                    .computeIfAbsent(
                            "signals", _ -> python(script.resolveSibling("signals.py"), "run", inputs.toString()))
                    .stream()
                    .filter(row -> workload.equals(row.get("workload")))
                    .toList();
        }
        if (!Workloads.restores(workload)) {
            return python(script, "run", inputs.toString(), workload);
        }
        String[] jobAndPicture = workload.split("-", 2);
        return shared
                .computeIfAbsent(jobAndPicture[1], picture -> python(script.resolveSibling("restore.py"), picture))
                .stream()
                .filter(row -> jobAndPicture[0].equals(row.get("job")))
                .toList();
    }

    private void compare(String workload) {
        List<Map<String, Object>> peers = peers(workload);
        Map<String, Object> fastest = peers.stream()
                .min(Comparator.comparingDouble(row -> number(row, "seconds")))
                .orElseThrow();
        List<Map<String, Object>> ours = BACKENDS.stream()
                .map(backend -> ours(workload, backend, fastest))
                .toList();
        for (int index = 0; index < peers.size(); index++) {
            Map<String, Object> peer = peers.get(index);
            String name = String.valueOf(
                    peer.getOrDefault("peer", peer.getOrDefault("job", Workloads.STRUCTURED.get(workload))));
            System.out.printf(
                    "|%s| %s | %s | %s | %s |%n",
                    index == 0 ? " `" + workload + "` | " + Workloads.size(workload) + " " : " | ",
                    PEERS.getOrDefault(name, name),
                    rounded(number(peer, "seconds"), 3),
                    ours.stream()
                            .map(row -> rounded(number(peer, "seconds") / number(row, "seconds"), 2))
                            .collect(Collectors.joining(" | ")),
                    quality(
                            peer,
                            ours.stream()
                                    .filter(row -> !row.isEmpty())
                                    .findFirst()
                                    .orElseThrow()));
        }
    }

    /** Nothing for a backend that cannot run. The other measures go to standard error. */
    private Map<String, Object> ours(String workload, String backend, Map<String, Object> peer) {
        if (Backend.installed().stream().noneMatch(status -> status.name().equals(backend) && status.available())) {
            return Map.of();
        }
        Path folder = Workloads.restores(workload) ? script.resolveSibling("../data/images") : inputs;
        List<String> arguments = new ArrayList<>(List.of("workload", folder.toString(), workload, backend));
        MEASURES.keySet().stream().filter(peer::containsKey).forEach(key -> arguments.add(key + "=" + peer.get(key)));
        Map<String, Object> row =
                Processes.objects(Processes.benchmarks(true, arguments)).get(0);
        System.err.println(workload + " on " + backend + ": " + new TreeMap<>(row));
        return row;
    }

    private static String quality(Map<String, Object> peer, Map<String, Object> ours) {
        return MEASURES.entrySet().stream()
                .filter(measure -> peer.containsKey(measure.getKey()))
                .map(measure -> measure.getValue() + " " + rounded(number(peer, measure.getKey()), 4) + ", "
                        + rounded(number(ours, measure.getKey()), 4))
                .collect(Collectors.joining("; "));
    }

    private static double number(Map<String, Object> row, String key) {
        return row.get(key) instanceof Number number ? number.doubleValue() : Double.NaN;
    }

    private static String rounded(double value, int digits) {
        return Double.isNaN(value)
                ? "skipped"
                : String.format(
                        Locale.ROOT, "%." + Math.max(0, digits - 1 - (int) Math.floor(Math.log10(value))) + "f", value);
    }
}
