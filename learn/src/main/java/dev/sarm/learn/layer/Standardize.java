package dev.sarm.learn.layer;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Traced;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Step;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/**
 * Subtracts each feature's mean, and may divide by its standard deviation. Both are measured on a random sample.
 *
 * @param scale whether to divide; a constant feature then becomes zero
 */
record Standardize(boolean scale) implements LayerSpec {
    private static final int SAMPLE_VALUES = 1 << 24;
    private static final int LEAST_SAMPLES = 32;

    /** A mean is settled far sooner than the deviation of a feature that is seldom set. */
    private static final int SAMPLES_FOR_MEAN = 1024;

    static Standardize read(Settings settings) {
        return new Standardize(settings.withDefault("scale", true).flag("scale"));
    }

    @Override
    public boolean readsManySamples() {
        return scale;
    }

    @Override
    public Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        int size = input.shape().size();
        int most =
                Math.max(LEAST_SAMPLES, Math.min(SAMPLE_VALUES / size, scale ? Integer.MAX_VALUE : SAMPLES_FOR_MEAN));
        try (Workspace scope = input.workspace().scope()) {
            Matrix sample = input.sample(scope, most, random);
            Tensor mean = scope.download(Rows.center(scope, sample)).reshape(size);
            if (!scale) {
                return Map.of("mean", mean);
            }
            Matrix norms = scope.zeros(1, size);
            scope.reduceColumns(Reduction.NORM, sample, norms);
            double[] factors = scope.download(norms).toDoubleArray();
            for (int i = 0; i < size; i++) {
                double deviation = factors[i] / Math.sqrt(sample.rows());
                boolean onlyRounding = deviation <= 2 * scope.dtype().epsilon() * Math.abs(mean.get(i));
                factors[i] = onlyRounding ? 0 : 1 / deviation;
            }
            return Map.of("mean", mean, "factors", Tensor.of(scope.dtype(), factors, size));
        }
    }

    @Override
    public Role role() {
        return Role.TRANSPARENT;
    }

    @Override
    public List<Step> steps(Workspace workspace, Shape input, Weights weights) {
        Transform forward = build(input, weights).preparation().apply(workspace);
        Matrix factors =
                scale ? workspace.row(weights.get("factors", input.size()).toDoubleArray()) : workspace.row(1);
        return List.of((scope, in) -> {
            Matrix out = scope.zeros(in.rows(), in.columns());
            forward.apply(in, out);
            return Traced.of(out, gradient -> {
                scope.zip(Binary.MULTIPLY, gradient, factors, gradient);
                return gradient;
            });
        });
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        int size = input.size();
        Tensor mean = weights.get("mean", size).reshape(1, size);
        Optional<Tensor> factors =
                scale ? Optional.of(weights.get("factors", size).reshape(1, size)) : Optional.empty();
        return new Layer(input, workspace -> {
            Matrix residentMean = workspace.upload(mean);
            Optional<Matrix> residentFactors = factors.map(workspace::upload);
            return (in, out) -> {
                workspace.zip(Binary.SUBTRACT, in, residentMean, out);
                residentFactors.ifPresent(row -> workspace.zip(Binary.MULTIPLY, out, row, out));
            };
        });
    }
}
