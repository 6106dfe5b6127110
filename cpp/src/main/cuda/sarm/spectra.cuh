// Products of spectra, and ADMM's solve at each frequency. A spectrum is pairs of real and imaginary parts.
#pragma once

#include "common.cuh"

namespace sarm {

struct Complex {
    Real real, imaginary;

    // Adds a b, or with a sign of -1 conj(a) b.
    SARM_INLINE void addProduct(const Real* a, Real sign, const Real* b) {
        real += a[0] * b[0] - sign * a[1] * b[1];
        imaginary += a[0] * b[1] + sign * a[1] * b[0];
    }

    SARM_INLINE void store(Real* pair) const {
        pair[0] = real;
        pair[1] = imaginary;
    }
};

// An output of one row gets the sum over the rows.
SARM_KERNEL addSpectralProduct(int conjugate, View a, View b, View out) {
    visitEach(out.rows, out.columns / 2, [=](int i, int pair) {
        Complex sum{out(i, 2 * pair), out(i, 2 * pair + 1)};
        for (int row = i; row < a.rows; row += out.rows) {
            sum.addProduct(&a(row, 2 * pair), conjugate ? -1 : 1, &b(row, 2 * pair));
        }
        sum.store(&out(i, 2 * pair));
    });
}

// The right side u + r, with a row for each channel of each canvas.
SARM_KERNEL beginSolve(View multipliers, View residuals, int channels, View planes) {
    writeEach(planes, [=](int plane, int pixel) {
        const int row = plane / channels, at = pixel * channels + plane % channels;
        return multipliers(row, at) + residuals(row, at);
    });
}

// The inverse has a row for each entry of the channels × channels matrices.
SARM_KERNEL solveFrequencies(View inverse, int channels, View spectra, View solved) {
    visitEach(solved.rows, solved.columns / 2, [=](int plane, int pair) {
        const int channel = plane % channels;
        Complex sum{0, 0};
        for (int j = 0; j < channels; j++) {
            sum.addProduct(&inverse(channel * channels + j, 2 * pair), 1, &spectra(plane - channel + j, 2 * pair));
        }
        sum.store(&solved(plane, 2 * pair));
    });
}

// e from the planes of an unscaled inverse DFT, and u −= ρ e.
SARM_KERNEL endSolve(View planes, int channels, double rho, View multipliers, View drive) {
    visitEach(drive.rows, drive.columns, [=](int row, int at) {
        const Real solution = planes(row * channels + at % channels, at / channels) / planes.columns;
        drive(row, at) = solution;
        multipliers(row, at) -= static_cast<Real>(rho) * solution;
    });
}

}  // namespace sarm
