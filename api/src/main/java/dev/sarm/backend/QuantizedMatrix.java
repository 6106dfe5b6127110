package dev.sarm.backend;

/** A resident copy of a matrix in one byte a value: each column is rounded to 256 levels between its extremes. */
@FunctionalInterface
public interface QuantizedMatrix {
    /** Writes the rounded values. */
    void restore(Matrix out);
}
