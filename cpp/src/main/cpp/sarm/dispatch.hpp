// Compiles the kernels once for each instruction set, and picks one at run time. The library itself is built for the
// baseline processor. Standard headers come first, so that none of their code is compiled for a wider set.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <new>
#include <utility>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "kernels.hpp"
#include "memory.hpp"

#define SARM_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define SARM_BEGIN_TARGET(set) SARM_PRAGMA(clang attribute push(__attribute__((target(set))), apply_to = function))
#define SARM_END_TARGET SARM_PRAGMA(clang attribute pop)
#else
#define SARM_BEGIN_TARGET(set) SARM_PRAGMA(GCC push_options) SARM_PRAGMA(GCC target(set))
#define SARM_END_TARGET SARM_PRAGMA(GCC pop_options)
#endif

namespace sarm::portable {
constexpr int kVectorBytes = 16;
constexpr int kRegisters = 16;
#include "kernel_set.inc"
}  // namespace sarm::portable

#ifdef __x86_64__
SARM_BEGIN_TARGET("avx2,fma")
namespace sarm::avx2 {
constexpr int kVectorBytes = 32;
constexpr int kRegisters = 16;
inline std::uint64_t nonZeroBits(__m256 values) {
    return _mm256_movemask_ps(_mm256_cmp_ps(values, __m256{}, _CMP_NEQ_UQ));
}
inline std::uint64_t nonZeroBits(__m256d values) {
    return _mm256_movemask_pd(_mm256_cmp_pd(values, __m256d{}, _CMP_NEQ_UQ));
}
#include "kernel_set.inc"
}  // namespace sarm::avx2
SARM_END_TARGET

SARM_BEGIN_TARGET("avx512f,avx2,fma")
namespace sarm::avx512 {
constexpr int kVectorBytes = 64;
constexpr int kRegisters = 32;
inline std::uint64_t nonZeroBits(__m512 values) { return _mm512_cmp_ps_mask(values, __m512{}, _CMP_NEQ_UQ); }
inline std::uint64_t nonZeroBits(__m512d values) { return _mm512_cmp_pd_mask(values, __m512d{}, _CMP_NEQ_UQ); }
#include "kernel_set.inc"
}  // namespace sarm::avx512
SARM_END_TARGET
#endif

namespace sarm {

// The kernels for values of so many bytes, or null if this processor lacks the instruction set.
inline const Kernels* findKernels(InstructionSet set, int valueBytes) {
#ifdef __x86_64__
    const bool hasAvx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (set == InstructionSet::Avx512 && hasAvx2 && __builtin_cpu_supports("avx512f")) return avx512::find(valueBytes);
    if (set == InstructionSet::Avx2 && hasAvx2) return avx2::find(valueBytes);
#endif
    return set == InstructionSet::Portable ? portable::find(valueBytes) : nullptr;
}

}  // namespace sarm
