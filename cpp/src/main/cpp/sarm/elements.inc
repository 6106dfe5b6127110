// Element-wise kernels over one row. "omp simd" lets the compiler vectorise them even when they work in place.

// With u = exp(-x / 128) - 1 from its series, each u (2 + u) doubles the exponent and keeps the relative accuracy.
template <typename T>
SARM_INLINE Vector<T> sigmoid(Vector<T> x) {
    const Vector<T> limit = Vector<T>{} + 40;
    const Vector<T> y = smaller(limit, larger(-limit, x)) * (T{-1} / 128);
    Vector<T> u = {};
    SARM_UNROLL
    for (int term = sizeof(T) + 4; term > 0; term--) u = y * (T{1} / term) * (1 + u);
    SARM_UNROLL
    for (int doubling = 0; doubling < 7; doubling++) u *= 2 + u;
    return 1 / (2 + u);
}

template <typename T>
void sigmoidRow(Index count, const T* in, T* out) {
    Index i = 0;
    for (; i + kLanes<T> <= count; i += kLanes<T>) store(out + i, sigmoid<T>(load(in + i)));
    if (i < count) {
        Vector<T> rest = {};
        std::memcpy(&rest, in + i, (count - i) * sizeof(T));
        rest = sigmoid<T>(rest);
        std::memcpy(out + i, &rest, (count - i) * sizeof(T));
    }
}

template <Unary function, typename T>
void mapRow(Index count, const T* in, T* out) {
#pragma omp simd
    for (Index i = 0; i < count; i++) {
        const T x = in[i];
        if constexpr (function == Unary::Sqrt) out[i] = std::sqrt(x);
        if constexpr (function == Unary::Exp) out[i] = std::exp(x);
        if constexpr (function == Unary::Log) out[i] = std::log(x);
        if constexpr (function == Unary::Step) out[i] = x > 0 ? 1 : 0;
        if constexpr (function == Unary::ReciprocalOrZero)
            out[i] = std::abs(x) < std::numeric_limits<T>::min() ? 0 : 1 / x;
    }
}

template <typename T>
void mapRow(Unary function, Index count, const T* in, T* out) {
    switch (function) {
        case Unary::Sqrt: return mapRow<Unary::Sqrt>(count, in, out);
        case Unary::Exp: return mapRow<Unary::Exp>(count, in, out);
        case Unary::Log: return mapRow<Unary::Log>(count, in, out);
        case Unary::Sigmoid: return sigmoidRow(count, in, out);
        case Unary::Step: return mapRow<Unary::Step>(count, in, out);
        case Unary::ReciprocalOrZero: return mapRow<Unary::ReciprocalOrZero>(count, in, out);
    }
}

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

template <bool squares, typename T>
SARM_INLINE Vector<double> widened(const T* in) {
    Vector<double> values;
    SARM_UNROLL
    for (int lane = 0; lane < kLanes<double>; lane++) values[lane] = in[lane];
    return squares ? values * values : values;
}

// Partial sums in a fixed order, so the result does not depend on where the row lies.
template <bool squares, typename T>
SARM_INLINE double sumRow(Index count, const T* in) {
    constexpr int L = kLanes<double>;
    Vector<double> sums[4] = {};
    Index i = 0;
    for (; i + 4 * L <= count; i += 4 * L) {
        SARM_UNROLL
        for (int n = 0; n < 4; n++) sums[n] += widened<squares>(in + i + n * L);
    }
    for (; i + L <= count; i += L) sums[0] += widened<squares>(in + i);
    double total = sumOfLanes<double>((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; i < count; i++) total += squares ? double{in[i]} * in[i] : in[i];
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
