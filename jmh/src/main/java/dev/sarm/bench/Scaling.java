package dev.sarm.bench;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Backend;
import dev.sarm.backend.BackendStatus;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Options;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.coding.Coder;
import dev.sarm.learn.coding.Lasso;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.ConvLearner;
import dev.sarm.learn.dictionary.KSvd;
import dev.sarm.learn.restore.Denoiser;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.Product;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Predicts how each workload scales, from the times of its tasks. It prints the table of docs/performance.md. */
final class Scaling {
    private static final int MOST_CORES = 64;
    private static final int SIGNALS = 100_000;
    private static final int IMAGES = 60_000;

    /** A workload is run at least three times, and then until it has had this long. */
    private static final long RECORDING_NANOS = 4_000_000_000L;

    /** A run this long is not repeated, so its span includes the compiler's start and the collector's pauses. */
    private static final long LONG_RUN_NANOS = 60_000_000_000L;

    private final Options options;

    private Scaling(Backend backend) {
        options = Options.on(backend);
    }

    /** Work is cut for the cores that the JVM sees, so this starts one that sees many. */
    static void run(List<String> words) {
        if (ThreadBudget.CORES < MOST_CORES) {
            List<String> command = new ArrayList<>(Processes.benchmarks(
                    true, Stream.concat(Stream.of("scaling"), words.stream()).toList()));
            command.addAll(
                    command.indexOf("-cp"),
                    List.of(
                            "-XX:ActiveProcessorCount=" + MOST_CORES,
                            "-XX:ParallelGCThreads=" + ThreadBudget.CORES,
                            "-XX:CICompilerCount=2"));
            Processes.lines(command).forEach(System.out::println);
            return;
        }
        List<String> backends = Backend.installed().stream()
                .map(BackendStatus::name)
                .filter(words::contains)
                .toList();
        Map<String, Supplier<TaskTree>> workloads =
                new Scaling(backends.isEmpty() ? Backend.preferred() : Backend.named(backends.get(0))).workloads();
        List<String> names =
                words.stream().filter(word -> !backends.contains(word)).toList();
        names.forEach(name ->
                require(workloads.containsKey(name), "unknown workload '%s'; there are %s", name, workloads.keySet()));
        System.out.println(
                "| Workload | Tasks | Work, ms | Span, ms | Of it outside tasks | Work / span | 8 cores | 16 cores | 64 cores |");
        System.out.println("|---|---|---|---|---|---|---|---|---|");
        workloads.forEach((name, workload) -> {
            if (names.isEmpty() || names.contains(name)) {
                print(name, workload.get());
            }
        });
    }

    private static void print(String name, TaskTree tree) {
        System.out.printf(
                Locale.ROOT,
                "| `%s` | %,d | %,.0f | %,.1f | %,.1f | %.0f | %.1f | %.1f | %.1f |%n",
                name,
                tree.tasks(),
                tree.work() / 1e6,
                tree.span() / 1e6,
                tree.serial() / 1e6,
                (double) tree.work() / tree.span(),
                tree.speedUp(8),
                tree.speedUp(16),
                tree.speedUp(MOST_CORES));
    }

    private Map<String, Supplier<TaskTree>> workloads() {
        Map<String, Supplier<TaskTree>> all = new LinkedHashMap<>();
        all.put("product", this::product);
        all.put("pursuit", () -> coding(Omp.withSparsity(8).orderRecursive()));
        all.put("lasso", () -> coding(Lasso.withLambda(0.1)));
        all.put("ksvd", this::ksvd);
        all.put("conv-learn", this::convolutionalLearning);
        all.put("denoise", this::denoising);
        all.put("sarm-fast", () -> fit(Recipe.named("sarm-fast"), IMAGES));
        all.put("sdsn", () -> fit(Recipe.named("sdsn-sigmoid"), IMAGES));
        all.put("tuning", () -> fit(Recipe.named("sarm-conv").with("tune.epochs=1"), 5_000));
        return all;
    }

    private static TaskTree record(Runnable work) {
        long begin = System.nanoTime();
        TaskTree tree = TaskTree.record(work);
        if (tree.work() > LONG_RUN_NANOS) {
            return tree;
        }
        tree = tree.fastest(TaskTree.record(work));
        do {
            tree = tree.fastest(TaskTree.record(work));
        } while (System.nanoTime() - begin < RECORDING_NANOS);
        return tree;
    }

    private TaskTree product() {
        try (Workspace workspace = options.backend().open()) {
            Matrix a = workspace.upload(Sampling.uniform(2048, 2048, new Random(0)));
            Matrix b = workspace.upload(Sampling.uniform(2048, 2048, new Random(1)));
            Matrix c = workspace.zeros(2048, 2048);
            return record(() -> workspace.gemm(Product.A_B, 1, a, b, 0, c));
        }
    }

    private TaskTree coding(Coder coder) {
        Samples signals = Samples.of(Synthetic.signals(SIGNALS));
        return record(() -> coder.encode(Synthetic.DICTIONARY, signals, options));
    }

    /** Whole fits of the default twenty rounds, so that the start and the work between rounds count too. */
    private TaskTree ksvd() {
        Tensor signals = Synthetic.signals(SIGNALS);
        KSvd learner = KSvd.builder().atoms(256).rounds(20).options(options).build();
        return record(() -> learner.fit(signals));
    }

    private TaskTree convolutionalLearning() {
        Tensor pictures = Synthetic.stripes(10, Shape.of(256, 256, 3));
        ConvLearner learner =
                ConvLearner.builder().atoms(32).rounds(20).options(options).build();
        return record(() -> learner.fit(pictures));
    }

    private TaskTree denoising() {
        Tensor picture = Synthetic.stripes(1, Shape.of(2048, 2048, 1)).reshape(2048, 2048, 1);
        return record(() -> Denoiser.estimatingSigma().denoise(picture, options));
    }

    private TaskTree fit(Recipe recipe, int images) {
        Dataset data = Synthetic.labelled(count -> Synthetic.stripes(count, Shape.of(28, 28, 1)), images);
        return record(() -> recipe.fit(data, options));
    }
}
