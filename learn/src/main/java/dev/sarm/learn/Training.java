package dev.sarm.learn;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.cluster.HeadPlan;
import dev.sarm.learn.confidence.Calibration;
import dev.sarm.learn.confidence.Familiarity;
import dev.sarm.learn.confidence.HeldOut;
import dev.sarm.learn.confidence.Pilot;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Node;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.learn.flow.Shards;
import dev.sarm.learn.head.Head;
import dev.sarm.learn.head.LinearHead;
import dev.sarm.learn.head.ShardedHead;
import dev.sarm.learn.layer.LayerSpec;
import dev.sarm.learn.support.Json;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Weights;
import dev.sarm.learn.tune.Network;
import dev.sarm.learn.tune.Tuning;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One fit of a stack: its layers in order, its head, and any joint tuning. */
final class Training {
    /** A layer may be fitted on a share of the samples, but on no fewer than this. */
    private static final int LEAST_SHARE = 32;

    /** The most features that are kept for later layers, so that they need not be computed again. */
    private static final long MOST_KEPT_VALUES = 1 << 26;

    /** The first layers of an earlier model, with all of that model's arrays. */
    record Kept(int layers, Map<String, Tensor> arrays) {
        static final Kept NOTHING = new Kept(0, Map.of());
    }

    private final Stack stack;
    private final Kept kept;
    private final Dataset train;
    private final Options options;
    private final Random random;
    private final Shape input;
    private final Map<String, Tensor> arrays = new TreeMap<>();
    private final List<Layer> fitted = new ArrayList<>();

    /** The training samples after so many layers. */
    private Samples advanced;

    private int advancedBy;

    Training(Stack stack, Kept kept, Dataset train, Options options) {
        this.stack = stack;
        this.kept = kept;
        this.train = train;
        this.options = options;
        random = new Random(options.seed());
        input = InputForm.of(train.samples().shape()).shape();
        advanced = train.samples();
    }

    Classifier run() {
        return fitHere(true);
    }

    /** A model that is only compared with others. It is calibrated only where that may change its answers. */
    Classifier runTrial() {
        return fitHere(train.labels().areUneven());
    }

    private Classifier fitHere(boolean calibrated) {
        fitLayers(false);
        if (calibrated && !stack.head().holdsOut() && !stack.mirror()) {
            advance("");
        }
        Head.Fit head = withFeatures(
                graph(), UnaryOperator.identity(), "", features -> stack.head().fit(features, train.labels(), random));
        store(Classifier.HEAD, head.arrays());
        stack.tuning().ifPresent(this::tune);
        if (calibrated) {
            calibrate(head);
        }
        return model();
    }

    /** Fits the layers on this training's data, and the head on the parts that a function makes ready for it. */
    Classifier run(Function<HeadPlan, Shards> cluster) {
        fitLayers(true);
        List<String> classes = train.labels().classes();
        try (Workspace workspace = options.backend().open()) {
            Shards shards = cluster.apply(HeadPlan.of(Json.line(stack.settings()), input, classes, arrays));
            Head.Fit head = ((ShardedHead) stack.head())
                    .fit(
                            workspace,
                            shards,
                            shapeAfter(fitted.size()).size(),
                            classes.size(),
                            random,
                            options.progress());
            store(Classifier.HEAD, head.arrays());
            calibrate(head);
        }
        return model();
    }

    /** @param sampled whether the data here are only a sample of those that the head will see */
    private void fitLayers(boolean sampled) {
        List<String> classes = train.labels().classes();
        require(input.size() > 0, "samples of %s hold no values", input);
        require(classes.size() >= 2, "training needs at least 2 classes, but every label is '%s'", classes.get(0));
        int side = LayerSpec.leastSide(
                stack.stages().stream().map(Stack.Stage::spec).toList());
        if (side > 0) {
            LayerSpec.requireImages(input, side);
        }
        for (Stack.Stage stage : stack.stages()) {
            int index = fitted.size();
            String prefix = Classifier.layerPrefix(index);
            if (index < kept.layers) {
                kept.arrays.entrySet().stream()
                        .filter(array -> array.getKey().startsWith(prefix))
                        .forEach(array -> arrays.put(array.getKey(), array.getValue()));
            } else {
                store(prefix, fit(stage, sampled, "layer " + (index + 1) + " "));
            }
            Layer layer = stage.spec().build(shapeAfter(index), new Weights(prefix, arrays));
            fitted.add(index < kept.layers ? layer.frozen() : layer);
        }
    }

    private void calibrate(Head.Fit head) {
        Optional<HeldOut> scores = stack.head().holdsOut()
                ? head.heldOut()
                : Pilot.draw(train.labels(), random).map(this::score);
        scores.ifPresent(heldOut -> {
            Calibration calibration = Calibration.fit(heldOut, train.labels());
            store(Calibration.PREFIX, calibration.arrays());
            store(
                    Familiarity.PREFIX,
                    Familiarity.fit(heldOut, calibration, train.samples(), input, random)
                            .arrays());
        });
    }

    private HeldOut score(Pilot pilot) {
        Labels labels = train.labels();
        Head.Fit fit = withFeatures(
                graph(),
                samples -> samples.select(pilot.trained()),
                "calibration ",
                features ->
                        stack.head().fit(features, labels.at(pilot.trained()).standingFor(labels), random));
        Layer head =
                stack.head().build(shapeAfter(fitted.size()), labels.classes().size(), new Weights("", fit.arrays()));
        Tensor scores = withFeatures(
                Stream.concat(graph().stream(), Stream.of(head)).toList(),
                samples -> samples.select(pilot.held()),
                "calibration ",
                features -> features.toTensor("scores"));
        return HeldOut.of(scores, labels, pilot.held());
    }

    /** From the input to what the head sees. */
    private List<Layer> graph() {
        return stack.joined(input, fitted);
    }

    private Classifier model() {
        return new Classifier(
                        stack,
                        options.seed(),
                        train.samples().form(),
                        train.labels().classes(),
                        arrays)
                .with(Options.on(options.backend()));
    }

    private Shape shapeAfter(int layers) {
        return layers == 0 ? input : fitted.get(layers - 1).output();
    }

    private void store(String prefix, Map<String, Tensor> learned) {
        learned.forEach((key, array) -> arrays.put(prefix + key, array));
    }

    private Map<String, Tensor> fit(Stack.Stage stage, boolean sampled, String label) {
        if (stage.spec().readsManySamples()) {
            advance(label);
        }
        int count = train.samples().count();
        int share = (int) Math.max(LEAST_SHARE, Math.round(stage.share() * count));
        Optional<int[]> part = share < count ? Optional.of(Sampling.distinct(count, share, random)) : Optional.empty();
        Labels labels = part.map(train::select).orElse(train).labels();
        return withFeatures(
                fitted,
                samples -> part.map(samples::select).orElse(samples),
                label,
                features -> stage.spec()
                        .fit((sampled || part.isPresent()) ? features.asPartial() : features, labels, random));
    }

    /** Keeps the features after the layers fitted so far, if there is room. */
    private void advance(String label) {
        if (advancedBy < fitted.size()
                && (long) advanced.count() * shapeAfter(fitted.size()).size() <= mostKeptValues()) {
            advanced = withFeatures(
                    fitted, UnaryOperator.identity(), label, features -> Samples.of(features.toTensor("input")));
            advancedBy = fitted.size();
        }
    }

    /** They lie on the heap, and take at most a quarter of the budget even in float64. */
    private long mostKeptValues() {
        try (Workspace workspace = options.backend().open()) {
            return Math.min(MOST_KEPT_VALUES, workspace.heapBudget() / 4 / Double.BYTES);
        }
    }

    /**
     * Works on what a graph makes of the training samples. The features that are kept serve any graph that begins with the
     * layers that made them.
     *
     * @param part picks the samples
     */
    private <T> T withFeatures(
            List<Layer> graph, UnaryOperator<Samples> part, String label, Function<Features, T> work) {
        boolean continues =
                graph.size() >= advancedBy && graph.subList(0, advancedBy).equals(fitted.subList(0, advancedBy));
        int done = continues ? advancedBy : 0;
        Progress labelled = (stage, count, total) -> options.progress().update(label + stage, count, total);
        try (Workspace workspace = options.backend().open()) {
            return work.apply(new Pipeline(workspace, shapeAfter(done), graph.subList(done, graph.size()))
                    .over(part.apply(continues ? advanced : train.samples()), labelled));
        }
    }

    private void tune(Tuning tuning) {
        List<Layer> graph = graph();
        int fixed = (int) graph.stream()
                .takeWhile(layer -> layer.nodes().noneMatch(Node::isTunable))
                .count();
        LinearHead head = (LinearHead) stack.head();
        Shape features = shapeAfter(fitted.size());
        arrays.putAll(withFeatures(graph.subList(0, fixed), UnaryOperator.identity(), "", entering -> {
            Network network = new Network(
                    entering.workspace(),
                    graph.stream().skip(fixed).reduce(Layer::then).orElse(Layer.identity(features)),
                    head.build(features, train.labels().classes().size(), new Weights(Classifier.HEAD, arrays)),
                    head);
            tuning.run(network, entering, train.labels(), random);
            return network.arrays();
        }));
        require(
                arrays.values().stream().allMatch(array -> array.firstNonFinite() < 0),
                "tuning diverged; lower 'rate' in the recipe's 'tune'");
    }
}
