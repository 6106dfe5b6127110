package dev.sarm.learn;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Node;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.learn.flow.Shards;
import dev.sarm.learn.head.LinearHead;
import dev.sarm.learn.head.ShardedHead;
import dev.sarm.learn.layer.LayerSpec;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Weights;
import dev.sarm.learn.tune.Network;
import dev.sarm.learn.tune.Tuning;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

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
    private Dataset advanced;

    private int advancedBy;

    /** Whether the data here are only a sample of those that the head will see. */
    private boolean sampled;

    Training(Stack stack, Kept kept, Dataset train, Options options) {
        this.stack = stack;
        this.kept = kept;
        this.train = train;
        this.options = options;
        random = new Random(options.seed());
        input = InputForm.of(train.samples().shape()).shape();
        advanced = train;
    }

    Classifier run() {
        return run(() -> withFeatures(
                stack.joined(input, fitted), "", features -> stack.head().fit(features, train.labels(), random)));
    }

    /** Fits the layers on this training's data, and the head on the parts that a function makes ready for it. */
    Classifier run(Function<HeadPlan, Shards> cluster) {
        List<String> classes = train.labels().classes();
        sampled = true;
        return run(() -> {
            try (Workspace workspace = options.backend().open()) {
                Shards shards = cluster.apply(HeadPlan.of(stack, input, classes, arrays));
                return ((ShardedHead) stack.head())
                        .fit(
                                workspace,
                                shards,
                                shapeAfter(fitted.size()).size(),
                                classes.size(),
                                random,
                                options.progress());
            }
        });
    }

    private Classifier run(Supplier<Map<String, Tensor>> fitHead) {
        List<String> classes = train.labels().classes();
        require(input.size() > 0, "samples of %s hold no values", input);
        require(classes.size() >= 2, "training needs at least 2 classes, but every label is '%s'", classes.get(0));
        stack.stages().stream()
                .mapToInt(stage -> stage.spec().leastSide())
                .filter(side -> side > 0)
                .findFirst()
                .ifPresent(side -> LayerSpec.requireImages(input, side));
        for (Stack.Stage stage : stack.stages()) {
            int index = fitted.size();
            String prefix = Classifier.layerPrefix(index);
            if (index < kept.layers) {
                kept.arrays.entrySet().stream()
                        .filter(array -> array.getKey().startsWith(prefix))
                        .forEach(array -> arrays.put(array.getKey(), array.getValue()));
            } else {
                store(prefix, fit(stage, "layer " + (index + 1) + " "));
            }
            Layer layer = stage.spec().build(shapeAfter(index), new Weights(prefix, arrays));
            fitted.add(index < kept.layers ? layer.frozen() : layer);
        }
        store(Classifier.HEAD, fitHead.get());
        stack.tuning().ifPresent(this::tune);
        return new Classifier(stack, options.seed(), train.samples().form(), classes, arrays)
                .with(Options.on(options.backend()));
    }

    private Shape shapeAfter(int layers) {
        return layers == 0 ? input : fitted.get(layers - 1).output();
    }

    private void store(String prefix, Map<String, Tensor> learned) {
        learned.forEach((key, array) -> arrays.put(prefix + key, array));
    }

    private Map<String, Tensor> fit(Stack.Stage stage, String label) {
        int count = train.samples().count();
        long values = (long) count * shapeAfter(fitted.size()).size();
        if (stage.spec().readsManySamples() && advancedBy < fitted.size() && values <= mostKeptValues()) {
            advanced =
                    Dataset.of(withFeatures(advanced, label, features -> features.toTensor("input")), train.labels());
            advancedBy = fitted.size();
        }
        int share = (int) Math.max(LEAST_SHARE, Math.round(stage.share() * count));
        Dataset part = share < count ? advanced.select(Sampling.distinct(count, share, random)) : advanced;
        return withFeatures(
                part,
                label,
                features -> stage.spec()
                        .fit((sampled || share < count) ? features.asPartial() : features, part.labels(), random));
    }

    /** They lie on the heap, and take at most a quarter of the budget even in float64. */
    private long mostKeptValues() {
        try (Workspace workspace = options.backend().open()) {
            return Math.min(MOST_KEPT_VALUES, workspace.heapBudget() / 4 / Double.BYTES);
        }
    }

    private <T> T withFeatures(Dataset data, String label, Function<Features, T> work) {
        return withFeatures(data, shapeAfter(advancedBy), fitted.subList(advancedBy, fitted.size()), label, work);
    }

    /** The features that are kept serve any graph that begins with the layers that made them. */
    private <T> T withFeatures(List<Layer> graph, String label, Function<Features, T> work) {
        boolean continues =
                graph.size() >= advancedBy && graph.subList(0, advancedBy).equals(fitted.subList(0, advancedBy));
        return continues
                ? withFeatures(advanced, shapeAfter(advancedBy), graph.subList(advancedBy, graph.size()), label, work)
                : withFeatures(train, input, graph, label, work);
    }

    private <T> T withFeatures(
            Dataset data, Shape shape, List<Layer> layers, String label, Function<Features, T> work) {
        try (Workspace workspace = options.backend().open()) {
            return work.apply(new Pipeline(workspace, shape, layers)
                    .over(
                            data.samples(),
                            (stage, done, total) -> options.progress().update(label + stage, done, total)));
        }
    }

    private void tune(Tuning tuning) {
        List<Layer> graph = stack.joined(input, fitted);
        int fixed = (int) graph.stream()
                .takeWhile(layer -> layer.nodes().noneMatch(Node::isTunable))
                .count();
        LinearHead head = (LinearHead) stack.head();
        Shape features = shapeAfter(fitted.size());
        arrays.putAll(withFeatures(train, input, graph.subList(0, fixed), "", entering -> {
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
