package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.ModelFile;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Options;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Dataset;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code train} that say what to fit. */
final class RecipeOptions {
    private static final int LARGEST_RECIPE = 1 << 20;

    @Option(
            names = "--recipe",
            paramLabel = "NAME|FILE",
            completionCandidates = BuiltIn.class,
            description = "Default: sarm-fast for images, sdsn-sigmoid for other data.")
    @Nullable
    String name;

    @Option(
            names = "--set",
            paramLabel = "NAME=VALUE",
            description = {
                "Change a setting of the recipe, such as head.penalty=0.1 or layer2.iterations=1.",
                "Cross-validation chooses among values with commas between them."
            })
    List<String> changes = new ArrayList<>();

    @Option(
            names = "--tune",
            paramLabel = "EPOCHS",
            description = "Then refine the layers and the head by back-propagation.")
    @Nullable
    Integer epochs;

    @Option(names = "--dropout", paramLabel = "SHARE", description = "The share of the features that tuning drops.")
    @Nullable
    Double dropout;

    @Option(
            names = "--keep",
            paramLabel = "MODEL",
            description = "Keep this model's layers, and fit the recipe after them (default: the model's head alone).")
    @Nullable
    Path keptFile;

    @Option(names = "--depth", paramLabel = "N", description = "Keep only the first N layers of that model.")
    @Nullable
    Integer depth;

    /** For the shell to complete. */
    static final class BuiltIn implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Recipe.names().iterator();
        }
    }

    /** A recipe or else the default for the data, with changes, and any layers that go before it. */
    record Plan(Optional<Recipe> chosen, List<String> changes, Optional<Classifier> kept, int depth) {
        Recipe recipeFor(Dataset train) {
            return chosen.orElseGet(() -> Recipe.defaultFor(train.samples().shape()))
                    .with(changes.toArray(String[]::new));
        }

        Classifier fit(Dataset train, Options options) {
            Recipe recipe = recipeFor(train);
            return kept.map(model -> recipe.fitAfter(model, depth, train, options))
                    .orElseGet(() -> recipe.fit(train, options));
        }
    }

    @Nullable
    Path file() {
        boolean isFile = name != null
                && !Recipe.names().contains(name)
                && (name.contains(".") || name.contains("/") || Files.isRegularFile(Path.of(name)));
        return isFile ? Path.of(name) : null;
    }

    /** Reads the files that the options name. */
    Plan read() throws IOException {
        require(keptFile != null || depth == null, "--depth needs --keep");
        Optional<Classifier> kept = keptFile == null ? Optional.empty() : Optional.of(ModelFile.load(keptFile));
        Path file = file();
        Optional<Recipe> chosen = file != null
                ? Optional.of(read(file))
                : Optional.ofNullable(name)
                        .map(Recipe::named)
                        .or(() -> kept.map(model -> model.recipe().headAlone()));
        List<String> all = Stream.of(
                        changes.stream(),
                        Stream.ofNullable(epochs).map(count -> count == 0 ? "tune=null" : "tune.epochs=" + count),
                        Stream.ofNullable(dropout).map(share -> "tune.dropout=" + share))
                .flatMap(part -> part)
                .toList();
        int layers = depth != null ? depth : kept.map(Classifier::depth).orElse(0);
        return new Plan(chosen, all, kept, layers);
    }

    private static Recipe read(Path file) throws IOException {
        require(!Files.isDirectory(file), "%s: this is a folder, not a recipe", file);
        try (InputStream in = Files.newInputStream(file)) {
            byte[] text = in.readNBytes(LARGEST_RECIPE);
            require(in.read() < 0, "%s: this is too large to be a recipe", file);
            return Recipe.parse(text, file.toString());
        }
    }
}
