// Zeroed memory that starts on a cache line.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace sarm {

// Returns null if there is no memory.
inline void* allocate(std::size_t bytes) {
    constexpr std::size_t kHugePage = std::size_t{2} << 20;
    const bool huge = bytes >= kHugePage;
    void* memory = nullptr;
    if (posix_memalign(&memory, huge ? kHugePage : 64, bytes) != 0) return nullptr;
#ifdef MADV_HUGEPAGE
    if (huge) madvise(memory, bytes, MADV_HUGEPAGE);  // Only a hint: it spares page faults and TLB misses.
#endif
    return std::memset(memory, 0, bytes);
}

inline void release(void* memory) { std::free(memory); }

}  // namespace sarm
