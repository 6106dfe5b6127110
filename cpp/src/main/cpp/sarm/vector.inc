// One register of values, through the vector extension of GCC and Clang.

#define SARM_INLINE [[gnu::always_inline]] inline
#define SARM_UNROLL SARM_PRAGMA(GCC unroll 32)

using Index = std::ptrdiff_t;

template <typename T>
struct VectorOf {
    typedef T Type __attribute__((vector_size(kVectorBytes)));
};

template <typename T>
using Vector = typename VectorOf<T>::Type;

template <typename T>
constexpr int kLanes = kVectorBytes / sizeof(T);

template <typename T>
SARM_INLINE Vector<T> load(const T* from) {
    Vector<T> vector;
    __builtin_memcpy(&vector, from, sizeof vector);
    return vector;
}

template <typename T>
SARM_INLINE void store(T* to, Vector<T> vector) {
    __builtin_memcpy(to, &vector, sizeof vector);
}

template <typename V>
SARM_INLINE V larger(V a, V b) {
    return a > b ? a : b;
}

template <typename V>
SARM_INLINE V smaller(V a, V b) {
    return a < b ? a : b;
}

template <int distance, typename V, std::size_t... lane>
SARM_INLINE V swapLanes(V vector, std::index_sequence<lane...>) {
    return V{vector[lane ^ distance]...};
}

template <typename T, int distance = kLanes<T> / 2>
SARM_INLINE T largestLane(Vector<T> vector) {
    if constexpr (distance == 0) {
        return vector[0];
    } else {
        return largestLane<T, distance / 2>(
            larger(vector, swapLanes<distance>(vector, std::make_index_sequence<kLanes<T>>{})));
    }
}

template <typename T, int distance = kLanes<T> / 2>
SARM_INLINE T sumOfLanes(Vector<T> vector) {
    if constexpr (distance == 0) {
        return vector[0];
    } else {
        return sumOfLanes<T, distance / 2>(vector + swapLanes<distance>(vector, std::make_index_sequence<kLanes<T>>{}));
    }
}
