package dev.sarm.learn;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.confidence.Calibration;
import dev.sarm.learn.confidence.Familiarity;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.formula.Term;
import dev.sarm.learn.support.Json;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * A fitted model: an immutable heap value, safe to share between threads, that runs on any backend. Each call opens and
 * closes a workspace of its own; for many small calls, {@link #prepare} keeps the weights resident.
 */
public final class Classifier {
    static final String HEAD = "head/";

    private final Stack stack;
    private final long seed;
    private final InputForm input;
    private final List<String> classes;
    private final Map<String, Tensor> arrays;
    private final List<Layer> layers;
    private final Optional<Calibration> calibration;
    private final Optional<Familiarity> familiarity;
    private final Optional<Options> options;
    private final List<Double> scales;

    Classifier(Stack stack, long seed, InputForm input, List<String> classes, Map<String, Tensor> arrays) {
        this.stack = stack;
        this.seed = seed;
        this.input = input;
        this.classes = List.copyOf(classes);
        this.arrays = Collections.unmodifiableMap(new TreeMap<>(arrays));
        options = Optional.empty();
        scales = List.of(1.0);
        layers = stack.layers(input.shape(), arrays);
        Shape shape = layers.isEmpty() ? input.shape() : layers.getLast().output();
        layers.add(stack.head().build(shape, classes.size(), new Weights(HEAD, arrays)));
        calibration = Calibration.read(arrays, classes.size());
        familiarity = Familiarity.read(arrays, input.shape(), classes.size());
    }

    private Classifier(Classifier model, Optional<Options> options, List<Double> scales) {
        stack = model.stack;
        seed = model.seed;
        input = model.input;
        classes = model.classes;
        arrays = model.arrays;
        layers = model.layers;
        calibration = model.calibration;
        familiarity = model.familiarity;
        this.options = options;
        this.scales = scales;
    }

    static String layerPrefix(int index) {
        return "layer" + (index + 1) + "/";
    }

    /**
     * Rebuilds a model from its {@link #manifest} and {@link #arrays}, and refuses any that do not agree.
     *
     * @hidden
     */
    public static Classifier restore(Map<String, Object> manifest, Map<String, Tensor> arrays) {
        return Settings.read(manifest, "the manifest", settings -> {
            InputForm input = InputForm.read(settings);
            List<String> classes = settings.list("classes", String.class, "names");
            settings.check(
                    classes.size() >= 2 && Set.copyOf(classes).size() == classes.size(),
                    "the classes must be 2 or more distinct names");
            return new Classifier(
                    settings.object("recipe", Stack::read), settings.longInteger("seed"), input, classes, arrays);
        });
    }

    /**
     * All but the arrays, as JSON values: the form of the input, the classes, the seed and the recipe.
     *
     * @hidden
     */
    public Map<String, Object> manifest() {
        Map<String, Object> manifest = input.toJson();
        manifest.put("classes", classes);
        manifest.put("seed", seed);
        manifest.put("recipe", Json.parse(Json.line(stack.settings()).getBytes(StandardCharsets.UTF_8), "the recipe"));
        return manifest;
    }

    /**
     * Its outputs by name, as formulas for export.
     *
     * @hidden
     */
    public Map<String, Term> formulas() {
        require(scales.equals(List.of(1.0)), "a model that averages over scales cannot be exported");
        return Outputs.of(this, stack, layers.getLast());
    }

    /** What was learned, by names such as {@code layer2/filters} and {@code head/weights}. */
    public Map<String, Tensor> arrays() {
        return arrays;
    }

    /** The recipe that was fitted, with the values that cross-validation chose. */
    public Recipe recipe() {
        return Recipe.of(stack);
    }

    /** The number of layers before the head. */
    public int depth() {
        return stack.stages().size();
    }

    /** For an S-DSN head, Hoyer's sparseness of each module's hidden units on the training samples; otherwise nothing. */
    public List<Double> sparseness() {
        return stack.head().sparseness(new Weights(HEAD, arrays));
    }

    public long seed() {
        return seed;
    }

    /** The shape of one sample. Grey images have a last axis of 1, which samples may leave out. */
    public Shape inputShape() {
        return input.shape();
    }

    /** What the model takes, for reading files to match. */
    public InputForm input() {
        return input;
    }

    /** The names of the classes, in the order of the scores. */
    public List<String> classes() {
        return classes;
    }

    /** The same model, run with other options. A new model runs on the backend that fitted it, a loaded one on the preferred. */
    public Classifier with(Options newOptions) {
        return new Classifier(this, Optional.of(newOptions), scales);
    }

    /** The same model, which averages its scores over each image zoomed about its middle by these factors. */
    public Classifier atScales(double... zooms) {
        require(inputShape().rank() == 3, "scales are for images, but the model takes samples of %s", inputShape());
        require(
                zooms.length > 0 && Arrays.stream(zooms).allMatch(zoom -> zoom >= 0.25 && zoom <= 4),
                "each scale must be a factor from 0.25 to 4, not %s",
                Arrays.toString(zooms));
        return new Classifier(this, options, Arrays.stream(zooms).boxed().toList());
    }

    /** A model with these layers and a new head of the same kind, fitted on other data, as when new faces are enrolled. */
    public Classifier withHeadFor(Dataset train) {
        return recipe().headAlone().fitAfter(this, depth(), train, options.orElseGet(Options::defaults));
    }

    /** Makes the weights resident until the predictor is closed. */
    public Predictor prepare() {
        Options chosen = options.orElseGet(Options::defaults);
        return chosen.backend()
                .handOver(workspace -> new Predictor(workspace, this, layers, scales, chosen.progress()));
    }

    /** The class of each sample. */
    public List<String> predict(Samples samples) {
        return once(predictor -> predictor.predict(samples));
    }

    /** (samples, classes): the higher the score, the likelier the class. */
    public Tensor scores(Samples samples) {
        return once(predictor -> predictor.scores(samples));
    }

    /**
     * (samples, classes): each row adds up to 1, and of the answers given with a probability of 0.9, about 90% are right.
     * They hold for classes as frequent as their weight in training.
     *
     * @throws dev.sarm.tensor.InvalidInputException unless the model {@link #isCalibrated}
     */
    public Tensor probabilities(Samples samples) {
        return once(predictor -> predictor.probabilities(samples));
    }

    /**
     * (samples): how much each is like the known classes, from 0 to 1. At most about 5% of new samples of those classes
     * fall below 0.05, and so for any other share, so take a sample below the share that you can spare for unknown.
     *
     * @throws dev.sarm.tensor.InvalidInputException unless the model {@link #isCalibrated}
     */
    public Tensor familiarity(Samples samples) {
        return once(predictor -> predictor.familiarity(samples));
    }

    /** Whether it gives probabilities and familiarity. All do, but for those of format 1 or 2, or with one sample a class. */
    public boolean isCalibrated() {
        return calibration.isPresent() && familiarity.isPresent();
    }

    /** Throws {@link dev.sarm.tensor.InvalidInputException}, with the reason, unless it {@link #isCalibrated}. */
    public void requireCalibrated() {
        require(
                isCalibrated(),
                "this model gives no probabilities and cannot tell unknown samples, since an earlier release trained it or no class had two samples; train it again");
    }

    Optional<Calibration> calibration() {
        return calibration;
    }

    Optional<Familiarity> familiarity() {
        return familiarity;
    }

    /** (samples, features): what the head sees. */
    public Tensor features(Samples samples) {
        return once(predictor -> predictor.features(samples));
    }

    public Evaluation evaluate(Dataset test) {
        return once(predictor -> predictor.evaluate(test));
    }

    private <T> T once(Function<Predictor, T> call) {
        try (Predictor predictor = prepare()) {
            return call.apply(predictor);
        }
    }
}
