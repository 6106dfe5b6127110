package dev.sarm.learn.layer;

import dev.sarm.backend.ComposedConvolution;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Traced;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.flow.Step;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Convolution;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Map;

/** A convolution whose filters and thresholds are tuned. Every ARM with no iterations comes down to one. */
final class ConvolutionStep implements Step {
    private static final String FILTERS = "tuned_filters";
    private static final String THRESHOLDS = "tuned_thresholds";

    private final Workspace workspace;
    private final ComposedConvolution composed;
    private final Shape bank;

    ConvolutionStep(Workspace workspace, Convolution convolution) {
        this.workspace = workspace;
        composed = workspace.convolutional().compose(convolution);
        bank = convolution.filters().shape();
    }

    static boolean isTuned(Weights weights) {
        return weights.has(FILTERS);
    }

    /** The convolution with the filters and thresholds that tuning left, if it has run. */
    static Convolution withTuned(Weights weights, Convolution fitted) {
        return !isTuned(weights)
                ? fitted
                : new Convolution(
                        fitted.input(),
                        weights.get(FILTERS, fitted.filters().shape().extents()),
                        weights.get(THRESHOLDS, fitted.thresholds().shape().extents()),
                        fitted.normFilters(),
                        fitted.normShare(),
                        fitted.pooling(),
                        fitted.rootOffset());
    }

    @Override
    public Traced apply(Workspace scope, Matrix input) {
        return composed.trace(scope, input);
    }

    @Override
    public List<Matrix> parameters() {
        return composed.parameters();
    }

    @Override
    public Map<String, Tensor> arrays() {
        return Map.of(
                FILTERS, workspace.download(parameters().get(0)).reshape(bank.extents()),
                THRESHOLDS, workspace.download(parameters().get(1)).reshape(bank.extent(0)));
    }
}
