// Types, and the ways in which threads share work.
#pragma once

#include <cfloat>
#include <cmath>

#include "sarm/kernels.hpp"

#define SARM_KERNEL extern "C" __global__ void
#define SARM_INLINE __device__ __forceinline__

// The memory that a launch asks for.
extern __shared__ __align__(16) unsigned char sharedBytes[];

namespace sarm {

using Real = SARM_REAL;
using Index = long long;

constexpr int kLanes = 32;
constexpr unsigned kAllLanes = ~0u;
constexpr Real kEpsilon = sizeof(Real) == sizeof(float) ? FLT_EPSILON : DBL_EPSILON;
constexpr Real kLeastNormal = sizeof(Real) == sizeof(float) ? FLT_MIN : DBL_MIN;

// A matrix of fewer than 2³¹ values.
struct View {
    Real* data;
    int rows, columns, stride;

    SARM_INLINE Real& operator()(int row, int column) const { return data[row * stride + column]; }
};

// Values that move in one instruction.
struct alignas(16) Quad {
    Real at[4];
};

SARM_INLINE Quad& quadAt(Real* start) { return *reinterpret_cast<Quad*>(start); }
SARM_INLINE const Quad& quadAt(const Real* start) { return *reinterpret_cast<const Quad*>(start); }

SARM_INLINE int lane() { return threadIdx.x % kLanes; }
SARM_INLINE Index threadNumber() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

template <typename T>
SARM_INLINE T reciprocalOrZero(T value) {
    return fabs(value) < kLeastNormal ? 0 : 1 / value;
}

// Sets each value to a function of its row and column. A thread reads for four values before it writes any, which keeps
// enough loads in flight to fill the memory's bandwidth.
template <typename Function>
SARM_INLINE void writeEach(View out, Function valueAt) {
    const unsigned size = out.rows * out.columns, first = 4 * blockIdx.x * blockDim.x + threadIdx.x;
    Real values[4];
    int places[4];
#pragma unroll
    for (int n = 0; n < 4; n++) {
        const unsigned index = min(first + n * blockDim.x, size - 1);
        const int row = index / out.columns, column = index % out.columns;
        values[n] = valueAt(row, column);
        places[n] = row * out.stride + column;
    }
#pragma unroll
    for (int n = 0; n < 4; n++) {
        if (first + n * blockDim.x < size) out.data[places[n]] = values[n];
    }
}

// Gives one value of a matrix to each thread.
template <typename Function>
SARM_INLINE void visitEach(int rows, int columns, Function visit) {
    if (threadNumber() < Index{rows} * columns) {
        const int index = static_cast<int>(threadNumber());
        visit(index / columns, index % columns);
    }
}

// The first of the highest scores.
template <typename T>
struct Best {
    T score;
    int index;

    SARM_INLINE void see(T other, int place) {
        if (other > score) *this = {other, place};
    }
};

struct Sum {
    SARM_INLINE double operator()(double a, double b) const { return a + b; }
};

struct Higher {
    template <typename T>
    SARM_INLINE Best<T> operator()(Best<T> a, Best<T> b) const {
        return a.score > b.score || (a.score == b.score && a.index < b.index) ? a : b;
    }
};

SARM_INLINE double exchange(double value, int distance) { return __shfl_xor_sync(kAllLanes, value, distance); }

template <typename T>
SARM_INLINE Best<T> exchange(Best<T> best, int distance) {
    return {__shfl_xor_sync(kAllLanes, best.score, distance), __shfl_xor_sync(kAllLanes, best.index, distance)};
}

template <typename T, typename Combine>
SARM_INLINE T acrossWarp(T value, Combine combine) {
    for (int distance = kLanes / 2; distance > 0; distance /= 2) value = combine(value, exchange(value, distance));
    return value;
}

// Every thread gets the result. It is a barrier too.
template <typename T, typename Combine>
SARM_INLINE T acrossBlock(T value, Combine combine) {
    __shared__ T parts[kLanes];
    value = acrossWarp(value, combine);
    __syncthreads();
    if (lane() == 0) parts[threadIdx.x / kLanes] = value;
    __syncthreads();
    value = parts[0];
    for (unsigned warp = 1; warp < blockDim.x / kLanes; warp++) value = combine(value, parts[warp]);
    return value;
}

}  // namespace sarm
