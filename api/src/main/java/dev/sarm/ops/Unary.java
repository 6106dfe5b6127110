package dev.sarm.ops;

/** A function of one value. */
public enum Unary {
    SQRT,
    EXP,
    /** 1 / x, and 0 where x is 0. */
    RECIPROCAL_OR_ZERO
}
