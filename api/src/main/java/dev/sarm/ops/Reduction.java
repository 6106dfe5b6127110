package dev.sarm.ops;

/** A function from many values to one. Sums are taken in double precision. */
public enum Reduction {
    SUM,
    /** The Euclidean norm. */
    NORM,
    MAX,
    MIN,
    /** The largest magnitude. */
    PEAK,
    /** How many values are not zero. */
    NON_ZEROS
}
