package dev.sarm.learn.flow;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Traced;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.formula.Term;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * x Wᵀ + b, with a row of weights and an entry of the bias for each output.
 *
 * @param tunedAs the prefix under which tuning stores them; with none it leaves them alone
 */
public record Affine(Tensor weights, Tensor bias, Optional<String> tunedAs) implements Node {
    public static final String WEIGHTS = "weights";
    public static final String BIAS = "bias";

    /** With the arrays that a part of a model stores, which tuning may change. */
    public static Affine of(Weights stored, int outputs, int inputs) {
        return new Affine(
                stored.get(WEIGHTS, outputs, inputs), stored.get(BIAS, outputs), Optional.of(stored.prefix()));
    }

    @Override
    public Shape output() {
        return bias.shape();
    }

    @Override
    public boolean isTunable() {
        return tunedAs.isPresent();
    }

    @Override
    public Term formula(Term rows) {
        return rows.project(weights).plus(Term.of(bias));
    }

    @Override
    public Transform prepare(Workspace workspace) {
        return new Resident(workspace)::apply;
    }

    @Override
    public Optional<Step> step(Workspace workspace) {
        return tunedAs.map(prefix -> new Resident(workspace));
    }

    private final class Resident implements Step {
        private final Workspace workspace;
        private final Matrix rows;
        private final Matrix offsets;

        Resident(Workspace workspace) {
            this.workspace = workspace;
            rows = workspace.upload(weights);
            offsets = workspace.upload(bias.reshape(1, output().size()));
        }

        void apply(Matrix in, Matrix out) {
            workspace.gemm(Product.A_BT, 1, in, rows, 0, out);
            workspace.zip(Binary.ADD, out, offsets, out);
        }

        @Override
        public Traced apply(Workspace scope, Matrix in) {
            Matrix out = scope.zeros(in.rows(), rows.rows());
            apply(in, out);
            return new Traced(out, (gradient, sums) -> {
                scope.gemm(Product.AT_B, 1, gradient, in, 1, sums.get(0));
                Rows.addSum(scope, 1, gradient, sums.get(1));
                return () -> scope.multiply(Product.A_B, gradient, rows);
            });
        }

        @Override
        public List<Matrix> parameters() {
            return List.of(rows, offsets);
        }

        @Override
        public Map<String, Tensor> arrays() {
            String prefix = tunedAs.orElseThrow();
            return Map.of(
                    prefix + WEIGHTS,
                    workspace.download(rows),
                    prefix + BIAS,
                    workspace.download(offsets).reshape(rows.rows()));
        }
    }
}
