package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.coding.Lasso;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.coding.Shortlists;
import dev.sarm.ops.CodingProblem;
import org.jspecify.annotations.Nullable;

/** Builds coders from the options that {@code learn} and {@code encode} share. */
final class Coders {
    private Coders() {}

    static Omp pursuit(@Nullable Integer sparsity, @Nullable Double residual) {
        require(sparsity != null || residual != null, "pursuit needs --sparsity, --residual or both");
        return Omp.withResidual(residual == null ? 0 : residual)
                .atMost(sparsity == null ? Integer.MAX_VALUE : sparsity);
    }

    static Shortlists shortlists(@Nullable Integer sparsity, @Nullable Double residual, boolean nonNegative) {
        CodingProblem.Pursuit limits =
                (CodingProblem.Pursuit) pursuit(sparsity, residual).problem();
        Shortlists coder = Shortlists.withResidual(limits.residual()).atMost(limits.sparsity());
        return nonNegative ? coder.nonNegative() : coder;
    }

    static Lasso lasso(double lambda, boolean nonNegative) {
        return nonNegative ? Lasso.withLambda(lambda).nonNegative() : Lasso.withLambda(lambda);
    }
}
