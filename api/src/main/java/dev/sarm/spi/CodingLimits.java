package dev.sarm.spi;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.StopReason;

/**
 * What bounds a code on every backend.
 *
 * @param capacity the most atoms for one signal
 * @param byRank whether a pursuit was allowed more atoms than can be independent
 */
public record CodingLimits(int capacity, boolean byRank) {
    private static final StopReason[] REASONS = StopReason.values();

    public static CodingLimits of(CodingProblem given, View dictionary) {
        CodingProblem problem = given.bounding();
        int rank = Math.min(dictionary.rows(), dictionary.columns());
        if (problem instanceof CodingProblem.Pursuit pursuit) {
            return new CodingLimits(Math.min(pursuit.sparsity(), rank), pursuit.sparsity() > rank);
        }
        return new CodingLimits(((CodingProblem.ElasticNet) problem).ridge() > 0 ? dictionary.rows() : rank, false);
    }

    /** The reason to report, for the outcome that a kernel gives. To a kernel, a full code has reached its sparsity. */
    public StopReason reason(int outcome) {
        return reported(REASONS[outcome % Coded.UNRESOLVED]);
    }

    /** The reason to report, for the one that a coder gives. */
    public StopReason reported(StopReason reason) {
        return byRank && reason == StopReason.SPARSITY ? StopReason.NO_GAIN : reason;
    }

    /** An infinite norm would scale its row to nothing, and so give a wrong code without a sign of it. */
    public static void requireFiniteNorms(boolean finite, String owner, DType dtype) {
        require(finite, "the norm of %s overflows %s; scale the data down", owner, dtype);
    }
}
