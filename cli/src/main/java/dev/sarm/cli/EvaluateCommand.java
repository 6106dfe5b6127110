package dev.sarm.cli;

import dev.sarm.learn.Classifier;
import dev.sarm.learn.data.Dataset;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "evaluate", description = "Measure a model's accuracy on labelled data.")
final class EvaluateCommand extends ModelCommand {
    @Option(names = "--labels", paramLabel = "FILE", description = Inputs.LABELS_HELP)
    @Nullable
    Path labels;

    @Override
    void run(Classifier model) throws IOException {
        Dataset test = Inputs.dataset(data, labels);
        Inputs.check(data, () -> evaluate(model, test));
    }
}
