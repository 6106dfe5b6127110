package dev.sarm.ops;

/** A function of one value. */
public enum Unary {
    SQRT,
    EXP,
    /** The natural logarithm. */
    LOG,
    /** 1 / (1 + e⁻ˣ), to within the rounding of 1. */
    SIGMOID,
    /** 1 where x is above 0, and 0 elsewhere. */
    STEP,
    /** 1 / x, and 0 where x is 0. */
    RECIPROCAL_OR_ZERO
}
