package dev.sarm.learn.layer;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Routine;
import dev.sarm.learn.formula.Term;
import dev.sarm.learn.support.Budget;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Subspace;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/**
 * Weakens the strongest directions of the samples: one of variance v is multiplied by √(c / (v + c)), where c is a share
 * of the mean variance. Weak directions hardly change, so only the leading ones are found.
 *
 * @param damping that share
 */
record Whiten(Of of, double damping) implements LayerSpec {
    private static final int RANK = 128;
    private static final int ROUNDS = 3;
    private static final int SAMPLE_VALUES = 1 << 23;
    private static final int LEAST_SAMPLES = 512;

    /** What is whitened. */
    enum Of {
        /** The standardised features, for columns with units of their own. */
        VALUES,
        /** Each sample at unit norm, before and after, for signals whose overall strength says nothing. */
        DIRECTIONS
    }

    static Whiten read(Settings settings) {
        return new Whiten(
                settings.withDefault("of", "values").choice("of", Of.class),
                settings.withDefault("damping", 1).number("damping", 1e-3, 1e4));
    }

    private LayerSpec before() {
        return of == Of.VALUES ? new Standardize(true, false, 0) : new Normalize(Normalize.Measure.NORM);
    }

    @Override
    public Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        Map<String, Tensor> arrays = new HashMap<>(before().fit(input, labels, random));
        int size = input.shape().size();
        try (Workspace scope = input.workspace().scope()) {
            Matrix sample = input.through(scope, before().build(input.shape(), new Weights("", arrays)))
                    .sample(scope, Math.max(LEAST_SAMPLES, Budget.sampleValues(scope, SAMPLE_VALUES) / size), random);
            Matrix basis = scope.zeros(Math.min(RANK, Math.min(size, sample.rows())), size);
            double floor = damping * Math.pow(Rows.typicalNorm(scope, sample), 2) * sample.rows() / size;
            double[] cuts = Arrays.stream(Subspace.find(scope, sample, ROUNDS, random, basis))
                    .map(strength -> floor > 0 ? Math.sqrt(1 - Math.sqrt(floor / (strength + floor))) : 0)
                    .toArray();
            Rows.scale(scope, basis, cuts);
            arrays.put("cuts", scope.download(basis));
            return arrays;
        }
    }

    /** With B the directions, each times the root of the share that it loses, the layer is x − x Bᵀ B. */
    @Override
    public Layer build(Shape input, Weights weights) {
        Tensor cuts = weights.get("cuts", weights.rows("cuts"), input.size());
        Layer whitened = before().build(input, weights)
                .then(new Routine(input, workspace -> {
                            Transform project = workspace.prepareProduct(Rows.transposed(workspace, cuts));
                            Matrix negated = workspace.upload(cuts);
                            workspace.addScaled(-1, negated, 0, negated);
                            Transform remove = workspace.prepareProduct(negated);
                            BlockPool scratch = new BlockPool(workspace, negated.rows());
                            return (in, out) -> scratch.use(in.rows(), buffers -> {
                                workspace.fill(0, buffers[0]);
                                project.apply(in, buffers[0]);
                                workspace.copy(in, out);
                                remove.apply(buffers[0], out);
                            });
                        })
                        .withFormula(rows -> rows.minus(rows.project(cuts).matMul(Term.of(cuts)))));
        return of == Of.VALUES ? whitened : whitened.then(before().build(input, weights));
    }
}
