package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.picture.JoinedSamples;
import dev.sarm.io.picture.Unreadable;
import dev.sarm.io.report.PredictionColumns;
import dev.sarm.io.report.PredictionCsv;
import dev.sarm.io.report.PredictionRows;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Predictions;
import dev.sarm.learn.Predictor;
import dev.sarm.learn.data.Samples;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "predict",
        description = "Write the predicted class of each sample as CSV.",
        footer = {
            "%nExamples:",
            "  sarm predict model.sarm photo.jpg",
            "  sarm predict model.sarm new/*.jpg --keep-going",
            "  sarm predict model.sarm new/ --probabilities --unknown",
            "  sarm predict model.sarm rows.csv --scores -o labels.csv"
        })
final class PredictCommand extends ModelCommand {
    private static final double UNKNOWN_RATE = 0.05;

    @Parameters(
            index = "2..*",
            paramLabel = "DATA",
            description = "More files and folders, which are taken in this order.")
    List<Path> more = new ArrayList<>();

    @Option(names = "--keep-going", description = "Give a file that cannot be read a row with its error, and go on.")
    boolean keepGoing;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE.csv",
            description = "Default: standard output.")
    @Nullable
    Path output;

    @Option(names = "--scores", description = "Add each class's score to the CSV.")
    boolean withScores;

    @Option(names = "--probabilities", description = "Add each class's calibrated probability to the CSV.")
    boolean withProbabilities;

    @Option(
            names = "--unknown",
            description = "Answer 'unknown' for a sample unlike any class, and add its familiarity to the CSV.")
    boolean unknown;

    @Option(
            names = "--unknown-rate",
            paramLabel = "SHARE",
            description =
                    "As --unknown, at the cost of about this share of the known classes' samples (default: 0.05).")
    @Nullable
    Double unknownRate;

    @Mixin
    Scales scales = new Scales();

    @Override
    void run(Classifier model) throws IOException {
        require(!withScores || !json || output != null, "--scores with --json needs -o, since scores go into the CSV");
        require(
                unknownRate == null || (unknownRate > 0 && unknownRate < 1),
                "--unknown-rate must be above 0 and below 1, not %s",
                String.valueOf(unknownRate));
        require(
                !withProbabilities || !json || output != null,
                "--probabilities with --json needs -o, since they go into the CSV");
        if (withProbabilities || unknownBelow().isPresent()) {
            Inputs.check(modelFile, model::requireCalibrated);
        }
        if (output != null) {
            requireOutput(output);
            for (Path path : more) {
                Inputs.requireApart(output, reading.reader(), path);
            }
        }
        if (more.isEmpty() && !keepGoing) {
            predict(model, readSamples(model), Optional.empty());
            return;
        }
        JoinedSamples joined = JoinedSamples.read(
                Stream.concat(Stream.of(data), more.stream()).toList(),
                model.input(),
                threads,
                keepGoing,
                path -> readSamples(model, path));
        reportCount(joined);
        predict(model, joined, keepGoing ? Optional.of(joined.unreadable()) : Optional.empty());
        if (keepGoing) {
            report("unreadable", joined.unreadable().size());
        }
        if (!joined.unreadable().isEmpty()) {
            spec.commandLine()
                    .getErr()
                    .println("sarm: files that could not be read, and have no label: "
                            + joined.unreadable().size());
        }
    }

    private OptionalDouble unknownBelow() {
        return unknown || unknownRate != null
                ? OptionalDouble.of(Objects.requireNonNullElse(unknownRate, UNKNOWN_RATE))
                : OptionalDouble.empty();
    }

    private void predict(Classifier model, Samples samples, Optional<List<Unreadable>> unreadable) throws IOException {
        try (Predictor predictor = stopwatch.time(scales.applyTo(model)::prepare)) {
            Consumer<Consumer<Predictions>> source = rows -> stopwatch.time(
                    () -> predictor.forEachBatch(samples, batch -> stopwatch.exclude(() -> rows.accept(batch))));
            PredictionColumns columns =
                    new PredictionColumns(model.classes(), withScores, withProbabilities, unknownBelow());
            PredictionCsv csv = new PredictionCsv(samples, columns, unreadable);
            if (output != null) {
                csv.write(output, source);
                reportOutput(output);
            } else if (json) {
                reportRows(samples, unreadable.orElse(List.of()), columns, source);
            } else {
                csv.write(out(), source);
            }
        }
    }

    private void reportRows(
            Samples samples,
            List<Unreadable> unreadable,
            PredictionColumns columns,
            Consumer<Consumer<Predictions>> source) {
        List<@Nullable String> labels = new ArrayList<>();
        List<@Nullable String> errors = new ArrayList<>();
        List<String> files = new ArrayList<>();
        PredictionRows.visit(samples, unreadable, columns, source, row -> {
            labels.add(row.label().orElse(null));
            errors.add(row.error().orElse(null));
            row.file().ifPresent(files::add);
        });
        report("labels", labels);
        if (!files.isEmpty()) {
            report("files", files);
        }
        if (keepGoing) {
            report("errors", errors);
        }
    }

    @Override
    boolean resultIsOnStandardOutput() {
        return output == null;
    }
}
