package dev.sarm.learn.layer;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Runs several lists of layers on the same input, and puts their features side by side. */
record Join(List<Branch> branches) implements LayerSpec {
    /**
     * One list of layers.
     *
     * @param weight the factor on its features
     * @param needsColour whether it is left out for images of one channel
     * @param mirror whether its features are the mean of those of each image and of its mirror image
     */
    record Branch(List<LayerSpec> layers, double weight, boolean needsColour, boolean mirror) {
        static Branch read(Settings settings) {
            return new Branch(
                    settings.objects("layers", "layer", LayerSpec::read),
                    settings.withDefault("weight", 1).number("weight", 0, 1000),
                    settings.withDefault("colour", false).flag("colour"),
                    settings.withDefault("mirror", false).flag("mirror"));
        }

        boolean runsOn(Shape input) {
            return weight > 0 && (!needsColour || (input.rank() == 3 && input.extent(2) > 1));
        }

        Layer build(Shape input, Weights weights) {
            List<Layer> built = new ArrayList<>();
            Shape shape = input;
            for (LayerSpec spec : layers) {
                Layer layer = spec.build(shape, weights.within("layer" + (built.size() + 1)));
                built.add(layer);
                shape = layer.output();
            }
            Layer whole = built.stream().reduce(Layer::then).orElse(Layer.identity(input));
            return mirror ? whole.mirrored(input) : whole;
        }
    }

    static Join read(Settings settings) {
        Join join = new Join(settings.objects("branches", "branch", Branch::read));
        settings.check(
                join.branches.stream().anyMatch(branch -> branch.runsOn(Shape.of(1))),
                "one of the 'branches' must have a weight above 0, and need no colour");
        return join;
    }

    @Override
    public int leastSide() {
        return branches.stream()
                .mapToInt(branch -> LayerSpec.leastSide(branch.layers))
                .max()
                .orElseThrow();
    }

    private IntStream runningOn(Shape input) {
        return IntStream.range(0, branches.size())
                .filter(index -> branches.get(index).runsOn(input));
    }

    @Override
    public Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        Map<String, Tensor> arrays = new HashMap<>();
        runningOn(input.shape()).forEach(branch -> {
            try (Workspace scope = input.workspace().scope()) {
                Features features = input;
                int depth = 0;
                for (LayerSpec spec : branches.get(branch).layers) {
                    Weights own = ofBranch(new Weights("", arrays), branch).within("layer" + ++depth);
                    spec.fit(features, labels, random).forEach((name, array) -> arrays.put(own.prefix() + name, array));
                    features = features.through(scope, spec.build(features.shape(), own));
                }
            }
        });
        return arrays;
    }

    private static Weights ofBranch(Weights weights, int index) {
        return weights.within("branch" + (index + 1));
    }

    @Override
    public Layer.Join build(Shape input, Weights weights) {
        return new Layer.Join(
                runningOn(input)
                        .mapToObj(index -> branches.get(index).build(input, ofBranch(weights, index)))
                        .toList(),
                runningOn(input).mapToObj(index -> branches.get(index).weight).toList());
    }

    @Override
    public Role role() {
        return Role.UNTUNABLE;
    }
}
