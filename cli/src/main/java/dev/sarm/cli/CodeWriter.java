package dev.sarm.cli;

import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.function.Consumer;
import dev.sarm.learn.coding.Encoder;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import dev.sarm.io.NpyWriter;
import java.nio.file.Path;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.io.SparseNpz;
import dev.sarm.tensor.Tensor;
import java.util.TreeMap;
/** Runs an encoder into a dense .npy or a sparse .npz, by the file's ending, and reports on the codes. */
final class CodeWriter {
    

    private final ComputingCommand command;
    private final Stopwatch stopwatch;
    private final Path file;
    private final Map<String, Integer> stops = new TreeMap<>();
    private long nonZeros;

    CodeWriter(ComputingCommand command, Path file) {
        this.command = command;
        this.file = file;
        stopwatch = command.stopwatch;
    }

    /**
     * Writes the codes of all signals.
     *
     * @param code the shape of one signal's code
     * @param bornSparse whether the encoder finds its codes in sparse form, with a reason to stop for each
     */
    void write(Encoder encoder, Samples signals, Shape code, boolean bornSparse) throws IOException {
        if (file.toString().toLowerCase(Locale.ROOT).endsWith(".npz")) {
            SparseCodes codes = stopwatch.time(() -> encoder.encode(signals));
            count(codes);
            SparseNpz.write(codes.coefficients(), file);
        } else {
            NpyWriter.write(file, command.dtype, signals.count(), code, rows -> stopwatch.time(() -> {
                if (bornSparse) {
                    encoder.encode(signals, batch -> stopwatch.exclude(() -> writeDense(batch, rows)));
                } else {
                    encoder.encodeDense(signals, batch -> stopwatch.exclude(() -> {
                        nonZeros += Arrays.stream(batch.toDoubleArray()).filter(value -> value != 0).count();
                        rows.accept(batch);
                    }));
                }
            }));
        }
        double mean = (double) nonZeros / signals.count();
        command.report("non_zeros", mean, String.format(Locale.ROOT, "non-zeros %.2f of %d for each sample", mean, code.size()));
        if (bornSparse) {
            command.report("stopped", stops, "stopped   " + stops.entrySet().stream().map(stop -> stop.getValue() + " by " + stop.getKey()).collect(Collectors.joining(", ")));
        }
    }

    private void writeDense(SparseCodes codes, Consumer<Tensor> rows) {
        count(codes);
        codes.coefficients().forEachDenseBatch(rows);
}

private void count(SparseCodes codes) {
        nonZeros += codes.coefficients().nonZeros();
        codes.stopReasons().stream().collect(Collectors.groupingBy(reason -> reason, Collectors.counting()))
                .forEach((reason, count) -> stops.merge(reason.name().toLowerCase(Locale.ROOT).replace('_', '-'), count.intValue(), Integer::sum));
    }
}
