package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.ModelFile;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Options;
import dev.sarm.learn.data.Dataset;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code train} that put the layers of an earlier model before the recipe. */
final class KeepOptions {
    @Option(
            names = "--keep",
            paramLabel = "MODEL",
            description = "Keep this model's layers, and fit the recipe after them (default: the model's head alone).")
    @Nullable
    Path file;

    @Option(names = "--depth", paramLabel = "N", description = "Keep only the first N layers of that model.")
    @Nullable
    Integer depth;

    /** The recipe for some data, and any layers that go before it. */
    record Plan(RecipeOptions.Request request, Optional<Classifier> kept, int depth) {
        Classifier fit(Dataset train, Options options) {
            return kept.map(model -> request.recipeFor(train).fitAfter(model, depth, train, options))
                    .orElseGet(() -> request.recipeFor(train).fit(train, options));
        }
    }

    /** Reads the files that these options and those of the recipe name. */
    Plan read(RecipeOptions recipe) throws IOException {
        require(file != null || depth == null, "--depth needs --keep");
        Optional<Classifier> kept = file == null ? Optional.empty() : Optional.of(ModelFile.load(file));
        return new Plan(
                recipe.read(kept.map(model -> model.recipe().headAlone())),
                kept,
                depth != null ? depth : kept.map(Classifier::depth).orElse(0));
    }
}
