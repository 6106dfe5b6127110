// What the coders share. Each codes one signal at a time in a block of threads.
#pragma once

#include "common.cuh"

namespace sarm {

// A dictionary scaled to unit atoms. Each row of its matrices is padded with zeros to the stride.
struct Atoms {
    const Real* transposed;
    const Real* gram;    // May be null.
    const Real* scales;  // 1 / the norm of each atom as it was given.
    int dimension, stride;

    // The products of an atom with four others, over the values that any mask keeps.
    SARM_INLINE Quad computeGram(int atom, int first, const Real* mask) const {
        Quad sums{};
        for (int i = 0; i < dimension; i++) {
            const Real weight = transposed[i * stride + atom] * (mask ? mask[i] : 1);
            const Quad others = quadAt(transposed + i * stride + first);
#pragma unroll
            for (int n = 0; n < 4; n++) sums.at[n] += weight * others.at[n];
        }
        return sums;
    }
};

// Signals on their way through a coder. Each has room for `capacity` atoms.
struct Batch {
    Real* correlations;  // With the unit atoms, at their stride. A coder may overwrite them.
    const Real* norms;
    int* overflowed;
    int* outcomes;  // For each signal, how many atoms it uses and why it stopped.
    int* indices;
    Real* values;
    int rows, capacity;

    // An infinite norm would scale its signal to nothing, so it is reported.
    SARM_INLINE double normOf(int row) const {
        if (isfinite(norms[row])) return norms[row];
        *overflowed = 1;
        return 0;
    }

    // Stores a code with its atoms in rising order. An atom below 0 is left out.
    template <typename Coefficient>
    SARM_INLINE void store(int row, int outcome, int count, const int* atoms, Coefficient coefficient) const {
        for (int i = threadIdx.x; i <= count; i += blockDim.x) {
            int place = 0;
            for (int j = 0; j < count; j++) place += atoms[j] >= 0 && (i == count || atoms[j] < atoms[i]);
            if (i == count) {
                outcomes[2 * row] = place;
                outcomes[2 * row + 1] = outcome;
            } else if (atoms[i] >= 0) {
                indices[row * capacity + place] = atoms[i];
                values[row * capacity + place] = coefficient(i);
            }
        }
    }
};

// Closes the gaps between the signals' codes.
SARM_KERNEL packCodes(Batch batch, const int* starts, int* indices, Real* values) {
    visitEach(batch.rows, batch.capacity, [=](int row, int i) {
        if (i < batch.outcomes[2 * row]) {
            indices[starts[row] + i] = batch.indices[row * batch.capacity + i];
            values[starts[row] + i] = batch.values[row * batch.capacity + i];
        }
    });
}

// Writes the codes into a matrix of zeros.
SARM_KERNEL spreadCodes(Batch batch, View out) {
    visitEach(batch.rows, batch.capacity, [=](int row, int i) {
        const int at = row * batch.capacity + i;
        if (i < batch.outcomes[2 * row]) out(row, batch.indices[at]) = batch.values[at];
    });
}

}  // namespace sarm
