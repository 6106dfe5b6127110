package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataFiles;
import dev.sarm.io.ModelFile;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Options;
import dev.sarm.learn.Predictor;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Dataset;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "train", description = "Fit a recipe to labelled data, and save the model.")
final class TrainCommand extends ComputingCommand {
    private static final int LARGEST_RECIPE = 1 << 20;

    @Parameters(paramLabel = "DATA", description = Inputs.DATA_HELP)
    Path data;

    @Option(names = "--labels", paramLabel = "FILE", description = Inputs.LABELS_HELP)
    @Nullable
    Path labels;

    @Option(
            names = "--recipe",
            paramLabel = "NAME|FILE",
            description = "Default: sarm-fast for images, linear for other data.")
    @Nullable
    String recipe;

    @Option(names = "--test", paramLabel = "DATA", description = "Report the accuracy on these data.")
    @Nullable
    Path testData;

    @Option(names = "--test-labels", paramLabel = "FILE", description = "As --labels, for the test data.")
    @Nullable
    Path testLabels;

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "MODEL",
            description = "The model file to write.")
    Path output;

    @Override
    void run(Options options) throws IOException {
        require(testData != null || testLabels == null, "--test-labels needs --test");
        Path recipeFile =
                recipe == null || Recipe.names().contains(recipe) || !looksLikeFile(recipe) ? null : Path.of(recipe);
        Inputs.requireOutput(
                output,
                data,
                labels,
                testData,
                testLabels,
                recipeFile,
                DataFiles.labelsBeside(data).orElse(null),
                testData == null ? null : DataFiles.labelsBeside(testData).orElse(null));
        Optional<Recipe> chosen = recipeFile != null
                ? Optional.of(read(recipeFile))
                : Optional.ofNullable(recipe).map(Recipe::named);
        Dataset train = Inputs.dataset(data, labels);
        Inputs.check(data, () -> train.samples().requireFinite(dtype));
        Optional<Dataset> test = testData == null ? Optional.empty() : Optional.of(readTest(testData, train));

        Classifier model =
                fit(chosen.orElseGet(() -> Recipe.defaultFor(train.samples().shape())), train, options);
        ModelFile.save(model, output);
        test.ifPresent(dataset -> evaluate(model, dataset));
        reportOutput(output);
    }

    private static boolean looksLikeFile(String recipe) {
        return recipe.contains(".") || recipe.contains("/") || Files.isRegularFile(Path.of(recipe));
    }

    private static Recipe read(Path file) throws IOException {
        require(!Files.isDirectory(file), "%s: this is a folder, not a recipe", file);
        try (InputStream in = Files.newInputStream(file)) {
            byte[] text = in.readNBytes(LARGEST_RECIPE);
            require(in.read() < 0, "%s: this is too large to be a recipe", file);
            return Recipe.parse(text, file.toString());
        }
    }

    /** Whatever is wrong with the test data shows before the training, not after it. */
    private Dataset readTest(Path file, Dataset train) throws IOException {
        Dataset test = Inputs.dataset(file, testLabels);
        Inputs.check(file, () -> {
            Predictor.requireSameShape(train.samples().shape(), test.samples().shape());
            test.labels().positionsIn(train.labels().classes());
            test.samples().requireFinite(dtype);
        });
        return test;
    }
}
