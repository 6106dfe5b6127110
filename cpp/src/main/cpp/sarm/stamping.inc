// Convolutional codes: their update and synthesis, and products of spectra.

// dev.sarm.cpu.Stamps
template <typename T>
struct Stamps {
    int filters;
    Index responseStride;
    int channels;
    int side;
    int rowLength;
    Index filterStride;
    Index canvasStride;
    const T* weights;

    // Adds the filters first + i, for each bit i of the marks. Summing them in registers spares the canvas all but one
    // round of stores.
    SARM_INLINE void add(int first, std::uint64_t marks, const T* codes, T* canvas) const {
        constexpr int L = kLanes<T>;
        int row = 0, column = 0;
        for (Index chunk = 0; chunk < filterStride; chunk += kChunkVectors * L) {
            Vector<T> sums[kChunkVectors] = {};
            for (std::uint64_t left = marks; left != 0; left &= left - 1) {
                const int filter = first + __builtin_ctzll(left);
                const T* from = weights + filter * filterStride + chunk;
                SARM_UNROLL
                for (int n = 0; n < kChunkVectors; n++) sums[n] += codes[filter] * load(from + n * L);
            }
            SARM_UNROLL
            for (int n = 0; n < kChunkVectors; n++) {
                if (row == side) return;
                T* to = canvas + row * canvasStride + column;
                store(to, load(to) + sums[n]);
                if ((column += L) == rowLength) column = 0, row++;
            }
        }
    }
};

// A bit for each lane that is not zero. An instruction set may have a quicker overload.
template <typename V>
SARM_INLINE std::uint64_t nonZeroBits(V values) {
    const auto mask = values != 0;
    std::uint64_t bits = 0;
    SARM_UNROLL
    for (unsigned lane = 0; lane < sizeof values / sizeof values[0]; lane++) bits |= mask[lane] & (1u << lane);
    return bits;
}

// The new code is v - clamp(v, lower, upper), for v = code + response.
template <typename T>
void shrinkAndStampRun(const Stamps<T> stamps, int pixels, const T* responses, T upper, T lower, T* codes, T* canvas,
                       T* measures) {
    constexpr int L = kLanes<T>;
    const int body = stamps.filters / L * L;
    const Vector<T> high = Vector<T>{} + upper, low = Vector<T>{} + lower;
    Vector<T> changes{}, magnitudes{};
    T change = 0, magnitude = 0;
    for (int pixel = 0; pixel < pixels;
         pixel++, responses += stamps.responseStride, codes += stamps.filters, canvas += stamps.channels) {
        for (int first = 0; first < body; first += 64) {
            std::uint64_t marks = 0;
            for (int at = first, end = smaller(body, first + 64); at < end; at += L) {
                const Vector<T> old = load<T>(codes + at), value = old + load(responses + at);
                const Vector<T> code = value - larger(smaller(value, high), low);
                store(codes + at, code);
                changes += (code - old) * (code - old);
                magnitudes += larger(code, -code);
                marks |= nonZeroBits(code) << (at - first);
            }
            if (marks != 0) stamps.add(first, marks, codes, canvas);
        }
        std::uint64_t marks = 0;
        for (int filter = body; filter < stamps.filters; filter++) {
            const T old = codes[filter], value = old + responses[filter];
            const T code = codes[filter] = value - larger(smaller(value, upper), lower);
            change += (code - old) * (code - old);
            magnitude += std::abs(code);
            marks |= std::uint64_t{code != 0} << (filter - body);
        }
        if (marks != 0) stamps.add(body, marks, codes, canvas);
    }
    measures[0] += change + sumOfLanes<T>(changes);
    measures[1] += magnitude + sumOfLanes<T>(magnitudes);
}

// out += a * b on complex pairs, where the sign is -1 to conjugate a.
template <typename T>
void addSpectralRow(Index pairs, T sign, const T* a, const T* b, T* out) {
#pragma omp simd
    for (Index i = 0; i < pairs; i++) {
        const T re = a[2 * i], im = sign * a[2 * i + 1];
        out[2 * i] += re * b[2 * i] - im * b[2 * i + 1];
        out[2 * i + 1] += re * b[2 * i + 1] + im * b[2 * i];
    }
}
