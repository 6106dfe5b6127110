package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.PredictionCsv;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Predictor;
import dev.sarm.learn.data.Samples;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "predict",
        description = "Write the predicted class of each sample as CSV.",
        footer = {
            "%nExamples:",
            "  sarm predict model.sarm photo.jpg",
            "  sarm predict model.sarm rows.csv --scores -o labels.csv"
        })
final class PredictCommand extends ModelCommand {
    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE.csv",
            description = "Default: standard output.")
    @Nullable
    Path output;

    @Option(names = "--scores", description = "Add each class's score to the CSV.")
    boolean withScores;

    @Mixin
    Scales scales = new Scales();

    @Override
    void run(Classifier model) throws IOException {
        require(!withScores || !json || output != null, "--scores with --json needs -o, since scores go into the CSV");
        if (output != null) {
            requireOutput(output);
        }
        Samples samples = readSamples(model);
        try (Predictor predictor = stopwatch.time(scales.applyTo(model)::prepare)) {
            List<String> scored = withScores ? model.classes() : List.of();
            Consumer<Predictor.BatchConsumer> source = csv -> stopwatch.time(() -> predictor.predict(
                    samples, (labels, scores) -> stopwatch.exclude(() -> csv.accept(labels, scores))));
            if (output != null) {
                PredictionCsv.write(output, samples, scored, source);
                reportOutput(output);
            } else if (json) {
                report("labels", stopwatch.time(() -> predictor.predict(samples)));
                if (samples.name(0).isPresent()) {
                    report(
                            "files",
                            IntStream.range(0, samples.count())
                                    .mapToObj(samples::name)
                                    .flatMap(Optional::stream)
                                    .toList());
                }
            } else {
                PredictionCsv.write(out(), samples, scored, source);
            }
        }
    }

    @Override
    boolean resultIsOnStandardOutput() {
        return output == null;
    }
}
