// Products with sparse matrices, and the sweeps over a dictionary's atoms.
#pragma once

#include "common.cuh"

namespace sarm {

constexpr int kSweepThreads = 512;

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

// The block sums each column of so many terms. Narrow ones are cut into parts, so that all threads have work.
template <typename Term, typename Take>
SARM_INLINE void sumColumns(int terms, int length, Term term, Take take) {
    __shared__ double shares[kSweepThreads];
    const int width = min(length, kSweepThreads), parts = kSweepThreads / width, part = threadIdx.x / width;
    for (int first = 0; first < length; first += width) {
        const int j = first + threadIdx.x % width;
        double sum = 0;
        if (part < parts && j < length) {
#pragma unroll 4
            for (int i = part; i < terms; i += parts) sum += term(i, j);
        }
        shares[threadIdx.x] = sum;
        __syncthreads();
        if (part == 0 && j < length) {
            for (int other = 1; other < parts; other++) sum += shares[other * width + threadIdx.x];
            take(j, sum);
        }
        __syncthreads();
    }
}

// Scales a direction to unit norm and makes it the atom, unless it is zero. Thread j modulo the block owns entry j.
SARM_INLINE bool turnTo(const double* direction, Real* atom, int length) {
    double squares = 0;
    for (int j = threadIdx.x; j < length; j += blockDim.x) squares += direction[j] * direction[j];
    const double factor = reciprocalOrZero(sqrt(acrossBlock(squares, Sum{})));
    for (int j = threadIdx.x; factor > 0 && j < length; j += blockDim.x) atom[j] = factor * direction[j];
    return factor > 0;
}

// The transposed codes: the signals that use each atom, and their coefficients g.
struct Users {
    const int *starts, *signals;
    const Real* values;

    // Where an atom's users begin that belong to this block or later ones. The blocks share the signals evenly.
    SARM_INLINE int firstOf(int atom, int block, int count) const {
        const int signal = Index{block} * count / gridDim.x;
        int low = starts[atom];
        for (int high = starts[atom + 1]; low < high;) {
            const int middle = low + (high - low) / 2;
            if (signals[middle] < signal) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
};

// Each block has a row of each. Of the sums, which are gᵀR and then gᵀg, a launch reads one set and writes the other.
struct SweepRoom {
    const double* lastSums;
    double *nextSums, *directions;
    Real* turned;
};

// K-SVD's sweep, in which a block owns a range of the residuals R. In one launch it refits the last atom, takes that
// change off its residuals, and weighs them for the next. `before` holds the atoms as they were.
SARM_KERNEL __launch_bounds__(kSweepThreads)
    refitAtom(Users users, int next, View before, SweepRoom room, View residuals, View atoms) {
    __shared__ int bounds[4];
    const int length = atoms.columns, last = next - 1, row = blockIdx.x * (length + 1);
    if (threadIdx.x < 4) {
        const int atom = last + threadIdx.x / 2;
        const bool exists = atom >= 0 && atom < atoms.rows;
        bounds[threadIdx.x] = exists ? users.firstOf(atom, blockIdx.x + threadIdx.x % 2, residuals.rows) : 0;
    }
    if (last >= 0) {
        // d ← gᵀR / ‖g‖ + ‖g‖ d, at unit norm. Every block finds the same.
        double* const direction = room.directions + row;
        Real* const atom = room.turned + row;
        const auto partial = [=](int block, int j) { return room.lastSums[block * (length + 1) + j]; };
        sumColumns(gridDim.x, length + 1, partial, [=](int j, double sum) { direction[j] = sum; });
        const double weight = sqrt(direction[length]), inverse = reciprocalOrZero(weight);
        for (int j = threadIdx.x; j < length; j += blockDim.x) {
            direction[j] = direction[j] * inverse + weight * before(last, j);
        }
        if (turnTo(direction, atom, length)) {
            for (int j = threadIdx.x; blockIdx.x == 0 && j < length; j += blockDim.x) atoms(last, j) = atom[j];
            __syncthreads();
            for (int at = bounds[0] + threadIdx.x / kLanes; at < bounds[1]; at += kSweepThreads / kLanes) {
                // r += g · before, then r −= (r · d) d.
                Real* const residual = &residuals(users.signals[at], 0);
                const auto restored = [&](int j) { return residual[j] + users.values[at] * before(last, j); };
                double sum = 0;
                for (int j = lane(); j < length; j += kLanes) sum += double{restored(j)} * atom[j];
                const Real refitted = acrossWarp(sum, Sum{});
                for (int j = lane(); j < length; j += kLanes) residual[j] = restored(j) - refitted * atom[j];
            }
        }
    }
    __syncthreads();
    const int first = bounds[2];
    const auto weighed = [=](int i, int j) {
        const double g = users.values[first + i];
        return g * (j < length ? residuals(users.signals[first + i], j) : g);
    };
    sumColumns(bounds[3] - first, length + 1, weighed, [=](int j, double sum) { room.nextSums[row + j] = sum; });
}

// One block, since each atom needs those before it. It is given a few atoms at a time.
SARM_KERNEL __launch_bounds__(kSweepThreads)
    descendAtoms(View codeGram, View codeSignals, View atoms, double* direction) {
    for (int atom = 0; atom < atoms.rows; atom++) {
        const auto overlap = [=](int other, int j) {
            return other == atom ? 0 : codeGram(atom, other) * atoms(other, j);
        };
        sumColumns(atoms.rows, atoms.columns, overlap,
                   [=](int j, double sum) { direction[j] = codeSignals(atom, j) - sum; });
        turnTo(direction, &atoms(atom, 0), atoms.columns);
        __syncthreads();
    }
}

}  // namespace sarm
