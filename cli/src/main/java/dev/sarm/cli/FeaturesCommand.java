package dev.sarm.cli;

import dev.sarm.io.array.NpyWriter;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Predictor;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "features",
        description = "Write what a model's head sees of each sample, as (samples, features).",
        footer = {"%nExample:", "  sarm features model.sarm photos/ -o features.npy"})
final class FeaturesCommand extends ModelCommand {
    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "FILE.npy",
            description = "The file to write.")
    Path output;

    @Override
    void run(Classifier model) throws IOException {
        requireOutput(output);
        Samples samples = readSamples(model);
        try (Predictor predictor = stopwatch.time(model::prepare)) {
            NpyWriter.write(
                    output,
                    dtype,
                    samples.count(),
                    Shape.of(predictor.featureCount()),
                    file -> stopwatch.time(
                            () -> predictor.features(samples, batch -> stopwatch.exclude(() -> file.accept(batch)))));
            report("features", predictor.featureCount(), "features  " + predictor.featureCount());
        }
        reportOutput(output);
    }
}
