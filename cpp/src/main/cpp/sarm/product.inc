// The product of planes with a panel of packed weights; see dev.sarm.cpu.PanelProduct.

// A block of sums that stays in registers over the whole depth.
template <int rows, int vectors, typename T>
SARM_INLINE void multiplyBlock(int depth, const int* offsets, const T* a, const T* b, T* out, Index outStride) {
    constexpr int L = kLanes<T>;
    Vector<T> sums[rows][vectors];
    SARM_UNROLL
    for (int m = 0; m < rows; m++) {
        SARM_UNROLL
        for (int n = 0; n < vectors; n++) sums[m][n] = Vector<T>{};
    }
    for (int k = 0; k < depth; k++, b += vectors * L) {
        const T* column = a + offsets[k];
        Vector<T> weights[vectors];
        SARM_UNROLL
        for (int n = 0; n < vectors; n++) weights[n] = load(b + n * L);
        SARM_UNROLL
        for (int m = 0; m < rows; m++) {
            SARM_UNROLL
            for (int n = 0; n < vectors; n++) sums[m][n] += column[m * L] * weights[n];
        }
    }
    SARM_UNROLL
    for (int m = 0; m < rows; m++) {
        SARM_UNROLL
        for (int n = 0; n < vectors; n++) store(out + m * outStride + n * L, sums[m][n]);
    }
}

// Three quarters of the registers hold sums. The last rows go in smaller blocks, and may overshoot within the slack.
template <int vectors, typename T>
void multiplyPanel(int batches, Index batchStride, int rows, int depth, const int* offsets, Index outStride, const T* a,
                   const T* b, T* out) {
    constexpr int L = kLanes<T>;
    constexpr int kLarge = vectors == 1 || kRegisters == 32 ? 12 : 6;
    constexpr int kSmall = kLarge * 2 / 3;
    for (int batch = 0; batch < batches;
         batch++, a += batchStride, b += Index{depth} * vectors * L, out += vectors * L) {
        for (Index row = 0; row < rows;) {
            const Index left = rows - row;
            if (left <= kSmall || (left > kLarge && left <= 2 * kSmall)) {
                multiplyBlock<kSmall, vectors>(depth, offsets, a + row * L, b, out + row * outStride, outStride);
                row += kSmall;
            } else {
                multiplyBlock<kLarge, vectors>(depth, offsets, a + row * L, b, out + row * outStride, outStride);
                row += kLarge;
            }
        }
    }
}
