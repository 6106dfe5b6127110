package dev.sarm.learn;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.learn.head.LinearHead;
import dev.sarm.learn.layer.LayerSpec;
import dev.sarm.learn.support.Json;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;

/** A list of layers and a head, as data. A recipe is immutable; fitting it gives a separate {@link Classifier}. */
public final class Recipe {
    private static final List<String> BUILT_IN = List.of("sarm-fast", "linear");

    private final String name;
    private final String description;
    private final List<LayerSpec> layers;
    private final LinearHead head;
    private final Map<String, Object> settings;

    private Recipe(Settings source) {
        name = source.withDefault("name", "custom").text("name");
        description = source.withDefault("description", "").text("description");
        layers = source.objects("layers", "layer", LayerSpec::read);
        head = source.object("head", LinearHead::read);
        settings = source.resolved();
    }

    /** The names that {@link #named} takes. */
    public static List<String> names() {
        return BUILT_IN;
    }

    public static Recipe named(String name) {
        String known = name.toLowerCase(Locale.ROOT);
        require(
                BUILT_IN.contains(known),
                "unknown recipe '%s'; the built-in ones are %s",
                name,
                String.join(", ", BUILT_IN));
        try (InputStream file =
                Objects.requireNonNull(Recipe.class.getResourceAsStream("recipes/" + known + ".json"))) {
            return parse(file.readAllBytes(), "recipe " + known);
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }

    /** {@code sarm-fast} for images, and {@code linear} for rows of features. */
    public static Recipe defaultFor(Shape sample) {
        return named(sample.rank() == 1 ? "linear" : "sarm-fast");
    }

    /** Reads a recipe in the form that {@link #toJson} writes. */
    public static Recipe parse(String json) {
        return parse(json.getBytes(StandardCharsets.UTF_8), "the recipe");
    }

    /** Reads a recipe from the bytes of a file, which messages call {@code source}. */
    public static Recipe parse(byte[] json, String source) {
        return Settings.read(Json.parse(json, source), source, Recipe::new);
    }

    static Recipe read(Settings source) {
        return new Recipe(source);
    }

    public String name() {
        return name;
    }

    public String description() {
        return description;
    }

    /** The recipe with every default written out. */
    public String toJson() {
        return Json.indented(settings);
    }

    List<LayerSpec> layers() {
        return layers;
    }

    LinearHead head() {
        return head;
    }

    public Classifier fit(Dataset train) {
        return fit(train, Options.defaults());
    }

    /**
     * Fits each layer on the output of those before it, and then the head.
     *
     * @throws CancellationException if the calling thread is interrupted
     */
    public Classifier fit(Dataset train, Options options) {
        Shape input = Classifier.canonical(train.samples().shape());
        List<String> classes = train.labels().classes();
        require(input.size() > 0, "samples of %s hold no values", input);
        require(classes.size() >= 2, "training needs at least 2 classes, but every label is '%s'", classes.get(0));
        layers.stream().filter(LayerSpec::usesLayout).findFirst().ifPresent(layer -> layer.checkSamples(input));

        Random random = new Random(options.seed());
        Map<String, Tensor> arrays = new TreeMap<>();
        List<Layer> fitted = new ArrayList<>();
        for (int index = 0; index <= layers.size(); index++) {
            boolean isHead = index == layers.size();
            String prefix = isHead ? Classifier.HEAD : Classifier.layerPrefix(index);
            String label = isHead ? "" : "layer " + (index + 1) + " ";
            try (Workspace workspace = options.backend().open()) {
                Features features = new Pipeline(workspace, input, fitted)
                        .over(
                                train.samples(),
                                (stage, done, total) -> options.progress().update(label + stage, done, total));
                Map<String, Tensor> learned = isHead
                        ? head.fit(features, train.labels(), random)
                        : layers.get(index).fit(features, random);
                learned.forEach((key, array) -> arrays.put(prefix + key, array));
                if (!isHead) {
                    fitted.add(layers.get(index).build(features.shape(), new Weights(prefix, arrays)));
                }
            }
        }
        return new Classifier(this, options.seed(), input, classes, arrays, Optional.of(Options.on(options.backend())));
    }
}
