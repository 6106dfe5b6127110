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

    /** Of the second moment of some rows. */
    public static Spectrum ofRows(Workspace workspace, Matrix rows) {
        Matrix moment = workspace.zeros(rows.columns(), rows.columns());
        workspace.syrk(1.0 / rows.rows(), rows, 0, moment);
        return of(workspace, moment);
    }

    public Matrix vectors() {
        return vectors;
    }

    /** A new matrix that whitens, after this share of the mean eigenvalue is added to each. */
    public Matrix whitening(Workspace workspace, double damping) {
        double floor = damping * Arrays.stream(values).average().orElseThrow();
        return scaledVectors(workspace, variance -> floor > 0 ? 1 / Math.sqrt(variance + floor) : 0);
    }

    public double[] values() {
        return values.clone();
    }

    /** A new matrix of the eigenvectors, each times a function of its eigenvalue. */
    Matrix scaledVectors(Workspace workspace, DoubleUnaryOperator factor) {
        Matrix scaled = workspace.zeros(values.length, values.length);
        workspace.copy(vectors, scaled);
        Rows.scale(workspace, scaled, Arrays.stream(values).map(factor).toArray());
        return scaled;
    }
}
