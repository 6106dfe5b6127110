package dev.sarm.learn.flow;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.formula.Term;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Optional;

/** x Wᵀ − b on the channels of each pixel, with a row of weights and an entry of the row of offsets for each output. */
public record PixelMap(Shape input, Tensor weights, Optional<Tensor> offsets) implements Node {
    @Override
    public Shape output() {
        return Shape.of(input.extent(0), input.extent(1), weights.shape().extent(0));
    }

    @Override
    public Term formula(Term rows) {
        Term mapped = rows.rows(input.extent(2)).project(weights);
        return offsets.map(row -> mapped.minus(Term.of(row))).orElse(mapped).rows(output().size());
    }

    @Override
    public Transform prepare(Workspace workspace) {
        Matrix rows = workspace.upload(weights);
        Optional<Matrix> shift = offsets.map(workspace::upload);
        int pixels = input.extent(0) * input.extent(1);
        return (in, out) -> {
            Matrix mapped = out.reshape(in.rows() * pixels, rows.rows());
            workspace.gemm(Product.A_BT, 1, in.reshape(mapped.rows(), rows.columns()), rows, 0, mapped);
            shift.ifPresent(row -> workspace.zip(Binary.SUBTRACT, mapped, row, mapped));
        };
    }
}
