package dev.sarm.backend;

import dev.sarm.tensor.Tensor;

/** Inverts a small positive definite complex matrix at every frequency, by Gauss-Jordan elimination in double precision. */
final class HermitianInverse {
    private HermitianInverse() {}

    /**
     * (A + ρI)⁻¹ at each frequency, in the layout of A: a row for each of the n² entries, of real and imaginary parts.
     *
     * @param conjugate whether A is the conjugate of what is given
     */
    static Tensor ofEach(Tensor matrices, int n, double rho, boolean conjugate) {
        int length = matrices.shape().extent(1);
        double[] values = matrices.toDoubleArray();
        double[] re = new double[n * n];
        double[] im = new double[n * n];
        for (int at = 0; at < length; at += 2) {
            for (int entry = 0; entry < n * n; entry++) {
                re[entry] = values[entry * length + at];
                im[entry] = (conjugate ? -1 : 1) * values[entry * length + at + 1];
            }
            invert(re, im, n, rho);
            for (int entry = 0; entry < n * n; entry++) {
                values[entry * length + at] = re[entry];
                values[entry * length + at + 1] = im[entry];
            }
        }
        return Tensor.of(matrices.dtype(), values, n * n, length);
    }

    private static void invert(double[] re, double[] im, int n, double rho) {
        for (int k = 0; k < n; k++) {
            // Every pivot is real and at least ρ, but for rounding.
            double scale = 1 / (Math.max(0, re[k * n + k]) + rho);
            re[k * n + k] = 1;
            im[k * n + k] = 0;
            for (int j = 0; j < n; j++) {
                re[k * n + j] *= scale;
                im[k * n + j] *= scale;
            }
            for (int i = 0; i < n; i++) {
                if (i == k) {
                    continue;
                }
                double factorRe = re[i * n + k];
                double factorIm = im[i * n + k];
                re[i * n + k] = 0;
                im[i * n + k] = 0;
                for (int j = 0; j < n; j++) {
                    re[i * n + j] -= factorRe * re[k * n + j] - factorIm * im[k * n + j];
                    im[i * n + j] -= factorRe * im[k * n + j] + factorIm * re[k * n + j];
                }
            }
        }
    }
}
