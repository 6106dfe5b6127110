// Binds the kernels for large dictionaries to sarm::Search. Included once for each instruction set, inside its
// namespace.

// Some rows of a matrix.
template <typename T>
struct ListedRows {
    const T* start;
    Index stride;
    const int* indices;
    int count;

    // Past the end the last row repeats, so that a block needs no case of its own there.
    SARM_INLINE const T* row(int i) const { return start + indices[smaller(i, count - 1)] * stride; }
};

template <int rows, int columns, typename T>
SARM_INLINE void dotBlock(int length, ListedRows<T> a, int top, ListedRows<T> b, int left, double* out) {
    const T *as[rows], *bs[columns];
    SARM_UNROLL
    for (int m = 0; m < rows; m++) as[m] = a.row(top + m);
    SARM_UNROLL
    for (int n = 0; n < columns; n++) bs[n] = b.row(left + n);
    Vector<T> sums[rows][columns];
    SARM_UNROLL
    for (int i = 0; i < rows * columns; i++) sums[i / columns][i % columns] = Vector<T>{};
    Index body = 0;
    for (; body + kLanes<T> <= length; body += kLanes<T>) {
        Vector<T> values[rows];
        SARM_UNROLL
        for (int m = 0; m < rows; m++) values[m] = load(as[m] + body);
        SARM_UNROLL
        for (int n = 0; n < columns; n++) {
            const Vector<T> other = load(bs[n] + body);
            SARM_UNROLL
            for (int m = 0; m < rows; m++) sums[m][n] += values[m] * other;
        }
    }
    T totals[rows][columns];
    SARM_UNROLL
    for (int i = 0; i < rows * columns; i++)
        totals[i / columns][i % columns] = sumOfLanes<T>(sums[i / columns][i % columns]);
    for (int m = 0; m < rows && top + m < a.count; m++) {
        for (int n = 0; n < columns && left + n < b.count; n++) {
            T total = totals[m][n];
            for (Index k = body; k < length; k++) total += as[m][k] * bs[n][k];
            out[Index{top + m} * b.count + left + n] = total;
        }
    }
}

template <int rows, int columns, typename T>
void dotBlocks(int length, ListedRows<T> a, ListedRows<T> b, double* out) {
    for (int left = 0; left < b.count; left += columns) {
        for (int top = 0; top < a.count; top += rows) dotBlock<rows, columns>(length, a, top, b, left, out);
    }
}

template <bool orderRecursive, typename T>
int advanceState(T amount, T dependent, T noise, const T* products, const T* scales, T* state, int length,
                 double* best) {
    Highest<T> highest(static_cast<T>(*best));
    for (int j = 0; j < length; j += kLanes<T>) {
        const Vector<T> u = load(products + j) * load(scales + j);
        const Vector<T> correlation = load(state + j) - amount * u;
        const Vector<T> norm = load(state + length + j) - u * u;
        store(state + j, correlation);
        store(state + length + j, norm);
        Vector<T> score = correlation * correlation - noise;
        if constexpr (orderRecursive) score /= norm;
        highest.see(norm > dependent ? score : Vector<T>{});
    }
    *best = largestLane<T>(highest.best);
    return highest.find();
}

template <typename T>
struct SearchSet final : Search {
    static const T* at(const void* start) { return static_cast<const T*>(start); }

    void dots(int length, const void* a, int aStride, const int* aRows, int aCount, const void* b, int bStride,
              const int* bRows, int bCount, double* out) const override {
        const ListedRows<T> left{at(a), aStride, aRows, aCount}, right{at(b), bStride, bRows, bCount};
        (aCount == 1   ? dotBlocks<1, 8, T>
         : bCount == 1 ? dotBlocks<8, 1, T>
                       : dotBlocks<2, 4, T>)(length, left, right, out);
    }

    int advance(double amount, double dependent, double noise, bool orderRecursive, const void* products,
                const void* scales, void* state, int length, double* best) const override {
        return (orderRecursive ? advanceState<true, T>
                               : advanceState<false, T>)(static_cast<T>(amount), static_cast<T>(dependent),
                                                         static_cast<T>(noise), at(products), at(scales),
                                                         static_cast<T*>(state), length, best);
    }

#ifdef SARM_RANKS_BY_BYTES
    std::size_t packedBytes(int count, int dimension) const override { return ByteAtoms{count, dimension}.bytes(); }

    double pack(int count, int dimension, const void* atoms, int stride, const double* scales,
                void* packed) const override {
        return ByteAtoms{count, dimension}.pack(at(atoms), stride, scales, static_cast<std::int8_t*>(packed));
    }

    bool rank(int count, int dimension, const void* packed, double longest, int rows, const void* residuals, int stride,
              bool isSigned, int buckets, int length, int* lists) const override try {
        ByteRanking ranking({count, dimension}, rows, buckets);
        for (Index row = 0; row < rows; row++) ranking.round(row, at(residuals) + row * stride, longest);
        ranking.multiply(static_cast<const std::int8_t*>(packed), isSigned);
        for (Index row = 0; row < rows; row++) ranking.list(row, length, lists + row * (length + 1));
        return true;
    } catch (const std::bad_alloc&) {
        return false;
    }
#else
    std::size_t packedBytes(int, int) const override { return 0; }
    double pack(int, int, const void*, int, const double*, void*) const override { return 0; }
    bool rank(int, int, const void*, double, int, const void*, int, bool, int, int, int*) const override {
        return true;
    }
#endif
};

inline const Search* search(int valueBytes) {
    static const SearchSet<float> single;
    static const SearchSet<double> twice;
    return valueBytes == sizeof(float) ? static_cast<const Search*>(&single) : &twice;
}
