package dev.sarm.backend;

import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.SparseCodes;
import java.util.Optional;

/** A {@link CodingProblem} on a resident dictionary. It lives as long as its workspace, and many threads may run it. */
public interface PreparedCoder {
    /**
     * Codes each row. Signals that are coded {@link CodingProblem#together together} count from the first row.
     *
     * @param observed for {@code Pursuit} and the lasso with no groups: 1 where a value is known, and 0 where it is missing and the signal holds 0
     */
    SparseCodes encode(Matrix signals, Optional<Matrix> observed);

    /** As {@link #encode}, with the coefficients resident in a scope of the coder's workspace. */
    SparseRows encodeResident(Workspace scope, Matrix signals, Optional<Matrix> observed);

    /** Codes each row into a row of {@code codes}, zeros included, so that a GPU need not hand them to the heap. */
    void encodeInto(Matrix signals, Matrix codes);
}
