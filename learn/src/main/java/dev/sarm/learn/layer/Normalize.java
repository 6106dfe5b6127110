package dev.sarm.learn.layer;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Traced;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Node;
import dev.sarm.learn.flow.Step;
import dev.sarm.learn.formula.Term;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.tensor.Shape;
import java.util.Optional;

/** Divides each sample by its own size, so that what follows does not depend on its units. A blank sample stays blank. */
record Normalize(Measure by) implements LayerSpec {
    enum Measure {
        /** The largest magnitude. */
        PEAK,
        /** The Euclidean norm. */
        NORM
    }

    static Normalize read(Settings settings) {
        return new Normalize(settings.withDefault("by", "norm").choice("by", Measure.class));
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        return new UnitSize(input, by == Measure.PEAK ? Reduction.PEAK : Reduction.NORM);
    }

    @Override
    public Role role() {
        return Role.TRANSPARENT;
    }

    private record UnitSize(Shape output, Reduction size) implements Node {
        @Override
        public Term formula(Term rows) {
            return size == Reduction.PEAK ? rows.dividedBy(rows.apply("Abs").reduce("ReduceMax", 1)) : rows.unit(1);
        }

        @Override
        public Transform prepare(Workspace workspace) {
            return (in, out) -> Rows.divideBy(workspace, size, in, out);
        }

        /** For y = x / m(x) the gradient is (g − ⟨g, y⟩ ∇m) / m, where ∇m is y, or for the peak its largest entry alone. */
        @Override
        public Optional<Step> step(Workspace workspace) {
            return Optional.of((scope, in) -> {
                Matrix out = scope.zeros(in.rows(), in.columns());
                Rows.divideBy(scope, size(), in, out);
                return Traced.of(out, gradient -> {
                    Matrix slope = scope.zeros(in.rows(), in.columns());
                    Matrix column = scope.zeros(in.rows(), 1);
                    scope.zip(Binary.MULTIPLY, gradient, out, slope);
                    scope.reduceRows(Reduction.SUM, slope, column);
                    scope.copy(out, slope);
                    if (size == Reduction.PEAK) {
                        scope.sparse().keepLargest(1, slope);
                    }
                    scope.zip(Binary.MULTIPLY, slope, column, slope);
                    scope.addScaled(-1, slope, 1, gradient);
                    scope.reduceRows(size(), in, column);
                    scope.map(Unary.RECIPROCAL_OR_ZERO, column, column);
                    scope.zip(Binary.MULTIPLY, gradient, column, gradient);
                    return gradient;
                });
            });
        }
    }
}
