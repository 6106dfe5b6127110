// The kernels of dev.sarm.cpu.SearchKernels, for each instruction set. Java checks all arguments.
#pragma once

#include "dispatch.hpp"

namespace sarm {

struct Search {
    virtual void dots(int length, const void* a, int aStride, const int* aRows, int aCount, const void* b, int bStride,
                      const int* bRows, int bCount, double* out) const = 0;
    virtual int advance(double amount, double dependent, double noise, bool orderRecursive, const void* products,
                        const void* scales, void* state, int length, double* best) const = 0;

    // These three rank by bytes; ranking.inc explains them. The size is 0 where the processor has no such product.
    virtual std::size_t packedBytes(int count, int dimension) const = 0;
    virtual double pack(int count, int dimension, const void* atoms, int stride, const double* scales,
                        void* packed) const = 0;
    // Each list gets its count, and then room for `length` atoms. Returns false if memory ran out.
    virtual bool rank(int count, int dimension, const void* packed, double longest, int rows, const void* residuals,
                      int stride, bool isSigned, int buckets, int length, int* lists) const = 0;

protected:
    ~Search() = default;
};

}  // namespace sarm

#ifdef __x86_64__
#define SARM_RANKS_BY_BYTES
SARM_BEGIN_TARGET("avx2,fma")
namespace sarm::avx2 {
typedef std::int16_t Shorts __attribute__((vector_size(kVectorBytes)));
SARM_INLINE Shorts pairProducts(Shorts a, Shorts b) { return Shorts(_mm256_maddubs_epi16(__m256i(a), __m256i(b))); }
#include "ranking.inc"
#include "search.inc"
}  // namespace sarm::avx2
SARM_END_TARGET

SARM_BEGIN_TARGET("avx512f,avx512bw,avx2,fma")
namespace sarm::avx512 {
typedef std::int16_t Shorts __attribute__((vector_size(kVectorBytes)));
SARM_INLINE Shorts pairProducts(Shorts a, Shorts b) { return Shorts(_mm512_maddubs_epi16(__m512i(a), __m512i(b))); }
#include "ranking.inc"
#include "search.inc"
}  // namespace sarm::avx512
SARM_END_TARGET
#undef SARM_RANKS_BY_BYTES
#endif

namespace sarm::portable {
#include "search.inc"
}  // namespace sarm::portable

namespace sarm {

// The kernels of the instruction set whose vectors have so many bytes, which the processor must have.
inline const Search* findSearch([[maybe_unused]] int vectorBytes, int valueBytes) {
#ifdef __x86_64__
    if (vectorBytes == avx512::kVectorBytes && __builtin_cpu_supports("avx512bw")) return avx512::search(valueBytes);
    if (vectorBytes >= avx2::kVectorBytes) return avx2::search(valueBytes);
#endif
    return portable::search(valueBytes);
}

}  // namespace sarm
