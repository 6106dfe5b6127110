// The calls of cuBLAS, cuSPARSE, cuSOLVER and cuFFT that the backend makes, by way of BLAS, LAPACKE and FFTW.
#include <cblas.h>
#include <fftw3.h>
#include <lapacke.h>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace {

struct Plan {
    int extents[2], count;

    int pixels() const { return extents[0] * extents[1]; }
    int frequencies() const { return extents[0] * (extents[1] / 2 + 1); }
};

std::vector<Plan> plans;

char triangle(int upper) { return upper ? 'U' : 'L'; }

}  // namespace

#define SARM_DFT(name, fftw, direction, From, fromSize, To, toSize)                                                    \
    int name(int handle, From* from, To* to) {                                                                         \
        const Plan& job = plans[handle];                                                                               \
        const auto plan = fftw##_plan_many_dft_##direction(                                                            \
            2, job.extents, job.count, from, nullptr, 1, job.fromSize(), to, nullptr, 1, job.toSize(), FFTW_ESTIMATE); \
        fftw##_execute(plan);                                                                                          \
        fftw##_destroy_plan(plan);                                                                                     \
        return 0;                                                                                                      \
    }

extern "C" {

int cublasCreate_v2() { return 0; }
int cusparseCreate() { return 0; }
int cusolverDnCreate() { return 0; }
int cufftSetAutoAllocation() { return 0; }
int cufftSetWorkArea() { return 0; }
int cufftDestroy() { return 0; }

int cublasGemmEx(void*, int transposeA, int transposeB, int m, int n, int k, void* alpha, void* a, int isDouble,
                 int lda, void* b, int, int ldb, void* beta, void* c, int, int ldc) {
    const auto multiply = [&](auto gemm, auto zero) {
        const auto typed = [](void* address) { return static_cast<decltype(zero)*>(address); };
        gemm(CblasColMajor, transposeA ? CblasTrans : CblasNoTrans, transposeB ? CblasTrans : CblasNoTrans, m, n, k,
             *typed(alpha), typed(a), lda, typed(b), ldb, *typed(beta), typed(c), ldc);
    };
    isDouble ? multiply(cblas_dgemm, 0.0) : multiply(cblas_sgemm, 0.0f);
    return 0;
}

int cublasGemmStridedBatchedEx(void*, int transposeA, int transposeB, int m, int n, int k, void* alpha, char* a,
                               int isDouble, int lda, long long strideA, char* b, int, int ldb, long long strideB,
                               void* beta, char* c, int, int ldc, long long strideC, int count) {
    const int bytes = isDouble ? sizeof(double) : sizeof(float);
    for (; count > 0; count--, a += bytes * strideA, b += bytes * strideB, c += bytes * strideC) {
        cublasGemmEx(nullptr, transposeA, transposeB, m, n, k, alpha, a, isDouble, lda, b, 0, ldb, beta, c, 0, ldc);
    }
    return 0;
}

int cusolverDnDpotrf_bufferSize(void*, int, int, double*, int, int* size) { return *size = 0; }
int cusolverDnDsyevd_bufferSize(void*, int, int, int, double*, int, double*, int* size) { return *size = 0; }

int cusolverDnDpotrf(void*, int upper, int n, double* a, int lda, double*, int, int* info) {
    *info = LAPACKE_dpotrf(LAPACK_COL_MAJOR, triangle(upper), n, a, lda);
    return 0;
}

int cusolverDnDpotrs(void*, int upper, int n, int columns, double* a, int lda, double* b, int ldb, int* info) {
    *info = LAPACKE_dpotrs(LAPACK_COL_MAJOR, triangle(upper), n, columns, a, lda, b, ldb);
    return 0;
}

int cusolverDnDsyevd(void*, int, int upper, int n, double* a, int lda, double* values, double*, int, int* info) {
    *info = LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', triangle(upper), n, a, lda, values);
    return 0;
}

int cusparseCsr2cscEx2_bufferSize(void*, int, int, int, void*, int*, int*, void*, int*, int*, int, int, int, int,
                                  std::size_t* work) {
    return *work = 0;
}

int cusparseCsr2cscEx2(void*, int rows, int columns, int count, char* values, int* starts, int* indices,
                       char* newValues, int* newStarts, int* newIndices, int isDouble) {
    const int bytes = isDouble ? sizeof(double) : sizeof(float);
    std::fill_n(newStarts, columns + 1, 0);
    for (int at = 0; at < count; at++) newStarts[indices[at]]++;
    std::partial_sum(newStarts, newStarts + columns + 1, newStarts);
    for (int row = rows - 1; row >= 0; row--) {
        for (int at = starts[row]; at < starts[row + 1]; at++) {
            const int place = --newStarts[indices[at]];
            newIndices[place] = row;
            std::copy_n(values + at * bytes, bytes, newValues + place * bytes);
        }
    }
    return 0;
}

int cufftCreate(int* handle) {
    *handle = plans.size();
    plans.emplace_back();
    return 0;
}

int cufftMakePlanMany(int handle, int, int* extents, int*, int, int, int*, int, int, int, int count,
                      std::size_t* work) {
    plans[handle] = {{extents[0], extents[1]}, count};
    return *work = 0;
}

SARM_DFT(cufftExecR2C, fftwf, r2c, float, pixels, fftwf_complex, frequencies)
SARM_DFT(cufftExecD2Z, fftw, r2c, double, pixels, fftw_complex, frequencies)
SARM_DFT(cufftExecC2R, fftwf, c2r, fftwf_complex, frequencies, float, pixels)
SARM_DFT(cufftExecZ2D, fftw, c2r, fftw_complex, frequencies, double, pixels)
}
