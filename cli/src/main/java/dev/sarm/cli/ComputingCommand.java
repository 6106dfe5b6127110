package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Backend;
import dev.sarm.io.DataReader;
import dev.sarm.io.report.EvaluationText;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Evaluation;
import dev.sarm.learn.Options;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.support.Json;
import dev.sarm.learn.support.SpillFile;
import dev.sarm.tensor.DType;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** What the commands that compute share: the choice of backend, the stopwatch, and the report. */
abstract class ComputingCommand implements Callable<Integer> {
    private static final int TOP = 5;
    private static final int SHOWN_COLUMNS = 12;

    @Spec
    CommandSpec spec;

    @Option(
            names = "--backend",
            paramLabel = "NAME",
            description = "One of 'sarm backends' (default: the fastest on the CPU).")
    @Nullable
    String backendName;

    @Option(names = "--threads", paramLabel = "N", description = "At most so many threads (default: all cores).")
    int threads = Integer.MAX_VALUE;

    @Option(
            names = "--memory",
            converter = MemorySize.class,
            paramLabel = "SIZE",
            description = "Keep at most so much resident, such as 500m (default and limit: half the heap).")
    long memory = Long.MAX_VALUE;

    @Option(names = "--seed", paramLabel = "N", description = "The seed of all random choices (default: 0).")
    long seed;

    @Option(names = "--dtype", paramLabel = "TYPE", description = "float32 (default) or float64.")
    DType dtype = DType.FLOAT32;

    @Option(names = "--json", description = "Print the result as one JSON object.")
    boolean json;

    final Stopwatch stopwatch = new Stopwatch();

    private final Map<String, Object> facts = new LinkedHashMap<>();
    private final List<String> notes = new ArrayList<>();
    private final List<String> lines = new ArrayList<>();

    /** Reads what needs no backend, while that still loads. */
    void readAhead() throws IOException {}

    abstract void run(Options options) throws IOException;

    static Backend backend(@Nullable String name) {
        return name == null ? Backend.preferred() : Backend.named(name);
    }

    @Override
    public final Integer call() throws IOException {
        readAhead();
        Backend backend =
                backend(backendName).withDType(dtype).withThreads(threads).withMemoryBudget(memory);
        long written = SpillFile.bytesWritten();
        long read = SpillFile.bytesRead();
        run(new Options(backend, seed, new ProgressBar(spec.commandLine().getErr())));
        reportSpill(SpillFile.bytesWritten() - written, SpillFile.bytesRead() - read);
        report(
                "seconds",
                Math.round(stopwatch.seconds() * 1e4) / 1e4,
                String.format(Locale.ROOT, "time      %.2f s", stopwatch.seconds()));
        report("backend", backend.name(), "backend   " + backend.name());
        if (json) {
            out().println(Json.line(facts));
        } else if (!resultIsOnStandardOutput()) {
            lines.forEach(out()::println);
        }
        return 0;
    }

    private void reportSpill(long written, long read) {
        if (written > 0) {
            report(
                    "spilled_bytes",
                    written,
                    String.format(
                            Locale.ROOT,
                            "spilled   %.2f GB to temporary files, and read %.2f GB back",
                            written / 1e9,
                            read / 1e9));
            report("read_back_bytes", read);
        }
    }

    /** Whether a summary in words would spoil the output. */
    boolean resultIsOnStandardOutput() {
        return false;
    }

    /** Refuses options that would have no effect beside a choice that was made. */
    final void refuse(String choice, String... options) {
        for (String option : options) {
            require(
                    !spec.commandLine().getParseResult().hasMatchedOption(option),
                    "%s does not go with %s",
                    option,
                    choice);
        }
    }

    final PrintWriter out() {
        return spec.commandLine().getOut();
    }

    /** Adds a fact to the JSON object alone. */
    final void report(String key, Object value) {
        facts.put(key, value);
    }

    /** Adds a fact to the JSON object, and a line to the summary in words. */
    final void report(String key, Object value, String line) {
        report(key, value);
        lines.add(line);
    }

    /** Reports what reading the data decided. It goes to standard error if the summary has no place. */
    final void note(DataReader.Note note) {
        String line = String.format(Locale.ROOT, "%-9s %s", note.topic(), note.text());
        notes.add(note.topic() + ": " + note.text());
        report("notes", notes, line);
        if (!json && resultIsOnStandardOutput()) {
            spec.commandLine().getErr().println(line);
        }
    }

    final void describe(Recipe recipe, Classifier model, Dataset train) {
        report(
                "recipe",
                recipe.name(),
                "trained   " + recipe.name() + " on " + train.samples().count() + " samples of "
                        + model.classes().size() + " classes");
        List<String> columns = model.input().columns();
        report(
                "input",
                model.inputShape().extents(),
                "input     " + model.inputShape()
                        + (columns.isEmpty()
                                ? ""
                                : columns.stream()
                                        .limit(SHOWN_COLUMNS)
                                        .map(EvaluationText::shown)
                                        .collect(Collectors.joining(
                                                ", ", ": ", columns.size() > SHOWN_COLUMNS ? ", …" : ""))));
        Map<String, String> chosen = recipe.chosenIn(model);
        if (!chosen.isEmpty()) {
            reportChosen(chosen);
        }
        if (!model.sparseness().isEmpty()) {
            report(
                    "sparseness",
                    model.sparseness(),
                    model.sparseness().stream()
                            .map(value -> String.format(Locale.ROOT, "%.3f", value))
                            .collect(Collectors.joining(", ", "sparse    ", " (Hoyer's measure of each module)")));
        }
    }

    final void reportChosen(Map<String, String> settings) {
        report("chosen", settings, "chose     " + spelled(settings));
    }

    /** As {@code --set} takes them. */
    static String spelled(Map<String, String> settings) {
        return settings.entrySet().stream().map(Object::toString).collect(Collectors.joining(" "));
    }

    final Evaluation evaluate(Classifier model, Dataset test) {
        Evaluation result = stopwatch.time(() -> model.evaluate(test));
        report(
                "accuracy",
                result.accuracy(),
                "accuracy  " + EvaluationText.percent(result.accuracy()) + " (" + result.correct() + " of "
                        + result.samples() + ")");
        reportBalanced(result.balancedAccuracy());
        report("top5_accuracy", result.topAccuracy(TOP));
        if (model.classes().size() > TOP) {
            lines.add("top-5     " + EvaluationText.percent(result.topAccuracy(TOP)));
        }
        result.calibrationError()
                .ifPresent(error -> report(
                        "calibration_error",
                        error,
                        String.format(
                                Locale.ROOT,
                                "ECE       %.3f (the expected calibration error of the probabilities)",
                                error)));
        return result;
    }

    final void reportBalanced(double accuracy) {
        report(
                "balanced_accuracy",
                accuracy,
                "balanced  " + EvaluationText.percent(accuracy) + " (the mean over classes)");
    }

    final void reportOutput(Path file) {
        report("output", file.toString(), "wrote     " + file);
    }
}
