// Operations on whole rows and columns. Sums are in double precision.
#pragma once

#include "common.cuh"

namespace sarm {

struct Reducer {
    Reduction function;

    SARM_INLINE double start() const {
        return function == Reduction::Max ? -INFINITY : function == Reduction::Min ? INFINITY : 0;
    }

    SARM_INLINE double term(double value) const {
        return function == Reduction::Norm       ? value * value
               : function == Reduction::Peak     ? fabs(value)
               : function == Reduction::NonZeros ? value != 0
                                                 : value;
    }

    SARM_INLINE double operator()(double a, double b) const {
        return function == Reduction::Max || function == Reduction::Peak ? fmax(a, b)
               : function == Reduction::Min                              ? fmin(a, b)
                                                                         : a + b;
    }

    SARM_INLINE Real finish(double total) const { return function == Reduction::Norm ? sqrt(total) : total; }
};

// A block for each row.
SARM_KERNEL reduceRows(Reducer reducer, View in, View out) {
    double total = reducer.start();
#pragma unroll 4
    for (unsigned j = threadIdx.x; j < static_cast<unsigned>(in.columns); j += blockDim.x) {
        total = reducer(total, reducer.term(in(blockIdx.x, j)));
    }
    total = acrossBlock(total, reducer);
    if (threadIdx.x == 0) out(blockIdx.x, 0) = reducer.finish(total);
}

// Part p of a column takes every row whose number is p modulo the parts.
SARM_KERNEL reduceColumnParts(Reducer reducer, View in, int parts, double* totals) {
    visitEach(parts, in.columns, [=](int part, int j) {
        double total = reducer.start();
#pragma unroll 4
        for (unsigned i = part; i < static_cast<unsigned>(in.rows); i += parts) {
            total = reducer(total, reducer.term(in(i, j)));
        }
        totals[part * in.columns + j] = total;
    });
}

// Each part has a total for every value of the output.
SARM_KERNEL joinParts(Reducer reducer, int parts, const double* totals, View out) {
    visitEach(out.rows, out.columns, [=](int i, int j) {
        double total = reducer.start();
        for (Index part = 0; part < parts; part++) {
            total = reducer(total, totals[(part * out.rows + i) * out.columns + j]);
        }
        out(i, j) = reducer.finish(total);
    });
}

// A block for each row.
SARM_KERNEL argMax(View in, int* columns) {
    Best<Real> best{-INFINITY, 0};
    for (unsigned j = threadIdx.x; j < static_cast<unsigned>(in.columns); j += blockDim.x) {
        best.see(in(blockIdx.x, j), j);
    }
    best = acrossBlock(best, Higher{});
    if (threadIdx.x == 0) columns[blockIdx.x] = best.index;
}

// These order magnitudes as their values do.
SARM_INLINE Index magnitudeBits(float value) { return __float_as_int(fabs(value)); }
SARM_INLINE Index magnitudeBits(double value) { return __double_as_longlong(fabs(value)); }

// A warp for each row. It finds the least magnitude to keep, bit by bit.
SARM_KERNEL keepLargest(int count, View rows) {
    Real* const row = &rows(blockIdx.x, 0);
    const unsigned length = rows.columns;
    const auto countFrom = [=](Index bits) {
        int found = 0;
        for (unsigned j = lane(); j < length; j += kLanes) found += magnitudeBits(row[j]) >= bits;
        return __reduce_add_sync(kAllLanes, found);
    };
    Index least = 0;
    for (Index bit = Index{1} << (8 * sizeof(Real) - 2); bit > 0; bit /= 2) {
        if (countFrom(least | bit) >= count) least |= bit;
    }
    int ties = count - countFrom(least + 1);
    for (unsigned first = 0; first < length; first += kLanes) {
        const unsigned j = first + lane();
        const Index bits = j < length ? magnitudeBits(row[j]) : -1;
        const unsigned tied = __ballot_sync(kAllLanes, bits == least);
        const bool kept = bits > least || (bits == least && __popc(tied & ((1u << lane()) - 1)) < ties);
        if (j < length && !kept) row[j] = 0;
        ties -= __popc(tied);
    }
}

}  // namespace sarm
