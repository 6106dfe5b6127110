// Products with sparse matrices, and the sweeps over a dictionary's atoms.
#pragma once

#include "common.cuh"

namespace sarm {

// c += α a b, for compressed rows. Without values, every entry of a is 1.
SARM_KERNEL addSparseProduct(double alpha, const int* starts, const int* indices, const Real* values, View b, View c) {
    visitEach(c.rows, c.columns, [=](int i, int j) {
        double sum = 0;
#pragma unroll 4
        for (int at = starts[i], end = starts[i + 1]; at < end; at++) {
            sum += (values ? double{values[at]} : 1) * b(indices[at], j);
        }
        c(i, j) += alpha * sum;
    });
}

// The signals that use one atom, and their coefficients g.
struct Users {
    const int* indices;
    const Real* values;
    int count;
};

// Parts of gᵀR, for the residuals R.
SARM_KERNEL weighResiduals(Users users, View residuals, int parts, double* totals) {
    visitEach(parts, residuals.columns, [=](int part, int j) {
        double sum = 0;
#pragma unroll 4
        for (int i = part; i < users.count; i += parts) sum += double{users.values[i]} * residuals(users.indices[i], j);
        totals[part * residuals.columns + j] = sum;
    });
}

// Scales a direction to unit norm and makes it the atom, unless it is zero. Thread j modulo the block owns entry j.
SARM_INLINE bool turnTo(const double* direction, Real* atom, int length) {
    double squares = 0;
    for (int j = threadIdx.x; j < length; j += blockDim.x) squares += direction[j] * direction[j];
    const double factor = reciprocalOrZero(sqrt(acrossBlock(squares, Sum{})));
    for (int j = threadIdx.x; factor > 0 && j < length; j += blockDim.x) atom[j] = factor * direction[j];
    return factor > 0;
}

// One block. The atom d becomes gᵀR / ‖g‖ + ‖g‖ d at unit norm, and `before` keeps it as it was.
SARM_KERNEL refitAtom(double weight, int parts, double* totals, View atom, Real* before, int* turned) {
    for (int j = threadIdx.x; j < atom.columns; j += blockDim.x) {
        double sum = 0;
        for (int part = 0; part < parts; part++) sum += totals[part * atom.columns + j];
        before[j] = atom(0, j);
        totals[j] = sum / weight + weight * before[j];
    }
    const bool changed = turnTo(totals, atom.data, atom.columns);
    if (threadIdx.x == 0) *turned = changed;
}

// A warp for each user: r += g · before, then r −= (r · atom) atom.
SARM_KERNEL replaceAtom(Users users, const Real* before, const Real* atom, const int* turned, View residuals) {
    if (!*turned) return;
    Real* const residual = &residuals(users.indices[blockIdx.x], 0);
    const Real coefficient = users.values[blockIdx.x];
    double sum = 0;
    for (int j = lane(); j < residuals.columns; j += kLanes) {
        sum += double{residual[j] + coefficient * before[j]} * atom[j];
    }
    const Real refitted = acrossWarp(sum, Sum{});
    for (int j = lane(); j < residuals.columns; j += kLanes) {
        residual[j] = residual[j] + coefficient * before[j] - refitted * atom[j];
    }
}

// One block, since each atom needs those before it. Its threads share the other atoms in so many parts.
SARM_KERNEL __launch_bounds__(1024)
    descendAtoms(View codeGram, View codeSignals, View atoms, int parts, double* totals) {
    const int length = atoms.columns;
    for (int atom = 0; atom < atoms.rows; atom++) {
        for (int at = threadIdx.x; at < parts * length; at += blockDim.x) {
            Real sum = 0;
#pragma unroll 8
            for (int other = at / length; other < atoms.rows; other += parts) {
                sum += (other == atom ? 0 : codeGram(atom, other)) * atoms(other, at % length);
            }
            totals[at] = sum;
        }
        __syncthreads();
        for (int j = threadIdx.x; j < length; j += blockDim.x) {
            double rest = codeSignals(atom, j);
            for (int part = 0; part < parts; part++) rest -= totals[part * length + j];
            totals[j] = rest;
        }
        turnTo(totals, &atoms(atom, 0), length);
        __syncthreads();
    }
}

}  // namespace sarm
