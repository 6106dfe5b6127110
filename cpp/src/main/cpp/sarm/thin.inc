// Products with few rows on one side; see dev.sarm.jni.ThinProducts.

// A matrix that may be transposed.
template <typename T>
struct Stepped {
    T* start;
    Index rowStep;
    Index columnStep;

    SARM_INLINE T& operator()(Index row, Index column) const { return start[row * rowStep + column * columnStep]; }
    SARM_INLINE Stepped from(Index row, Index column) const { return {&(*this)(row, column), rowStep, columnStep}; }
};

template <int rows, int others, typename T>
SARM_INLINE void addDotBlock(T alpha, int length, const T* many, Index manyStride, const T* few, Index fewStride,
                             Stepped<T> out) {
    Vector<T> sums[rows][others] = {};
    int k = 0;
    for (; k + kLanes<T> <= length; k += kLanes<T>) {
        Vector<T> held[others];
        SARM_UNROLL
        for (int n = 0; n < others; n++) held[n] = load(few + n * fewStride + k);
        SARM_UNROLL
        for (int m = 0; m < rows; m++) {
            const Vector<T> streamed = load(many + m * manyStride + k);
            SARM_UNROLL
            for (int n = 0; n < others; n++) sums[m][n] += streamed * held[n];
        }
    }
    SARM_UNROLL
    for (int m = 0; m < rows; m++) {
        SARM_UNROLL
        for (int n = 0; n < others; n++) {
            T total = sumOfLanes<T>(sums[m][n]);
            for (int j = k; j < length; j++) total += many[m * manyStride + j] * few[n * fewStride + j];
            out(m, n) += alpha * total;
        }
    }
}

// Four rows against three fill sixteen registers. Four that are left go as two and two.
template <int rows, typename T>
SARM_INLINE void addDotRows(T alpha, int length, const T* many, Index manyStride, int others, const T* few,
                            Index fewStride, Stepped<T> out) {
    for (Index n = 0; n < others;) {
        const Index left = others - n;
        if (left == 1) {
            addDotBlock<rows, 1>(alpha, length, many, manyStride, few + n * fewStride, fewStride, out.from(0, n));
            n += 1;
        } else if (left == 2 || left == 4) {
            addDotBlock<rows, 2>(alpha, length, many, manyStride, few + n * fewStride, fewStride, out.from(0, n));
            n += 2;
        } else {
            addDotBlock<rows, 3>(alpha, length, many, manyStride, few + n * fewStride, fewStride, out.from(0, n));
            n += 3;
        }
    }
}

// out(i, j) += alpha (many[i] . few[j]), in slabs whose rows stay in the first-level cache.
template <typename T>
void addThinDots(T alpha, int length, int rows, const T* many, Index manyStride, int others, const T* few,
                 Index fewStride, Stepped<T> out) {
    constexpr int kSlab = 4096 / sizeof(T);
    for (int left = length, slab; left > 0; left -= slab, many += slab, few += slab) {
        slab = left < kSlab + kSlab / 4 ? left : kSlab;
        Index m = 0;
        for (; m + 4 <= rows; m += 4)
            addDotRows<4>(alpha, slab, many + m * manyStride, manyStride, others, few, fewStride, out.from(m, 0));
        for (; m < rows; m++)
            addDotRows<1>(alpha, slab, many + m * manyStride, manyStride, others, few, fewStride, out.from(m, 0));
    }
}

template <int rows, int vectors, typename T>
SARM_INLINE Index addCombinedColumns(T alpha, Stepped<const T> weights, int depth, const T* b, Index bStride, T* c,
                                     Index cStride, Index from, Index length) {
    constexpr int L = kLanes<T>;
    for (; from + vectors * L <= length; from += vectors * L) {
        Vector<T> sums[rows][vectors] = {};
        for (Index k = 0; k < depth; k++) {
            Vector<T> held[vectors];
            SARM_UNROLL
            for (int n = 0; n < vectors; n++) held[n] = load(b + k * bStride + from + n * L);
            SARM_UNROLL
            for (int m = 0; m < rows; m++) {
                SARM_UNROLL
                for (int n = 0; n < vectors; n++) sums[m][n] += weights(m, k) * held[n];
            }
        }
        SARM_UNROLL
        for (int m = 0; m < rows; m++) {
            SARM_UNROLL
            for (int n = 0; n < vectors; n++) {
                T* at = c + m * cStride + from + n * L;
                store(at, load(at) + alpha * sums[m][n]);
            }
        }
    }
    return from;
}

// Fewer rows take more vectors, so that there are always enough sums to hide the latency.
template <int rows, typename T>
void addCombinedRows(T alpha, Stepped<const T> weights, int depth, const T* b, Index bStride, T* c, Index cStride,
                     Index length) {
    constexpr int kVectors = rows > 4 ? 2 : rows > 2 ? 3 : 4;
    Index j = addCombinedColumns<rows, kVectors>(alpha, weights, depth, b, bStride, c, cStride, 0, length);
    j = addCombinedColumns<rows, 1>(alpha, weights, depth, b, bStride, c, cStride, j, length);
    for (; j < length; j++) {
        for (int m = 0; m < rows; m++) {
            T sum = 0;
            for (Index k = 0; k < depth; k++) sum += weights(m, k) * b[k * bStride + j];
            c[m * cStride + j] += alpha * sum;
        }
    }
}

// c[i] += alpha sum of weights(i, k) b[k], in slabs of as many rows of b as the processor fetches ahead in.
template <typename T>
void addThinCombinations(T alpha, int rows, Stepped<const T> weights, int depth, const T* b, Index bStride, T* c,
                         Index cStride, Index length) {
    constexpr int kSlab = 16;
    static constexpr decltype(&addCombinedRows<1, T>) kByRows[] = {addCombinedRows<1, T>, addCombinedRows<2, T>,
                                                                   addCombinedRows<3, T>, addCombinedRows<4, T>,
                                                                   addCombinedRows<5, T>, addCombinedRows<6, T>};
    for (Index k = 0; k < depth; k += kSlab) {
        const int slab = static_cast<int>(smaller<Index>(kSlab, depth - k));
        for (int m = 0, groups = (rows + 5) / 6; groups > 0; groups--) {
            const int count = (rows - m) / groups;
            kByRows[count - 1](alpha, weights.from(m, k), slab, b + k * bStride, bStride, c + m * cStride, cStride,
                               length);
            m += count;
        }
    }
}
