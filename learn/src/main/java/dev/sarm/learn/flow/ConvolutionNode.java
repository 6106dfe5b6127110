package dev.sarm.learn.flow;

import dev.sarm.backend.ComposedConvolution;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Traced;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.formula.Convolutions;
import dev.sarm.learn.formula.Term;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Convolution;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A convolution with its thresholds and pooling. Every ARM with no iterations comes down to one.
 *
 * @param tunedAs the prefix under which tuning stores its filters and thresholds; with none it leaves them alone
 */
public record ConvolutionNode(Convolution convolution, Shape output, Optional<String> tunedAs) implements Node {
    private static final String FILTERS = "tuned_filters";
    private static final String THRESHOLDS = "tuned_thresholds";

    public static boolean isTuned(Weights weights) {
        return weights.has(FILTERS);
    }

    /** A layer's convolution, with the filters and thresholds that tuning left if it has run. */
    public static ConvolutionNode of(Weights weights, Convolution fitted, Shape output) {
        Convolution current = !isTuned(weights)
                ? fitted
                : new Convolution(
                        fitted.input(),
                        weights.get(FILTERS, fitted.filters().shape().extents()),
                        weights.get(THRESHOLDS, fitted.thresholds().shape().extents()),
                        fitted.normFilters(),
                        fitted.normShare(),
                        fitted.pooling(),
                        fitted.rootOffset());
        return new ConvolutionNode(current, output, Optional.of(weights.prefix()));
    }

    @Override
    public int leastBlockRows() {
        return Math.ceilDiv(
                PRODUCT_ROWS,
                convolution.input().extent(0) * convolution.input().extent(1));
    }

    @Override
    public Term formula(Term rows) {
        return Convolutions.of(convolution, rows);
    }

    @Override
    public Transform prepare(Workspace workspace) {
        return workspace.prepare(convolution);
    }

    @Override
    public boolean isTunable() {
        return tunedAs.isPresent();
    }

    @Override
    public Optional<Step> step(Workspace workspace) {
        return tunedAs.map(prefix -> new Tuned(
                workspace,
                workspace.convolutional().compose(convolution),
                convolution.filters().shape(),
                prefix));
    }

    private record Tuned(Workspace workspace, ComposedConvolution composed, Shape bank, String prefix) implements Step {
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
                    prefix + FILTERS, workspace.download(parameters().get(0)).reshape(bank.extents()),
                    prefix + THRESHOLDS, workspace.download(parameters().get(1)).reshape(bank.extent(0)));
        }
    }
}
