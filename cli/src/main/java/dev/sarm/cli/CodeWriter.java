package dev.sarm.cli;

import dev.sarm.io.SparseNpz;
import dev.sarm.io.array.NpyWriter;
import dev.sarm.learn.coding.ConvLasso;
import dev.sarm.learn.coding.Convergence;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.StopReason;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Writes codes as a dense .npy or a sparse .npz, by the file's ending, and reports on them. Each method takes the
 * computation that hands out the batches.
 */
final class CodeWriter {
    private final ComputingCommand command;
    private final Path file;
    private final int samples;
    private final Shape code;
    private final boolean sparseFile;

    private final Map<String, Integer> stops = new TreeMap<>();
    private long nonZeros;

    /** For so many codes of one shape. */
    CodeWriter(ComputingCommand command, Path file, int samples, Shape code) {
        this.command = command;
        this.file = file;
        this.samples = samples;
        this.code = code;
        sparseFile = file.toString().toLowerCase(Locale.ROOT).endsWith(".npz");
    }

    void writeSparse(Consumer<Consumer<SparseCodes>> source) throws IOException {
        write(source, codes -> {
            codes.stopReasons().forEach(this::count);
            return sparse(codes.coefficients());
        });
        reportStops();
    }

    void writeDense(Consumer<Consumer<Tensor>> source) throws IOException {
        write(source, this::dense);
    }

    void writeSolutions(Consumer<Consumer<ConvLasso.Solution>> source) throws IOException {
        List<Convergence> reports = new ArrayList<>();
        write(source, solution -> {
            reports.addAll(solution.reports());
            return dense(solution.codes());
        });
        report(reports);
    }

    /** The source hands out some rows of codes, and the reports on the solves that have ended. */
    void writeSparseSolutions(Consumer<BiConsumer<SparseMatrix, List<Convergence>>> source) throws IOException {
        List<Convergence> reports = new ArrayList<>();
        this.<SparseMatrix>write(
                out -> source.accept((codes, ended) -> {
                    reports.addAll(ended);
                    out.accept(codes);
                }),
                this::sparse);
        report(reports);
    }

    private void report(List<Convergence> reports) {
        reports.forEach(report -> count(report.stopReason()));
        reportStops();
        int iterations =
                reports.stream().mapToInt(Convergence::iterations).max().orElseThrow();
        double objective = reports.stream().mapToDouble(Convergence::objective).sum();
        command.report("iterations", iterations, "steps     at most " + iterations);
        command.report("objective", objective, String.format(Locale.ROOT, "objective %.8g", objective));
    }

    /** Some codes, in either form. */
    private record Batch(Supplier<SparseMatrix> sparse, Consumer<Consumer<Tensor>> dense) {}

    private Batch sparse(SparseMatrix codes) {
        nonZeros += codes.nonZeros();
        return new Batch(() -> codes, codes::forEachDenseBatch);
    }

    private Batch dense(Tensor codes) {
        nonZeros += codes.nonZeros();
        return new Batch(() -> SparseMatrix.of(codes), rows -> rows.accept(codes));
    }

    private <T> void write(Consumer<Consumer<T>> source, Function<T, Batch> tally) throws IOException {
        Stopwatch stopwatch = command.stopwatch;
        Consumer<Consumer<Batch>> run = out ->
                stopwatch.time(() -> source.accept(batch -> stopwatch.exclude(() -> out.accept(tally.apply(batch)))));
        if (sparseFile) {
            SparseNpz.write(
                    file, command.dtype, code.size(), parts -> run.accept(batch -> parts.accept(batch.sparse.get())));
        } else {
            NpyWriter.write(file, command.dtype, samples, code, rows -> run.accept(batch -> batch.dense.accept(rows)));
        }
        double mean = (double) nonZeros / samples;
        command.report(
                "non_zeros",
                mean,
                String.format(Locale.ROOT, "non-zeros %.2f of %d for each sample", mean, code.size()));
    }

    private void count(StopReason reason) {
        stops.merge(reason.toString(), 1, Integer::sum);
    }

    private void reportStops() {
        command.report(
                "stopped",
                stops,
                "stopped   "
                        + stops.entrySet().stream()
                                .map(stop -> stop.getKey() + " " + stop.getValue())
                                .collect(Collectors.joining(", ")));
    }
}
