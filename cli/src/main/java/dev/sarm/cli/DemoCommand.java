package dev.sarm.cli;

import dev.sarm.io.DataFiles;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Options;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Dataset;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import picocli.CommandLine.Command;

@Command(
        name = "demo",
        description = "Train and test on a built-in sample of Fashion-MNIST.",
        footer = {"%nExample:", "  sarm demo --backend java"})
final class DemoCommand extends ComputingCommand {
    @Override
    void run(Options options) throws IOException {
        Dataset train = sample("train");
        Dataset test = sample("t10k");
        Recipe recipe = Recipe.named("sarm-fast");
        Classifier model = stopwatch.time(() -> recipe.fit(train, options)).with(options);
        describe(recipe, model, train);
        evaluate(model, test);
    }

    static Dataset sample(String part) throws IOException {
        return DataFiles.readDataset(
                resource(part + "-images-idx3-ubyte.gz"), resource(part + "-labels-idx1-ubyte.gz"));
    }

    private static InputStream resource(String name) {
        return Objects.requireNonNull(DemoCommand.class.getResourceAsStream("/dev/sarm/data/fashion-mnist/" + name));
    }
}
