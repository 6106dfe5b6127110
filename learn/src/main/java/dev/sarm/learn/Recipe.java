package dev.sarm.learn;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.cluster.HeadPlan;
import dev.sarm.learn.data.Column;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.data.Series;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Shard;
import dev.sarm.learn.flow.Shards;
import dev.sarm.learn.head.ShardedHead;
import dev.sarm.learn.layer.Frame;
import dev.sarm.learn.layer.SeriesInput;
import dev.sarm.learn.support.Json;
import dev.sarm.learn.support.Settings;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A list of layers and a head, as data. A recipe is immutable; fitting it gives a separate {@link Classifier}. */
public final class Recipe {
    private static final List<String> BUILT_IN = List.of(
            "sarm-fast",
            "sarm-photo",
            "sarm-best",
            "sarm-photo-best",
            "sift-pyramid",
            "sarm-table",
            "sarm-vectors",
            "sarm-sparse",
            "sarm-signal",
            "sarm-faces",
            "sarm-conv",
            "sarm-conv-s",
            "sarm-conv-r",
            "sarm-fc",
            "sarm-fc-s",
            "sarm-fc-r",
            "sarm-vgg16",
            "sarm-vgg19",
            "sdsn-sigmoid",
            "sdsn-relu",
            "dsn",
            "pcanet",
            "ldanet",
            "randnet",
            "lc-ksvd",
            "src",
            "linear");

    private static final double SPARSE_DENSITY = 0.1;
    private static final int TABLE_WIDTH = 256;

    /** Images with more pixels than a square of this side are photographs, and recipes for small ones get them no larger. */
    private static final int SMALL_SIDE = 96;

    /** The recipes that hand photographs over to another. */
    private static final Map<String, String> FOR_PHOTOGRAPHS = Map.of("sarm-best", "sarm-photo-best");

    /** The changes that mean the same for any layers. */
    private static final Pattern GENERAL_CHANGE =
            Pattern.compile("(?is)\\s*(mirror\\s*=|head\\.|validation\\.|tune=null).*");

    private final String source;
    private final Optional<Recipe> forPhotographs;
    private final List<Choice> choices;

    /** The settings as they were written, with the first candidate of each choice. */
    private final Map<String, Object> given;

    private final Stack stack;

    private Recipe(Map<String, Object> json, String source) {
        this(json, source, Optional.empty());
    }

    private Recipe(Map<String, Object> json, String source, Optional<Recipe> forPhotographs) {
        this.source = source;
        this.forPhotographs = forPhotographs;
        choices = Choice.within(json, Place.ROOT);
        Map<String, Object> first = json;
        for (Choice choice : choices) {
            first = choice.place().set(first, choice.candidates().get(0));
        }
        given = first;
        stack = read(given);
        choices.forEach(choice ->
                choice.candidates().forEach(value -> read(choice.place().set(given, value))));
    }

    private Stack read(Map<String, Object> json) {
        return Settings.read(json, source, Stack::read);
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
            String source = "recipe " + known;
            return new Recipe(
                    Json.parse(file.readAllBytes(), source),
                    source,
                    Optional.ofNullable(FOR_PHOTOGRAPHS.get(known)).map(Recipe::named));
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }

    /**
     * {@code sarm-photo} for images of more than 96 × 96 pixels, {@code sarm-fast} for smaller ones, {@code sarm-table} for
     * rows of up to 256 features, and {@code sarm-vectors} for longer ones.
     */
    public static Recipe defaultFor(Shape sample) {
        if (sample.rank() == 1) {
            return named(sample.size() <= TABLE_WIDTH ? "sarm-table" : "sarm-vectors");
        }
        return named(isPhotograph(sample) ? "sarm-photo" : "sarm-fast");
    }

    private static boolean isPhotograph(Shape sample) {
        return sample.rank() >= 2 && (long) sample.extent(0) * sample.extent(1) > SMALL_SIDE * SMALL_SIDE;
    }

    /** The {@link #pictureSize} of the default recipe for such pictures. */
    public static Shape defaultPictureSize(Shape picture) {
        return defaultFor(picture).pictureSize(picture);
    }

    /**
     * The (height, width) at which to read pictures of this size: that of a first layer that is a frame, and otherwise at
     * most 96 pixels along the longer side.
     */
    public Shape pictureSize(Shape picture) {
        Optional<Frame> frame = suiting(picture).frame();
        if (frame.isPresent()) {
            return frame.get().shrink().size(picture);
        }
        double factor = Math.min(1, (double) SMALL_SIDE / Math.max(picture.extent(0), picture.extent(1)));
        return Shape.of(IntStream.range(0, 2)
                .map(axis -> (int) Math.max(1, Math.round(factor * picture.extent(axis))))
                .toArray());
    }

    /** Any first layer that is a frame. If validation is to choose its size, the largest. */
    private Optional<Frame> frame() {
        Stream<Stack> candidates = choices.stream()
                .flatMap(choice -> choice.candidates().stream()
                        .map(value -> read(choice.place().set(given, value))));
        return Stream.concat(Stream.of(stack), candidates)
                .flatMap(each -> each.stages().stream().limit(1))
                .map(Stack.Stage::spec)
                .filter(Frame.class::isInstance)
                .map(Frame.class::cast)
                .max(Comparator.comparingInt(frame -> frame.shrink().side()));
    }

    /**
     * The recipe that is fitted on samples of this shape. It is this one, except that {@code sarm-best} hands photographs
     * to {@code sarm-photo-best} unless its layers have been changed or are to be tuned.
     */
    public Recipe suiting(Shape sample) {
        return forPhotographs.filter(other -> isPhotograph(sample)).orElse(this);
    }

    /**
     * Whether its first layer takes samples for time series, so that files are to be read as such.
     *
     * @hidden
     */
    public boolean takesSeries() {
        return stack.stages().stream().limit(1).anyMatch(stage -> stage.spec() instanceof SeriesInput);
    }

    /**
     * As for their shape, but {@code sarm-signal} for {@link Series}, {@code sarm-sparse} for long rows that are stored
     * sparse, and {@code sarm-table} for any with categories.
     */
    public static Recipe defaultFor(Samples samples) {
        if (samples.form().isSeries()) {
            return named("sarm-signal");
        }
        if (samples.shape().size() > TABLE_WIDTH && samples.density() <= SPARSE_DENSITY) {
            return named("sarm-sparse");
        }
        boolean hasCategories = samples.shape().rank() == 1
                && samples.form().table().stream().anyMatch(column -> column.role() == Column.Role.CATEGORIES);
        return hasCategories ? named("sarm-table") : defaultFor(samples.shape());
    }

    /** Reads a recipe in the form that {@link #toJson} writes. */
    public static Recipe parse(String json) {
        return parse(json.getBytes(StandardCharsets.UTF_8), "the recipe");
    }

    /** Reads a recipe from the bytes of a file, which messages call {@code source}. */
    public static Recipe parse(byte[] json, String source) {
        return new Recipe(Json.parse(json, source), source);
    }

    static Recipe of(Stack stack) {
        return new Recipe(stack.settings(), "recipe " + stack.name());
    }

    public String name() {
        return stack.name();
    }

    public String description() {
        return stack.description();
    }

    /** The recipe with every default written out. */
    public String toJson() {
        return Json.indented(withChoices(stack.settings()));
    }

    private Map<String, Object> withChoices(Map<String, Object> decided) {
        Map<String, Object> json = decided;
        for (Choice choice : choices) {
            json = choice.reopen(json);
        }
        return json;
    }

    /**
     * This recipe with some settings changed. Each change is {@code NAME=VALUE}, such as {@code head.penalty=0.1},
     * {@code layer2.pool.grid=4}, {@code tune.epochs=3}, or for every layer of a type {@code patch-arm.filters=lda}. The
     * value is JSON or a bare word; {@code null} takes a setting away, and values with commas between are a choice.
     */
    public Recipe with(String... changes) {
        return new Recipe(
                Place.change(withChoices(given), given, List.of(changes)),
                source,
                forPhotographs
                        .filter(other -> Stream.of(changes).allMatch(GENERAL_CHANGE.asMatchPredicate()))
                        .map(other -> other.with(changes)));
    }

    /**
     * This recipe's head, with no layers and no tuning.
     *
     * @hidden
     */
    public Recipe headAlone() {
        return with("layers=[]", "tune=null");
    }

    public Classifier fit(Dataset train) {
        return fit(train, Options.defaults());
    }

    /**
     * Fits each layer on the output of those before it, and then the head. Any choices are settled first, one after
     * another, by cross-validation within the training data. Classes count equally if {@link Labels#areBalancedByDefault}.
     *
     * @throws CancellationException if the calling thread is interrupted
     */
    public Classifier fit(Dataset train, Options options) {
        return suiting(train.samples().shape())
                .training(Training.Kept.NOTHING, train, options)
                .run();
    }

    /**
     * Fits on data that lie in parts, such as on a cluster. The layers and any choices are fitted on a sample, which must
     * have every class, and the head on all parts.
     *
     * @param cluster gives the parts, with a worker from the plan on each
     * @hidden
     */
    public Classifier fit(Dataset sample, Options options, Function<HeadPlan, Shards> cluster) {
        requireFitsInParts();
        return suiting(sample.samples().shape())
                .training(Training.Kept.NOTHING, sample, options)
                .run(cluster);
    }

    /**
     * Refuses a recipe that needs all its training data in one place.
     *
     * @hidden
     */
    public void requireFitsInParts() {
        require(
                stack.head() instanceof ShardedHead && stack.tuning().isEmpty(),
                "%s: only a linear or an sdsn head, with no tuning, can be fitted on data in parts",
                source);
    }

    /**
     * The layers that fitted arrays make of this recipe, for a {@link HeadPlan}.
     *
     * @hidden
     */
    public List<Layer> layers(Shape input, Map<String, Tensor> arrays) {
        return stack.layers(input, arrays);
    }

    /**
     * Its head's worker on one part of the data, for a {@link HeadPlan}.
     *
     * @hidden
     */
    public Shards.Worker openHead(Shard shard, Labels labels) {
        return ((ShardedHead) stack.head()).open(shard, labels);
    }

    /** Keeps a model's first layers as they are, and fits this recipe on their output. The classes may be new ones. */
    public Classifier fitAfter(Classifier model, int layers, Dataset train, Options options) {
        require(
                layers >= 0 && layers <= model.depth(),
                "cannot keep %s layers of a model that has %s",
                layers,
                model.depth());
        Predictor.requireSameShape(model.inputShape(), train.samples().shape());
        Map<String, Object> json = withChoices(given);
        List<?> joined = Stream.concat(layersOf(model.recipe().given).stream().limit(layers), layersOf(json).stream())
                .toList();
        return new Recipe(Place.ROOT.then("layers").set(json, joined), source)
                .training(new Training.Kept(layers, model.arrays()), train, options)
                .run();
    }

    private static List<?> layersOf(Map<String, Object> json) {
        return (List<?>) Objects.requireNonNull(json.get("layers"));
    }

    /**
     * Settles this recipe's choices as {@link #fit} would, and returns the recipe with the winners.
     *
     * @param listener hears of each trial as it ends
     */
    public Recipe search(Dataset data, Options options, Consumer<Trial> listener) {
        return suiting(data.samples().shape()).searchOwnChoices(asFitted(data), options, listener);
    }

    private Recipe searchOwnChoices(Dataset train, Options options, Consumer<Trial> listener) {
        require(
                !choices.isEmpty(),
                "%s has nothing to choose; give a setting several values, as in head.penalty=0.01,0.1",
                source);
        require(
                !stack.validation().splits(train, options.seed()).isEmpty(),
                "validation leaves none of the %s samples to test on",
                train.samples().count());
        return new Recipe(choose(Training.Kept.NOTHING, train, options, listener), source);
    }

    /** With the default weights, and without the samples that weigh nothing. */
    private static Dataset asFitted(Dataset data) {
        Labels labels = data.labels();
        double[] totals = labels.classTotals();
        for (int label = 0; label < totals.length; label++) {
            require(
                    totals[label] > 0,
                    "class '%s' has no training sample with a weight above 0",
                    labels.classes().get(label));
        }
        int[] counted = IntStream.range(0, labels.count())
                .filter(sample -> labels.weightOf(sample) > 0)
                .toArray();
        return labels.areBalancedByDefault()
                ? data.balanced()
                : counted.length < labels.count() ? data.select(counted) : data;
    }

    private Training training(Training.Kept kept, Dataset data, Options options) {
        Dataset train = asFitted(data);
        return new Training(
                choices.isEmpty() ? stack : read(choose(kept, train, options, trial -> {})), kept, train, options);
    }

    private Map<String, Object> choose(Training.Kept kept, Dataset train, Options options, Consumer<Trial> listener) {
        return stack.validation()
                .choose(
                        given,
                        choices,
                        train,
                        options,
                        (json, part) ->
                                new Training(read(json), kept, part, options.withProgress(Progress.NONE)).runTrial(),
                        listener);
    }

    /**
     * What cross-validation picked for each of this recipe's choices in a model fitted from it, as JSON values by name.
     *
     * @hidden
     */
    public Map<String, String> chosenIn(Classifier model) {
        return Choice.valuesIn(
                model.recipe().given, choices, model.depth() - stack.stages().size());
    }
}
