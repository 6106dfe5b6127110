// Memory that starts on a cache line.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace sarm {

// Not yet cleared, or null if there is no memory.
inline void* allocate(std::size_t bytes) {
    constexpr std::size_t kHugePage = std::size_t{2} << 20;
    const bool huge = bytes >= kHugePage;
    void* memory = nullptr;
    if (posix_memalign(&memory, huge ? kHugePage : 64, bytes) != 0) return nullptr;
#ifdef MADV_HUGEPAGE
    if (huge) madvise(memory, bytes, MADV_HUGEPAGE);  // Only a hint: it spares page faults and TLB misses.
#endif
    return memory;
}

inline void clear(void* memory, std::size_t bytes) { std::memset(memory, 0, bytes); }

inline void release(void* memory) { std::free(memory); }

// A kernel's working array. It is not cleared, so pages that are never used cost nothing.
template <typename T>
class Scratch {
public:
    explicit Scratch(std::ptrdiff_t count)
        : values(static_cast<T*>(::operator new(sizeof(T) * static_cast<std::size_t>(count), kAlignment))) {}
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() { ::operator delete(values, kAlignment); }

    operator T*() const { return values; }
    void swap(Scratch& other) { std::swap(values, other.values); }

private:
    static constexpr std::align_val_t kAlignment{64};
    T* values;
};

}  // namespace sarm
