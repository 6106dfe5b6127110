package dev.sarm.tensor;

import java.util.Locale;

/** Why a coder stopped working on a signal. */
public enum StopReason {
    /** It used as many atoms as it was allowed. */
    SPARSITY,
    /** The residual became as small as was asked. */
    RESIDUAL,
    /** No further atom would lower the residual by more than rounding. */
    NO_GAIN,
    /** The code meets the conditions of optimality. */
    CONVERGED,
    /** It ran all the iterations that it was allowed. */
    ITERATIONS;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
