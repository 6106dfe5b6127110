package dev.sarm.learn.layer;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.Pooling;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * Describes an image by how its patches differ from the atoms that code them: the vector of locally aggregated
 * descriptors (VLAD) of Jégou and others, on a spatial pyramid. {@link ResidualPooling} has the formulas.
 *
 * @param grids the sides of the pyramid's grids
 * @param floor the share of the mean norm that is added to a patch's norm before dividing by it
 * @param patches how many to learn from
 */
record Vlad(int size, PatchLearner learner, List<Integer> grids, double floor, int patches) implements LayerSpec {
    private static final int LARGEST_GRID = 16;

    static Vlad read(Settings settings) {
        Vlad vlad = new Vlad(
                settings.integer("size", 1, 63),
                PatchLearner.read(settings, settings.integer("atoms", 1, 4096)),
                settings.withDefault("grids", List.of(2, 4)).list("grids", Integer.class, "whole numbers"),
                settings.withDefault("floor", 0.3).number("floor", 1e-4, 1e4),
                settings.withDefault("patches", 30_000).integer("patches", 1, 10_000_000));
        settings.check(
                !vlad.grids.isEmpty() && vlad.grids.stream().allMatch(side -> side >= 1 && side <= LARGEST_GRID),
                "'grids' must list sides from 1 to " + LARGEST_GRID);
        return vlad;
    }

    @Override
    public int leastSide() {
        return 1;
    }

    @Override
    public Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        try (Workspace scope = input.workspace().scope()) {
            PatchSample drawn = PatchSampler.sample(scope, input, labels, size, patches, learner.source(), random);
            int channels = input.shape().extent(2);
            PatchLearner.Learned learned = learner.learn(scope, drawn, channels, random, input.progress());
            double offset = Contrast.floorFor(scope, learned.sample(), floor);
            return Map.of(
                    "projection",
                    scope.download(learned.projection())
                            .reshape(learned.projection().rows(), size, size, channels),
                    "dictionary",
                    scope.download(learned.dictionary()),
                    "floor",
                    Weights.of(offset),
                    "centres",
                    ResidualPooling.centres(scope, learned.sample(), learned.dictionary(), offset));
        }
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        int dimension = learner.dimension(PatchSampler.length(input, size), input.extent(2));
        Layer descriptors = Layer.of(Convolution.linear(
                input,
                weights.get("projection", dimension, size, size, input.extent(2)),
                Pooling.none(input.extent(0), input.extent(1))));
        return descriptors.then(new ResidualPooling(
                new Pyramid(input.extent(0), input.extent(1), grids),
                weights.get("dictionary", learner.atoms(), dimension),
                weights.get("centres", learner.atoms(), dimension),
                weights.number("floor")));
    }
}
