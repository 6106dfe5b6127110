package dev.sarm.learn.support;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;

/** The eigenvalues of a symmetric matrix, largest first, with its eigenvectors as rows. */
public final class Spectrum {
    private final double[] values;
    private final Matrix vectors;

    private Spectrum(double[] values, Matrix vectors) {
        this.values = values;
        this.vectors = vectors;
    }

    /** Of a matrix that has no negative eigenvalue but for rounding. */
    public static Spectrum of(Workspace workspace, Matrix gram) {
        Matrix values = workspace.zeros(1, gram.rows());
        Matrix vectors = workspace.zeros(gram.rows(), gram.rows());
        workspace.eigen(gram, values, vectors);
        return new Spectrum(
                Arrays.stream(workspace.download(values).toDoubleArray())
                        .map(value -> Math.max(0, value))
                        .toArray(),
                vectors);
    }

    public double[] values() {
        return values.clone();
    }

    /** A new matrix of the eigenvectors, each times a function of its eigenvalue. */
    public Matrix scaledVectors(Workspace workspace, DoubleUnaryOperator factor) {
        Matrix scaled = workspace.zeros(values.length, values.length);
        workspace.copy(vectors, scaled);
        Rows.scale(workspace, scaled, Arrays.stream(values).map(factor).toArray());
        return scaled;
    }
}
