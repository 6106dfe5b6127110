// The transforms of dev.sarm.cpu.Winograd, on a vector of channels at a time.
// Each pair of points +p and -p shares an even and an odd part.

template <int points, typename T>
SARM_INLINE void inputLine(const T* in, Index step, T* out, Index outStep) {
    Vector<T> d[points], r[points];
    SARM_UNROLL
    for (int i = 0; i < points; i++) d[i] = load(in + i * step);
    Vector<T> even[points / 2 - 1], odd[points / 2 - 1];
    if constexpr (points == 6) {
        even[0] = d[4] - T{4} * d[2];
        odd[0] = d[3] - T{4} * d[1];
        even[1] = d[4] - d[2];
        odd[1] = T{2} * (d[3] - d[1]);
        r[0] = T{4} * (d[0] - d[2]) + even[1];
        r[5] = d[5] - d[3] - T{2} * odd[1];
    } else {
        even[0] = d[2] + d[6] - T{4.25} * d[4];
        odd[0] = d[1] + d[5] - T{4.25} * d[3];
        even[1] = T{0.25} * d[2] + d[6] - T{1.25} * d[4];
        odd[1] = T{0.5} * d[1] + T{2} * d[5] - T{2.5} * d[3];
        even[2] = T{4} * d[2] + d[6] - T{5} * d[4];
        odd[2] = T{2} * d[1] + T{0.5} * d[5] - T{2.5} * d[3];
        r[0] = T{5.25} * (d[2] - d[4]) + (d[6] - d[0]);
        r[7] = T{5.25} * (d[3] - d[5]) + (d[7] - d[1]);
    }
    SARM_UNROLL
    for (int pair = 0; pair < points / 2 - 1; pair++) {
        r[2 * pair + 1] = even[pair] + odd[pair];
        r[2 * pair + 2] = even[pair] - odd[pair];
    }
    SARM_UNROLL
    for (int i = 0; i < points; i++) store(out + i * outStep, r[i]);
}

// Result k is the sum of each point's product times its k-th power.
template <int points, int results, typename T>
SARM_INLINE void outputLine(const T* in, Index step, T* out, Index outStep) {
    constexpr T kPowers[3][4] = {{1, 1, 1, 1}, {1, 2, 4, 8}, {1, 0.5, 0.25, 0.125}};
    Vector<T> r[results];
    SARM_UNROLL
    for (int pair = 0; pair < points / 2 - 1; pair++) {
        const Vector<T> plus = load(in + (2 * pair + 1) * step), minus = load(in + (2 * pair + 2) * step);
        SARM_UNROLL
        for (int k = 0; k < results; k++) {
            const Vector<T> term = kPowers[pair][k] * (k % 2 == 0 ? plus + minus : plus - minus);
            r[k] = pair == 0 ? term : r[k] + term;
        }
    }
    r[0] += load(in);
    r[results - 1] += load(in + (points - 1) * step);
    SARM_UNROLL
    for (int k = 0; k < results; k++) store(out + k * outStep, r[k]);
}

template <int points, typename T>
void transformInputPlane(int step, int rows, int columns, Index pitch, Index pointStride, const T* plane, T* out) {
    constexpr int L = kLanes<T>;
    alignas(kVectorBytes) T half[points * points * L];
    for (int y = 0; y < rows; y++) {
        for (int x = 0; x < columns; x++, out += L) {
            const T* tile = plane + (y * pitch + x) * step * L;
            for (int j = 0; j < points; j++) inputLine<points>(tile + j * L, pitch * L, half + j * L, points * L);
            for (int i = 0; i < points; i++) {
                inputLine<points>(half + i * points * L, L, out + i * points * pointStride, pointStride);
            }
        }
    }
}

template <int points, int step, int vectors, typename T>
void transformOutputPanel(int rows, int columns, Index productStride, const T* products, T* panel) {
    constexpr int L = kLanes<T>;
    constexpr int width = vectors * L;
    const Index rowStride = Index{columns} * step * width;
    alignas(kVectorBytes) T half[step * points * L];
    for (int y = 0; y < rows; y++) {
        for (int x = 0; x < columns; x++, products += productStride) {
            for (int n = 0; n < width; n += L) {
                T* tile = panel + (y * rowStride + x * width) * step + n;
                SARM_UNROLL
                for (int j = 0; j < points; j++) {
                    outputLine<points, step>(products + j * width + n, points * width, half + j * L, points * L);
                }
                SARM_UNROLL
                for (int i = 0; i < step; i++) {
                    outputLine<points, step>(half + i * points * L, L, tile + i * rowStride, width);
                }
            }
        }
    }
}

template <int vectors, typename T>
void transformOutputPanel(int points, int step, int rows, int columns, Index productStride, const T* products,
                          T* panel) {
    const auto transform =
        points == 6 ? (step == 2 ? transformOutputPanel<6, 2, vectors, T> : transformOutputPanel<6, 4, vectors, T>)
                    : (step == 2 ? transformOutputPanel<8, 2, vectors, T> : transformOutputPanel<8, 4, vectors, T>);
    transform(rows, columns, productStride, products, panel);
}
