package dev.sarm.learn;

import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.head.Head;
import dev.sarm.learn.head.LinearHead;
import dev.sarm.learn.layer.LayerSpec;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.learn.tune.Tuning;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A recipe with every setting decided.
 *
 * @param mirror whether the head sees the mean of the features of each image and of its mirror image
 * @param settings all of them as JSON values, defaults included
 */
record Stack(
        String name,
        String description,
        boolean mirror,
        List<Stage> stages,
        Head head,
        Optional<Tuning> tuning,
        Validation validation,
        Map<String, Object> settings) {
    /**
     * A layer of the stack.
     *
     * @param share of the training samples that it is fitted on
     */
    record Stage(LayerSpec spec, double share) {}

    static Stack read(Settings source) {
        Stack stack = new Stack(
                source.withDefault("name", "custom").text("name"),
                source.withDefault("description", "").text("description"),
                source.withDefault("mirror", false).flag("mirror"),
                source.objects(
                        "layers",
                        "layer",
                        layer -> new Stage(
                                LayerSpec.read(layer),
                                layer.optionalNumber("share", 1e-9, 1).orElse(1))),
                source.object("head", Head::read),
                source.optionalObject("tune", Tuning::read),
                source.optionalObject("validation", Validation::read).orElse(Validation.DEFAULT),
                source.resolved());
        if (stack.tuning.isPresent()) {
            stack.checkTunable(source);
        }
        return stack;
    }

    /** A new list of the layers that some arrays make of these stages, from the input to what the head sees. */
    List<Layer> layers(Shape input, Map<String, Tensor> arrays) {
        return new ArrayList<>(joined(input, stageLayers(input, arrays)));
    }

    /** One for each stage, before any mirroring. */
    List<Layer> stageLayers(Shape input, Map<String, Tensor> arrays) {
        List<Layer> layers = new ArrayList<>();
        Shape shape = input;
        for (Stage stage : stages) {
            Layer layer = stage.spec.build(shape, new Weights(Classifier.layerPrefix(layers.size()), arrays));
            layers.add(layer);
            shape = layer.output();
        }
        return layers;
    }

    /**
     * The graph from the input to what the head sees, given each stage's layer. With {@code mirror} it is the mean of
     * two branches that share those layers. A head on it cannot tell an image from its mirror image, which is the aim of
     * training on both, but has no more rows to keep or to read.
     */
    List<Layer> joined(Shape input, List<Layer> layers) {
        if (!mirror) {
            return layers;
        }
        return List.of(layers.stream()
                .reduce(Layer::then)
                .orElse(Layer.identity(input))
                .mirrored(input));
    }

    /** The first layer that tuning changes. */
    private int firstTunable() {
        return (int) stages.stream()
                .takeWhile(stage -> stage.spec.role() != LayerSpec.Role.TUNABLE)
                .count();
    }

    private void checkTunable(Settings source) {
        source.check(head instanceof LinearHead, "tuning needs a linear head");
        for (int index = 0; index < stages.size(); index++) {
            LayerSpec.Role role = stages.get(index).spec.role();
            source.check(
                    role != LayerSpec.Role.UNTUNABLE && (role != LayerSpec.Role.FIXED || index < firstTunable()),
                    "layer " + (index + 1)
                            + " has no gradient; tuning needs non-negative ARMs with no iterations, no stride and padded borders, and no branches");
        }
        source.check(firstTunable() < stages.size(), "there is no ARM to tune");
    }
}
