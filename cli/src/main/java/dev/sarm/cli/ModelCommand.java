package dev.sarm.cli;

import dev.sarm.io.ModelFile;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Options;
import dev.sarm.learn.Predictor;
import dev.sarm.learn.data.Samples;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command that runs a saved model on data. */
abstract class ModelCommand extends ComputingCommand {
    @Parameters(index = "0", paramLabel = "MODEL", description = "A file from 'sarm train'.")
    Path modelFile;

    @Parameters(index = "1", paramLabel = "DATA", description = DataOptions.HELP)
    Path data;

    @Mixin
    DataOptions reading = new DataOptions();

    private @Nullable Classifier loaded;

    abstract void run(Classifier model) throws IOException;

    @Override
    final void readAhead() throws IOException {
        loaded = ModelFile.load(modelFile);
    }

    @Override
    final void run(Options options) throws IOException {
        run(Objects.requireNonNull(loaded).with(options));
    }

    final void requireOutput(Path output) throws IOException {
        Inputs.requireOutput(output, modelFile);
        Inputs.requireApart(output, reading.reader(), data);
    }

    /** Samples that suit the model, so that a fault in them shows before any output is written. */
    final Samples readSamples(Classifier model) throws IOException {
        Samples samples = readSamples(model, data);
        reportCount(samples);
        return samples;
    }

    final void reportCount(Samples samples) {
        report("samples", samples.count(), "samples   " + samples.count());
    }

    final Samples readSamples(Classifier model, Path path) throws IOException {
        Samples samples = Inputs.samplesFor(model, reading.reader(), path);
        Inputs.check(path, () -> {
            Predictor.requireSameShape(model.inputShape(), samples.shape());
            samples.requireFinite(dtype);
        });
        return samples;
    }
}
