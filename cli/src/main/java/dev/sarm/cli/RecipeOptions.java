package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataReader;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Dataset;
import dev.sarm.tensor.Shape;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say what to fit. */
final class RecipeOptions {
    private static final int LARGEST_RECIPE = 1 << 20;

    /** The default for photographs is a single layer of branches, which cannot be tuned. */
    private static final Pattern CHANGE_TO_A_CHAIN = Pattern.compile("(?s)(tune|layer[2-5])\\..*");

    @Option(
            names = "--recipe",
            paramLabel = "NAME|FILE",
            completionCandidates = BuiltIn.class,
            description =
                    "Default: sarm-photo for large images, sarm-fast for small ones, sarm-table for tables, sarm-vectors for long rows, sarm-sparse for sparse ones, and sarm-signal for time series.")
    @Nullable
    String name;

    @Option(
            names = "--axes",
            paramLabel = "1|2",
            description =
                    "With 1, DATA holds time series: (n, time), (n, time, channels), or a table with a row for each.")
    int axes = 2;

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

    /** For the shell to complete. */
    static final class BuiltIn implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Recipe.names().iterator();
        }
    }

    @Nullable
    Path file() {
        boolean isFile = name != null
                && !Recipe.names().contains(name)
                && (name.contains(".") || name.contains("/") || Files.isRegularFile(Path.of(name)));
        return isFile ? Path.of(name) : null;
    }

    /** The recipe that was asked for, if any, and the changes to it. */
    record Request(Optional<Recipe> named, List<String> changes, boolean series) {
        /** With no recipe named, the data decide. */
        Recipe recipeFor(Dataset train) {
            return recipeFor(train.samples().shape(), () -> Recipe.defaultFor(train.samples()));
        }

        /** Images get the default for small ones if the changes cannot apply to the default for photographs. */
        private Recipe recipeFor(Shape sample, Supplier<Recipe> usual) {
            boolean needsChain =
                    !series && sample.rank() > 1 && changes.stream().anyMatch(CHANGE_TO_A_CHAIN.asMatchPredicate());
            return named.orElseGet(needsChain ? () -> Recipe.named("sarm-fast") : usual)
                    .with(changes.toArray(String[]::new))
                    .suiting(sample);
        }

        DataReader applyTo(DataReader reader) {
            return (series ? reader.series() : reader)
                    .shrinking(picture ->
                            recipeFor(picture, () -> Recipe.defaultFor(picture)).pictureSize(picture));
        }
    }

    /** Reads any file that the options name. */
    Request read(Optional<Recipe> fallback) throws IOException {
        require(axes == 1 || axes == 2, "--axes takes 1 or 2, not %s", axes);
        Path file = file();
        Optional<Recipe> chosen = file != null
                ? Optional.of(read(file))
                : Optional.ofNullable(name).map(Recipe::named).or(() -> fallback);
        List<String> all = Stream.of(
                        changes.stream(),
                        Stream.ofNullable(epochs).map(count -> count == 0 ? "tune=null" : "tune.epochs=" + count),
                        Stream.ofNullable(dropout).map(share -> "tune.dropout=" + share))
                .flatMap(part -> part)
                .toList();
        return new Request(
                chosen, all, axes == 1 || chosen.filter(Recipe::takesSeries).isPresent());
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
