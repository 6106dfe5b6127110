package dev.sarm.ops;

/** A function of two values. MAX and MIN of a NaN may give either operand. */
public enum Binary {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    MAX,
    MIN
}
