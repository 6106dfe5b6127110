package dev.sarm.learn.coding;

import dev.sarm.ops.CodingProblem;

/** The minimum of ½ ‖x − z D‖² + λ ‖z‖₁ + ½ ridge ‖z‖², solved to rounding. With a ridge it is the elastic net. */
public final class Lasso extends SparseCoder {
    private final CodingProblem.ElasticNet problem;

    private Lasso(double lambda, double ridge, boolean nonNegative) {
        problem = new CodingProblem.ElasticNet(lambda, ridge, nonNegative);
    }

    /** Signed codes, with no ridge. */
    public static Lasso withLambda(double lambda) {
        return new Lasso(lambda, 0, false);
    }

    public Lasso ridge(double penalty) {
        return new Lasso(problem.lambda(), penalty, problem.nonNegative());
    }

    public Lasso nonNegative() {
        return new Lasso(problem.lambda(), problem.ridge(), true);
    }

    @Override
    public CodingProblem problem() {
        return problem;
    }
}
