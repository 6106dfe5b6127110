package dev.sarm.bench;

import dev.sarm.backend.Backend;
import dev.sarm.learn.Options;
import dev.sarm.tensor.DType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times every operation on one sample, a usual number and ten times that, and flags those that grow faster than their data. */
final class Breadth {
    static final List<String> GROUPS = List.of("coders", "learners", "fits", "predictions", "files", "commands");

    /** {@code plain} is the java backend without the Vector API. */
    private static final List<String> SETUPS = List.of(
            "native/float32", "native/float64", "java/float32", "java/float64", "plain/float32", "plain/float64");

    private static final double MOST_GROWTH = 13;
    private static final double WINDOW_SECONDS = 0.05;
    private static final double SHORT_SECONDS = 0.15;
    private static final int MOST_TURNS = 4;

    private final boolean wholeProcesses;
    private final double multiplyAddsPerSecond;
    private final double bytesPerSecond;

    /** The floors are this backend's rate in one large product, and this machine's in one large copy. */
    private Breadth(Backend backend, boolean wholeProcesses) {
        this.wholeProcesses = wholeProcesses;
        int side = 768;
        multiplyAddsPerSecond = Math.pow(side, 3) / Workloads.productSeconds(backend, side, WINDOW_SECONDS);
        byte[] bytes = new byte[1 << 24];
        bytesPerSecond = bytes.length / Timed.of(bytes::clone, WINDOW_SECONDS).seconds();
    }

    /**
     * Runs each group in each setup, in a JVM of its own, and returns whether nothing was flagged.
     *
     * @param words groups, setups, and parts of operations' names; where there is none of a kind, all run
     */
    static boolean run(List<String> words) throws IOException, InterruptedException {
        List<String> names = words.stream()
                .filter(word -> !GROUPS.contains(word) && !SETUPS.contains(word))
                .toList();
        List<String> setups = chosen(SETUPS, words);
        boolean passed = true;
        for (String group : chosen(GROUPS, words)) {
            // Files need no backend, and the launcher always turns the Vector API on.
            for (String setup : group.equals("files") ? setups.subList(0, 1) : setups) {
                boolean vectorApi = !setup.startsWith("plain");
                if (vectorApi || !group.equals("commands")) {
                    List<String> arguments = Stream.concat(Stream.of("slice", group, setup), names.stream())
                            .toList();
                    passed &= new ProcessBuilder(Processes.benchmarks(vectorApi, arguments))
                                    .inheritIO()
                                    .start()
                                    .waitFor()
                            == 0;
                }
            }
        }
        return passed;
    }

    private static List<String> chosen(List<String> all, List<String> words) {
        return all.stream().anyMatch(words::contains)
                ? all.stream().filter(words::contains).toList()
                : all;
    }

    /** Runs one group in this JVM. */
    static boolean slice(String group, String setup, List<String> names) throws IOException {
        String[] parts = setup.replace("plain", "java").split("/", 2);
        Backend backend = Backend.named(parts[0]).withDType(DType.valueOf(parts[1].toUpperCase(Locale.ROOT)));
        try (Scratch scratch = Scratch.create()) {
            List<Operation> operations = operations(group, Options.on(backend), scratch.folder()).stream()
                    .filter(operation -> names.isEmpty() || names.stream().anyMatch(operation.name()::contains))
                    .toList();
            boolean passed = true;
            if (!operations.isEmpty()) {
                Breadth breadth = new Breadth(backend, group.equals("commands"));
                if (!breadth.wholeProcesses) {
                    // The first operation has the code that all share compiled.
                    Operation first = operations.get(0);
                    Timed.warmUp(first.at(first.usual()), 5 * WINDOW_SECONDS);
                }
                System.out.printf(
                        "%n%-24s %7s %10s %10s %10s %7s %8s%n",
                        setup, "usual", "one, ms", "usual, ms", "tenfold", "growth", "× floor");
                for (Operation operation : operations) {
                    passed &= breadth.report(operation);
                }
            }
            return passed;
        }
    }

    private static List<Operation> operations(String group, Options options, Path folder) {
        return switch (group) {
            case "coders" -> new CoderOperations(options).coders();
            case "learners" -> new CoderOperations(options).learners();
            case "fits" -> new ModelOperations(options).fits();
            case "predictions" -> new ModelOperations(options).predictions();
            case "files" -> new FileOperations(folder).all();
            default -> new CommandOperations(folder, options.backend()).all();
        };
    }

    private boolean report(Operation operation) throws IOException {
        double one;
        double usual;
        double tenfold;
        if (operation.usual() == 1) {
            one = usual = tenfold = best(operation.at(1), 5);
        } else if (wholeProcesses) {
            one = best(operation.at(1), 3);
            usual = best(operation.at(operation.usual()), 1);
            tenfold = best(operation.at(10 * operation.usual()), 1);
        } else {
            Supplier<Object> small = operation.at(operation.usual());
            Supplier<Object> large = operation.at(10 * operation.usual());
            Timed.warmUp(small, WINDOW_SECONDS);
            usual = tenfold = Double.POSITIVE_INFINITY;
            // The sizes take turns, and equal times, so that neither gains from a quiet moment or a warmer compiler.
            for (int turn = 0;
                    turn == 0 || (turn < MOST_TURNS && (tenfold < SHORT_SECONDS || tenfold > MOST_GROWTH * usual));
                    turn++) {
                tenfold = Math.min(tenfold, best(large, 1));
                int runs = tenfold < SHORT_SECONDS ? 10 : 2;
                usual = Math.min(
                        usual,
                        IntStream.range(0, runs)
                                .mapToDouble(run -> best(small, 1))
                                .average()
                                .orElseThrow());
            }
            one = best(operation.at(1), 3);
        }
        double floor = 10.0
                * operation.usual()
                * (operation.floor().multiplyAdds() / multiplyAddsPerSecond
                        + operation.floor().bytes() / bytesPerSecond);
        boolean passed = tenfold <= MOST_GROWTH * usual;
        System.out.printf(
                Locale.ROOT,
                "%-24s %7d %10.2f %10.2f %10.2f %7.1f %8s%s%n",
                operation.name(),
                operation.usual(),
                1e3 * one,
                1e3 * usual,
                1e3 * tenfold,
                tenfold / usual,
                floor > 0 ? String.format(Locale.ROOT, "%.1f", tenfold / floor) : "",
                passed ? "" : "  GROWS TOO FAST");
        return passed;
    }

    private static double best(Supplier<Object> job, int runs) {
        return IntStream.range(0, runs)
                .mapToDouble(run -> Timed.once(job).seconds())
                .min()
                .orElseThrow();
    }
}
