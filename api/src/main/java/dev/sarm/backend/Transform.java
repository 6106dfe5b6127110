package dev.sarm.backend;

/** A prepared function of each row of a matrix. It lives as long as its workspace, and many threads may run it. */
@FunctionalInterface
public interface Transform {
    /** Writes, or for a prepared product adds, one row of output for each row of input. */
    void apply(Matrix input, Matrix output);
}
