// What a convolution does around its products: staging, norms, thresholds and pooling.

template <typename T>
void spreadLine(int pixels, int channels, const T* in, Index inStep, T* out, Index outStep, Index planeStride) {
    constexpr int L = kLanes<T>;
    int channel = 0;
    for (; channel + L <= channels; channel += L, out += planeStride) {
        for (Index x = 0; x < pixels; x++) store(out + x * outStep, load(in + x * inStep + channel));
    }
    for (; channel < channels; channel++, out++) {
        for (Index x = 0; x < pixels; x++) out[x * outStep] = in[x * inStep + channel];
    }
}

template <typename T>
void addPanelSquares(const T* panel, int pixels, int width, T* sums) {
    constexpr int L = kLanes<T>;
    for (int n = 0; n < width; n += L) {
        for (Index pixel = 0; pixel < pixels; pixel++) {
            const Vector<T> value = load(panel + pixel * width + n);
            store(sums + pixel * L, load(sums + pixel * L) + value * value);
        }
    }
}

template <typename T>
void takePixelNorms(T* sums, int pixels, T scale, T* norms) {
    constexpr int L = kLanes<T>;
#pragma omp simd
    for (Index pixel = 0; pixel < pixels; pixel++) {
        T total = 0;
        SARM_UNROLL
        for (int lane = 0; lane < L; lane++) total += sums[pixel * L + lane];
        norms[pixel] = scale * std::sqrt(total);
    }
    std::memset(sums, 0, sizeof(T) * L * static_cast<std::size_t>(pixels));
}

template <int vectors, typename T>
void thresholdPanel(T* panel, int pixels, const T* thresholds, const T* norms) {
    constexpr int L = kLanes<T>;
    Vector<T> fixed[vectors];
    SARM_UNROLL
    for (int n = 0; n < vectors; n++) fixed[n] = load(thresholds + n * L);
    for (Index pixel = 0; pixel < pixels; pixel++, panel += vectors * L) {
        const T norm = norms[pixel];
        SARM_UNROLL
        for (int n = 0; n < vectors; n++) {
            store(panel + n * L, larger(load(panel + n * L) - fixed[n] - norm, Vector<T>{}));
        }
    }
}

// One window of a dev.sarm.cpu.PoolPass.
template <bool maximum, typename T>
struct PoolWindow {
    bool accumulate;
    const T* weights;
    int taps;
    Index step;

    // Pools so many vectors, each a gap after the last.
    SARM_INLINE void run(int count, const T* in, Index inGap, T* out, Index outGap) const {
        Index i = 0;
        for (; i + 8 <= count; i += 8) together<8>(in + i * inGap, inGap, out + i * outGap, outGap);
        for (; i + 2 <= count; i += 2) together<2>(in + i * inGap, inGap, out + i * outGap, outGap);
        if (i < count) together<1>(in + i * inGap, inGap, out + i * outGap, outGap);
    }

    template <int vectors>
    SARM_INLINE void together(const T* in, Index inGap, T* out, Index outGap) const {
        Vector<T> pooled[vectors];
        SARM_UNROLL
        for (int n = 0; n < vectors; n++) pooled[n] = accumulate ? load(out + n * outGap) : Vector<T>{};
        for (int tap = 0; tap < taps; tap++, in += step) {
            SARM_UNROLL
            for (int n = 0; n < vectors; n++) {
                const Vector<T> term = weights[tap] * load(in + n * inGap);
                pooled[n] = maximum ? larger(pooled[n], term) : pooled[n] + term;
            }
        }
        SARM_UNROLL
        for (int n = 0; n < vectors; n++) store(out + n * outGap, pooled[n]);
    }
};

// Vectors are pooled together along the length or across the batches, whichever has more.
template <bool maximum, typename T>
void poolWindows(bool accumulate, int windows, const int* table, const T* weights, int length, Index sourceStep,
                 Index targetStep, int batches, Index sourceBatch, Index targetBatch, const T* source, T* target) {
    constexpr int L = kLanes<T>;
    for (int index = 0; index < windows; index++, table += 3, target += targetStep) {
        const PoolWindow<maximum, T> window{accumulate, weights + table[2], table[1], sourceStep};
        const T* in = source + table[0] * sourceStep;
        if (length / L >= batches) {
            for (Index batch = 0; batch < batches; batch++)
                window.run(length / L, in + batch * sourceBatch, L, target + batch * targetBatch, L);
        } else {
            for (int i = 0; i < length; i += L) window.run(batches, in + i, sourceBatch, target + i, targetBatch);
        }
    }
}

// Moves rows together in whole vectors, whose stride is a multiple of one. Each row overwrites the last one's excess.
template <typename T>
void closeGaps(Index rows, Index columns, Index stride, T* values) {
    for (Index row = 1; row < rows; row++) {
        for (Index i = 0; i < columns; i += kLanes<T>)
            store(values + row * columns + i, load(values + row * stride + i));
    }
}

template <typename T>
void finishRun(Index count, const T* pooled, T rootOffset, T* out) {
    if (rootOffset < 0) {
        std::memcpy(out, pooled, sizeof(T) * static_cast<std::size_t>(count));
        return;
    }
    const T floor = std::sqrt(rootOffset);
#pragma omp simd
    for (Index i = 0; i < count; i++) out[i] = std::sqrt(pooled[i] + rootOffset) - floor;
}
