// dev.sarm.cpu.Ranking by products of bytes, which are four times as fast as those of floats. Included once for
// each instruction set that has them, inside its namespace, after `Shorts` and `pairProducts`.
//
// One instruction multiplies unsigned bytes by signed ones and adds neighbours, and the sums stay in 16 bits. They may
// wrap around on the way: the norms are chosen so that, by Cauchy and Schwarz, each final sum fits.

// A unit atom becomes this long, so each value fits a byte, and a pair of values has magnitudes of at most 180 in all.
constexpr int kAtomNorm = 127;

// A residual's values are at most this large, and are raised by it. No pair of products then saturates.
constexpr int kResidualPeak = 90;

// A block's sums fill two registers for each row.
constexpr int kPanelAtoms = kVectorBytes, kBlockRows = kRegisters * 5 / 16;

template <typename T>
SARM_INLINE int rounded(T value) {
    return static_cast<int>(value + T{256.5}) - 256;
}

// A panel holds two values of each of its atoms after another, and last what takes the residuals' raise off again.
struct ByteAtoms {
    int count, dimension;

    Index pairs() const { return (dimension + 1) / 2; }
    Index panels() const { return (count + kPanelAtoms - 1) / kPanelAtoms; }
    Index panelBytes() const { return (pairs() + 1) * 2 * kPanelAtoms; }
    std::size_t bytes() const { return static_cast<std::size_t>(panels() * panelBytes()); }

    // Writes into zeros, and returns the largest norm of a rounded atom.
    template <typename T>
    double pack(const T* atoms, Index stride, const double* scales, std::int8_t* packed) const {
        int longest = 1;
        for (Index atom = 0; atom < count; atom++) {
            const T *const row = atoms + atom * stride, scale = static_cast<T>(kAtomNorm * scales[atom]);
            std::int8_t* const out = packed + atom / kPanelAtoms * panelBytes() + atom % kPanelAtoms * 2;
            int sum = 0, squares = 0;
            for (Index k = 0, end = dimension; k < end; k++) {
                const int value = rounded(scale * row[k]);
                out[(k & ~1) * kPanelAtoms + (k & 1)] = static_cast<std::int8_t>(value);
                sum += value;
                squares += value * value;
            }
            const auto correction = static_cast<std::uint16_t>(-kResidualPeak * sum);
            std::memcpy(out + pairs() * 2 * kPanelAtoms, &correction, sizeof correction);
            longest = larger(longest, squares);
        }
        return std::sqrt(longest);
    }
};

class ByteRanking {
public:
    ByteRanking(ByteAtoms packedAtoms, int residuals, int bucketCount)
        : atoms(packedAtoms),
          rows((residuals + kBlockRows - 1) / kBlockRows * kBlockRows),
          buckets(bucketCount),
          values(2 * atoms.pairs()),
          pairs(rows * atoms.pairs()),
          strengths(rows * buckets),
          turns(rows * buckets) {
        clear(values, sizeof(int) * static_cast<std::size_t>(2 * atoms.pairs()));
        clear(pairs, sizeof(int) * static_cast<std::size_t>(rows * atoms.pairs()));
        clear(strengths, sizeof(std::int16_t) * static_cast<std::size_t>(rows * buckets));
        clear(turns, sizeof(std::int16_t) * static_cast<std::size_t>(rows * buckets));
    }

    // Stores each pair of values twice, since only a broadcast of four bytes is a plain load. A block's rows alternate.
    template <typename T>
    void round(Index row, const T* residual, double longest) {
        const Index dimension = atoms.dimension;
        T squares = 0, peak = std::numeric_limits<float>::min() * 1024;
#pragma omp simd reduction(+ : squares) reduction(max : peak)
        for (Index k = 0; k < dimension; k++) {
            squares += residual[k] * residual[k];
            peak = larger(peak, std::abs(residual[k]));
        }
        const double room = 32'000 / longest - std::sqrt(atoms.dimension) / 2;  // Rounding may add the rest.
        const T scale = static_cast<T>(smaller<double>(room / larger(std::sqrt(squares), peak), kResidualPeak / peak));
        int* const raised = values;
        for (Index k = 0; k < dimension; k++) raised[k] = rounded(scale * residual[k]) + kResidualPeak;
        std::uint32_t* const out = pairs + row / kBlockRows * kBlockRows * atoms.pairs() + row % kBlockRows;
        for (Index k = 0, end = atoms.pairs(); k < end; k++)
            out[k * kBlockRows] = static_cast<std::uint32_t>(raised[2 * k] | raised[2 * k + 1] << 8) * 0x10001u;
    }

    void multiply(const std::int8_t* packed, bool isSigned) {
        for (Index panel = 0; panel < atoms.panels(); panel++) {
            const Index first = panel * kPanelAtoms;
            const Shorts turn = Shorts{} + static_cast<std::int16_t>(first / buckets);
            for (Index row = 0; row < rows; row += kBlockRows) {
                multiplyBlock(pairs + row * atoms.pairs(), packed + panel * atoms.panelBytes(), isSigned, turn,
                              row * buckets + first % buckets);
            }
        }
    }

    // Finds by bisection the strength that no more than `length` buckets exceed, and fills up with those that equal it.
    void list(Index row, int length, int* out) const {
        const std::int16_t *const own = strengths + row * buckets, *const turn = turns + row * buckets;
        int low = -1, high = std::numeric_limits<std::int16_t>::max();
        while (high - low > 1) {
            const auto middle = static_cast<std::int16_t>((low + high) / 2);
            std::int16_t above = 0;
            for (int bucket = 0; bucket < buckets; bucket++) above += own[bucket] > middle;
            (above > length ? low : high) = middle;
        }
        int count = 0;
        for (int bucket = 0; bucket < buckets && count < length; bucket++) {
            out[1 + count] = turn[bucket] * buckets + bucket;
            count += own[bucket] > high;
        }
        for (int bucket = 0; bucket < buckets && count < length && high > 0; bucket++) {
            if (own[bucket] == high) out[++count] = turn[bucket] * buckets + bucket;
        }
        out[0] = count;
    }

private:
    const ByteAtoms atoms;
    const Index rows;
    const int buckets;
    Scratch<int> values;
    Scratch<std::uint32_t> pairs;

    // For each residual and bucket: the strongest product so far, and how many atoms the bucket got before that one.
    Scratch<std::int16_t> strengths, turns;

    SARM_INLINE static Shorts read(const void* from) {
        Shorts vector;
        std::memcpy(&vector, from, sizeof vector);
        return vector;
    }

    SARM_INLINE static void write(void* to, Shorts vector) { std::memcpy(to, &vector, sizeof vector); }

    SARM_INLINE void multiplyBlock(const std::uint32_t* block, const std::int8_t* panel, bool isSigned, Shorts turn,
                                   Index at) {
        const Index depth = atoms.pairs();
        typedef std::uint16_t Sums __attribute__((vector_size(kVectorBytes)));
        typedef std::uint32_t Pairs __attribute__((vector_size(kVectorBytes)));
        Sums sums[2 * kBlockRows];
        SARM_UNROLL
        for (int i = 0; i < 2 * kBlockRows; i++)
            sums[i] = Sums(read(panel + depth * 2 * kPanelAtoms + i % 2 * kPanelAtoms));
        for (Index k = 0; k < depth; k++, panel += 2 * kPanelAtoms) {
            const Shorts left = read(panel), right = read(panel + kPanelAtoms);
            SARM_UNROLL
            for (int m = 0; m < kBlockRows; m++) {
                const Shorts pair = Shorts(Pairs{} + block[k * kBlockRows + m]);
                sums[2 * m] += Sums(pairProducts(pair, left));
                sums[2 * m + 1] += Sums(pairProducts(pair, right));
            }
        }
        SARM_UNROLL
        for (int i = 0; i < 2 * kBlockRows; i++) {
            const Index place = at + i / 2 * buckets + i % 2 * kPanelAtoms / 2;
            const Shorts sum = Shorts(sums[i]), old = read(strengths + place);
            const Shorts strength = isSigned ? (sum < 0 ? -sum : sum) : sum;
            write(turns + place, strength > old ? turn : read(turns + place));
            write(strengths + place, strength > old ? strength : old);
        }
    }
};
