package dev.sarm.backend;

/** Computes the result for a few rows as a new matrix of the scope. */
public interface BlockFunction {
    Matrix apply(Workspace scope, Matrix rows);
}
