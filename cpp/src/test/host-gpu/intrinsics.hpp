// What CUDA adds to C++, as far as the kernels use it. Every collective takes the whole warp.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "threads.hpp"

#define __global__
#define __device__
#define __forceinline__ inline
#define __shared__ thread_local
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...)

using std::exp, std::fabs, std::fmax, std::fmin, std::isfinite, std::log, std::min, std::sqrt;

template <typename To, typename From>
To sameBits(From value) {
    To result{};
    std::memcpy(&result, &value, std::min(sizeof(To), sizeof(From)));
    return result;
}

template <typename Combine>
int reduceWarp(int value, Combine combine) {
    const std::uint64_t* const all = host::gatherWarp(value);
    return std::accumulate(all + 1, all + host::kWarp, static_cast<int>(all[0]), combine);
}

template <typename T>
T __shfl_sync(unsigned, T value, int lane) {
    return sameBits<T>(host::gatherWarp(sameBits<std::uint64_t>(value))[lane]);
}

template <typename T>
T __shfl_xor_sync(unsigned lanes, T value, int distance) {
    return __shfl_sync(lanes, value, (threadIdx.x % host::kWarp) ^ distance);
}

template <typename T>
T __ldg(const T* address) {
    return *address;
}

inline void __syncthreads() { host::await(host::ofBlock, blockDim.x); }
inline void __syncwarp() { host::gatherWarp(0); }
inline int __reduce_add_sync(unsigned, int value) { return reduceWarp(value, std::plus<int>()); }
inline int __reduce_min_sync(unsigned, int value) {
    return reduceWarp(value, [](int a, int b) { return std::min(a, b); });
}
inline int __reduce_max_sync(unsigned, int value) {
    return reduceWarp(value, [](int a, int b) { return std::max(a, b); });
}
inline unsigned __ballot_sync(unsigned, bool vote) {
    return reduceWarp(unsigned{vote} << threadIdx.x % host::kWarp, std::bit_or<int>());
}
inline int __float_as_int(float value) { return sameBits<int>(value); }
inline float __int_as_float(int value) { return sameBits<float>(value); }
inline long long __double_as_longlong(double value) { return sameBits<long long>(value); }
inline float __fdividef(float a, float b) { return a / b; }
inline double rsqrt(double value) { return 1 / sqrt(value); }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __ffs(unsigned bits) { return __builtin_ffs(bits); }
