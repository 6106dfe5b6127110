package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.PreparedCoder;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Routine;
import dev.sarm.learn.support.Budget;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;

/**
 * Pursuit in a label-consistent dictionary, and a linear map from the code to the scores.
 *
 * @param atoms with none, so many for each class
 * @param accuracy √β: 0 is the first form, which fits the map afterwards, and more is the second
 * @param samples how many to learn from
 */
record LcKSvdHead(OptionalInt atoms, int sparsity, int rounds, double consistency, double accuracy, int samples)
        implements Head {
    private static final int ATOMS_PER_CLASS = 15;

    static LcKSvdHead read(Settings settings) {
        boolean joint = settings.withDefault("form", 2).integer("form", 1, 2) == 2;
        return new LcKSvdHead(
                settings.optionalInteger("atoms", 1, 65_536),
                settings.withDefault("sparsity", 30).integer("sparsity", 1, 65_536),
                settings.withDefault("rounds", 10).integer("rounds", 0, 10_000),
                settings.withDefault("consistency", 0.02).number("consistency", 1e-3, 1e3),
                joint ? settings.withDefault("accuracy", 0.01).number("accuracy", 1e-3, 1e3) : 0,
                settings.withDefault("samples", 20_000).integer("samples", 1, 10_000_000));
    }

    @Override
    public Fit fit(Features features, Labels labels, Random random) {
        int[] positions = labels.drawByClass(samples, random);
        int count = atoms.orElse(
                Math.min(positions.length, ATOMS_PER_CLASS * labels.classes().size()));
        try (Workspace scope = features.workspace().scope()) {
            Budget.reserve(
                    scope,
                    4L * (positions.length + count) * (features.shape().size() + count),
                    "lc-ksvd with " + count + " atoms on " + positions.length + " samples of " + features.shape());
            LabelConsistentKSvd.Result result = new LabelConsistentKSvd(count, sparsity, rounds, consistency, accuracy)
                    .fit(
                            scope,
                            features.select(scope, positions),
                            Arrays.stream(positions).map(labels::classOf).toArray(),
                            random,
                            features.progress());
            return new Fit(Map.of("atoms", result.atoms(), "weights", result.classifier()));
        }
    }

    @Override
    public Layer build(Shape input, int classes, Weights stored) {
        Dictionary dictionary = Dictionary.of(stored.get("atoms", stored.rows("atoms"), input.size()));
        Tensor weights = stored.get("weights", dictionary.size(), classes);
        return new Routine(Shape.of(classes), workspace -> {
            Matrix resident = workspace.upload(weights);
            PreparedCoder coder = workspace
                    .sparse()
                    .prepare(
                            Omp.withSparsity(sparsity).orderRecursive().problem(),
                            dictionary.upload(workspace),
                            Long.MAX_VALUE);
            return (features, scores) -> {
                workspace.fill(0, scores);
                workspace
                        .sparse()
                        .addProduct(1, coder.encode(features, Optional.empty()).coefficients(), resident, scores);
            };
        });
    }
}
