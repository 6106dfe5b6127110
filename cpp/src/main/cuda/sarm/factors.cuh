// Carries matrices to and from cuSOLVER, which gets them by columns and in double precision.
#pragma once

#include "common.cuh"

namespace sarm {

SARM_KERNEL widen(View in, double* columns, int* notFinite) {
    visitEach(in.rows, in.columns, [=](int i, int j) {
        columns[j * in.rows + i] = in(i, j);
        if (!isfinite(in(i, j))) *notFinite = 1;
    });
}

SARM_KERNEL narrow(const double* columns, int lowerOnly, View out) {
    visitEach(out.rows, out.columns,
              [=](int i, int j) { out(i, j) = lowerOnly && j > i ? 0 : columns[j * out.rows + i]; });
}

// A block for each eigenvector. Puts the largest eigenvalue first, and makes each vector's largest entry positive.
SARM_KERNEL arrangeEigen(const double* rising, const double* columns, View values, View vectors) {
    const int size = vectors.rows, source = size - 1 - blockIdx.x;
    const double* const vector = columns + source * size;
    Best<double> peak{0, 0};
    for (int j = threadIdx.x; j < size; j += blockDim.x) peak.see(fabs(vector[j]), j);
    const double sign = vector[acrossBlock(peak, Higher{}).index] < 0 ? -1 : 1;
    for (int j = threadIdx.x; j < size; j += blockDim.x) vectors(blockIdx.x, j) = sign * vector[j];
    if (threadIdx.x == 0) values(0, blockIdx.x) = rising[source];
}

}  // namespace sarm
