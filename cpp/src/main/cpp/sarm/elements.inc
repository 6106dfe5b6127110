// Element-wise kernels over one row. "omp simd" lets the compiler vectorise them even when they work in place.

template <Binary function, typename T>
SARM_INLINE T apply(T a, T b) {
    if constexpr (function == Binary::Add) return a + b;
    if constexpr (function == Binary::Subtract) return a - b;
    if constexpr (function == Binary::Multiply) return a * b;
    if constexpr (function == Binary::Divide) return a / b;
    if constexpr (function == Binary::Max) return larger(a, b);
    if constexpr (function == Binary::Min) return smaller(a, b);
}

template <Binary function, typename T>
void zipRow(Index count, const T* a, const T* b, bool bIsScalar, T* out) {
    if (bIsScalar) {
        const T scalar = *b;
#pragma omp simd
        for (Index i = 0; i < count; i++) out[i] = apply<function>(a[i], scalar);
    } else {
#pragma omp simd
        for (Index i = 0; i < count; i++) out[i] = apply<function>(a[i], b[i]);
    }
}

template <typename T>
void zipRow(Binary function, Index count, const T* a, const T* b, bool bIsScalar, T* out) {
    switch (function) {
        case Binary::Add: return zipRow<Binary::Add>(count, a, b, bIsScalar, out);
        case Binary::Subtract: return zipRow<Binary::Subtract>(count, a, b, bIsScalar, out);
        case Binary::Multiply: return zipRow<Binary::Multiply>(count, a, b, bIsScalar, out);
        case Binary::Divide: return zipRow<Binary::Divide>(count, a, b, bIsScalar, out);
        case Binary::Max: return zipRow<Binary::Max>(count, a, b, bIsScalar, out);
        case Binary::Min: return zipRow<Binary::Min>(count, a, b, bIsScalar, out);
    }
}

template <typename T>
void addScaledRow(Index count, T alpha, const T* a, T beta, T* out) {
    if (beta == 0) {
#pragma omp simd
        for (Index i = 0; i < count; i++) out[i] = alpha * a[i];
    } else {
#pragma omp simd
        for (Index i = 0; i < count; i++) out[i] = alpha * a[i] + beta * out[i];
    }
}

// Sixteen partial sums in a fixed order, so the result does not depend on where the row lies.
template <bool squares, typename T>
double sumRow(Index count, const T* in) {
    constexpr int kSums = 16;
    double sums[kSums] = {};
    Index i = 0;
    for (; i + kSums <= count; i += kSums) {
#pragma omp simd
        for (int j = 0; j < kSums; j++) sums[j] += squares ? double{in[i + j]} * in[i + j] : in[i + j];
    }
    double total = 0;
    for (; i < count; i++) total += squares ? double{in[i]} * in[i] : in[i];
    for (double sum : sums) total += sum;
    return total;
}

// The largest of the values times the sign.
template <typename T>
T extremeOfRow(T sign, Index count, const T* in) {
    T best = sign * in[0];
    Vector<T> bests = Vector<T>{} + best;
    Index i = 0;
    for (; i + kLanes<T> <= count; i += kLanes<T>) bests = larger(sign * load(in + i), bests);
    for (; i < count; i++) best = larger(sign * in[i], best);
    return larger(largestLane<T>(bests), best);
}

template <typename T>
int countNonZeros(Index count, const T* in) {
    int found = 0;
#pragma omp simd reduction(+ : found)
    for (Index i = 0; i < count; i++) found += in[i] != 0;
    return found;
}

// In tiles, so that both sides use whole cache lines.
template <typename T>
void transposeMatrix(Index rows, Index columns, const T* in, Index inStride, T* out, Index outStride) {
    constexpr Index kTile = 16;
    for (Index top = 0; top < rows; top += kTile) {
        const Index bottom = smaller(top + kTile, rows);
        for (Index j = 0; j < columns; j++) {
            for (Index i = top; i < bottom; i++) out[j * outStride + i] = in[i * inStride + j];
        }
    }
}

template <typename T>
T reduceRow(Reduction function, Index count, const T* in) {
    switch (function) {
        case Reduction::Sum: return static_cast<T>(sumRow<false>(count, in));
        case Reduction::Norm: return static_cast<T>(std::sqrt(sumRow<true>(count, in)));
        case Reduction::Max: return extremeOfRow<T>(1, count, in);
        case Reduction::Min: return -extremeOfRow<T>(-1, count, in);
        case Reduction::NonZeros: return static_cast<T>(countNonZeros(count, in));
        case Reduction::Peak: break;
    }
    return larger(extremeOfRow<T>(1, count, in), extremeOfRow<T>(-1, count, in));
}

template <typename T>
void quantizeRow(Index count, const T* in, const T* low, const T* inverseStep, std::uint8_t* out) {
#pragma omp simd
    for (Index i = 0; i < count; i++) {
        out[i] = static_cast<std::uint8_t>(static_cast<int>((in[i] - low[i]) * inverseStep[i] + T{0.5}));
    }
}

template <typename T>
void dequantizeRow(Index count, const std::uint8_t* in, const T* low, const T* step, T* out) {
#pragma omp simd
    for (Index i = 0; i < count; i++) out[i] = static_cast<T>(in[i]) * step[i] + low[i];
}
