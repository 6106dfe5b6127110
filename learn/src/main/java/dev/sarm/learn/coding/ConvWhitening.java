package dev.sarm.learn.coding;

import dev.sarm.backend.FrequencySolve;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Traced;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.flow.Step;
import dev.sarm.ops.FilterBank;
import dev.sarm.tensor.Shape;
import java.util.function.UnaryOperator;

/**
 * e = (F Fᴴ + ρI)⁻¹ x on the pixels that the filters reach. With padded borders, a {@link ConvArm} of no iterations is
 * this followed by a correlation with the filters, a threshold of λ / ρ and a ReLU.
 */
public record ConvWhitening(FilterBank bank, double rho) {
    /** The shape of one result: the image, with the margins that a filter reaches into. */
    public Shape output() {
        return Shape.of(bank.height() + bank.side() - 1, bank.width() + bank.side() - 1, bank.channels());
    }

    /** The whitening with its gradient. The operator is symmetric, so the way back is the same solve. */
    public Step prepare(Workspace workspace) {
        FrequencySolve solve = workspace.convolutional().prepareImageSolve(bank);
        UnaryOperator<Matrix> image = canvas -> ConvAdmm.imageIn(bank, canvas);
        UnaryOperator<Matrix> reached = canvas -> canvas.reshape(
                        bank.canvas().extent(0), bank.canvas().rowShape().size())
                .rows(0, output().extent(0))
                .columns(0, output().rowShape().size());
        return (scope, images) -> Traced.of(
                solved(scope, solve, images, image, reached),
                gradient -> solved(scope, solve, gradient, reached, image));
    }

    /** Puts each row into one part of a canvas, solves, and takes another part out. */
    private Matrix solved(
            Workspace scope, FrequencySolve solve, Matrix rows, UnaryOperator<Matrix> put, UnaryOperator<Matrix> take) {
        Matrix canvas = scope.zeros(1, bank.canvas().size());
        Matrix solution = scope.zeros(1, canvas.columns());
        Matrix given = put.apply(canvas);
        Matrix taken = take.apply(solution);
        Matrix out = scope.zeros(rows.rows(), taken.rows() * taken.columns());
        for (int row = 0; row < rows.rows(); row++) {
            scope.copy(rows.row(row).reshape(given.rows(), given.columns()), given);
            solve.apply(rho, canvas, solution);
            scope.copy(taken, out.row(row).reshape(taken.rows(), taken.columns()));
        }
        return out;
    }
}
