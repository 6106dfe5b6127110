package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.formula.Term;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.tensor.Tensor;

/**
 * The Matérn kernel of order 3/2 between any rows and some resident centres: k = (1 + r) e⁻ʳ at a distance r. Its slope at
 * 0 is 0, so the rounding of short distances does no harm.
 */
final class Matern {
    private final Matrix centres;
    private final Matrix squaredNorms;

    Matern(Workspace owner, Matrix centres) {
        this.centres = centres;
        squaredNorms = squaredNorms(owner, centres).reshape(1, centres.rows());
    }

    private static Matrix squaredNorms(Workspace scope, Matrix rows) {
        Matrix norms = scope.zeros(rows.rows(), 1);
        scope.reduceRows(Reduction.NORM, rows, norms);
        scope.zip(Binary.MULTIPLY, norms, norms, norms);
        return norms;
    }

    /** A new matrix with k for each row and centre. */
    Matrix values(Workspace scope, Matrix rows) {
        Matrix values = distances(scope, rows);
        try (Workspace inner = scope.scope()) {
            Matrix decay = decay(inner, values);
            inner.zip(Binary.MULTIPLY, values, decay, values);
            inner.addScaled(1, decay, 1, values);
        }
        return values;
    }

    /** {@link #values} as a formula. */
    static Term formula(Term rows, Tensor centres) {
        Term squares = rows.project(centres)
                .times(-2)
                .plus(Term.of(centres).reduce("ReduceSumSquare", 1).reshape(1, Term.ANY))
                .plus(rows.reduce("ReduceSumSquare", 1));
        Term distances = squares.apply("Relu").apply("Sqrt");
        return distances.plus(Term.of(1)).times(distances.apply("Neg").apply("Exp"));
    }

    /** A new matrix with e⁻ʳ. The gradient of k at a row x is that times (centre − x). */
    Matrix slopes(Workspace scope, Matrix rows) {
        return decay(scope, distances(scope, rows));
    }

    private Matrix distances(Workspace scope, Matrix rows) {
        Matrix squares = scope.zeros(rows.rows(), centres.rows());
        scope.gemm(Product.A_BT, -2, rows, centres, 0, squares);
        scope.zip(Binary.ADD, squares, squaredNorms, squares);
        scope.zip(Binary.ADD, squares, squaredNorms(scope, rows), squares);
        scope.zip(Binary.MAX, squares, scope.row(0), squares);
        scope.map(Unary.SQRT, squares, squares);
        return squares;
    }

    private static Matrix decay(Workspace scope, Matrix distances) {
        Matrix decay = scope.zeros(distances.rows(), distances.columns());
        scope.addScaled(-1, distances, 0, decay);
        scope.map(Unary.EXP, decay, decay);
        return decay;
    }
}
