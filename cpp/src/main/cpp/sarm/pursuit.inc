// Pursuit by Gram-Schmidt on the Gram matrix; dev.sarm.jvm.FloatPursuit explains the method and its thresholds.
// Each step is one pass: it orthogonalises a Gram row, updates correlations and norms, and finds the next atom.
// A joint pursuit has a row of correlations for each signal of a group, and adds up their scores.

template <typename T, bool orderRecursive, bool joint>
class Pursuit {
public:
    Pursuit(const Atoms<T>& dictionary, const Block<T>& block)
        : atoms(dictionary),
          capacity(block.capacity),
          chosen(capacity),
          positions(atoms.dimension),
          amounts(Index{capacity} * smaller(block.together, block.rows)),
          gains(capacity),
          inversePivots(capacity),
          overlaps(capacity),
          weights(atoms.dimension),
          remaining(atoms.padded),
          directions(capacity * atoms.stride) {}

    void run(Block<T> block, double residual, const T* observed, Index observedStride, T* observedSquares) {
        for (Index row = 0; row < block.rows; row += width()) {
            members = static_cast<int>(smaller<Index>(block.together, block.rows - row));
            double norm = block.norms[row];
            for (int s = 1; s < width(); s++) norm = std::hypot(norm, double{block.norms[row + s]});
            const double bound = residual * std::sqrt(static_cast<double>(width()));
            correlations = block.correlations + row * atoms.stride;
            mask = observed ? observed + row * observedStride : nullptr;
            scales = observed ? observedSquares + row * atoms.stride : nullptr;
            count = 0;
            const Stop reason = residual > 0 && norm <= bound          ? Stop::Residual
                                : norm < std::numeric_limits<T>::min() ? Stop::NoGain
                                                                       : select(norm, bound / norm);
            const int flag = isUnresolved(reason, norm) ? kUnresolved : 0;
            solve();
            for (int s = 0; s < width(); s++) {
                for (int i = 0; i < count; i++) {
                    *block.indices++ = chosen[i];
                    *block.values++ =
                        static_cast<T>(norm * amounts[i * width() + s] * (scales ? scales[chosen[i]] : 1));
                }
                *block.outcomes++ = count;
                *block.outcomes++ = static_cast<int>(reason) + flag;
            }
        }
    }

private:
    static constexpr int L = kLanes<T>;
    static constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
    static constexpr T kDependent = 100 * kEpsilon > T(1e-12) ? 100 * kEpsilon : T(1e-12);

    const Atoms<T> atoms;
    const int capacity;
    Scratch<int> chosen, positions;
    Scratch<double> amounts, gains, inversePivots;
    Scratch<T> overlaps, weights, remaining, directions;
    T* correlations = nullptr;
    const T* mask = nullptr;
    T* scales = nullptr;
    int count = 0, members = 1;

    int width() const { return joint ? members : 1; }

    static T noise(double growth) { return static_cast<T>(16 * double{kEpsilon} * kEpsilon * growth); }

    bool isUnresolved(Stop reason, double norm) const {
        int faint = 0;
        bool weak = false;
        for (int i = 0; i < count; i++) {
            faint += gains[i] < kFaintAmount * kFaintAmount;
            weak |= inversePivots[i] > kWeakInversePivot;
        }
        return weak || faint >= (count > 2 ? 2 : 1) || (reason == Stop::NoGain && norm > 0);
    }

    void rescale(T factor, T* values) const {
#pragma omp simd
        for (int j = 0; j < atoms.padded; j++) values[j] *= factor * scales[j];
    }

    Stop select(double norm, double target) {
        if (mask) {
#pragma omp simd
            for (int j = 0; j < atoms.padded; j++) {
                const T scale = 1 / std::sqrt(larger(scales[j], kEpsilon));
                scales[j] = scales[j] > kEpsilon ? scale : 0;
            }
            rescale(1, correlations);
        }
        double energy = 1, weakest = 1;
        for (int atom = begin(static_cast<T>(1 / norm)); atom >= 0;) {
            const double inversePivot = 1 / std::sqrt(double{remaining[atom]});
            double gain = 0;
            for (int s = 0; s < width(); s++) {
                const double amount = amounts[count * width() + s] =
                    correlations[s * atoms.stride + atom] * inversePivot;
                gain += amount * amount;
            }
            weakest = smaller<double>(weakest, remaining[atom]);
            energy -= gain;
            chosen[count] = atom;
            inversePivots[count] = inversePivot;
            gains[count++] = gain;
            if (target > 0 && larger(0.0, energy) + 4 * kEpsilon <= target * target) return Stop::Residual;
            if (count == capacity) return Stop::Sparsity;
            atom = advance(atom, static_cast<T>(inversePivot), noise(count / weakest));
        }
        return Stop::NoGain;
    }

    int begin(T scale) {
        Highest<T> highest(0);
        T *const c = correlations, *const left = remaining;
        for (int j = 0, end = atoms.padded; j < end; j += L) {
            Vector<T> score = Vector<T>{} - noise(1);
            for (int s = 0; s < width(); s++) {
                const Vector<T> correlation = scale * load(c + s * atoms.stride + j);
                store(c + s * atoms.stride + j, correlation);
                score += correlation * correlation;
            }
            store(left + j, Vector<T>{} + 1);
            highest.see(score);
        }
        return highest.find();
    }

    int advance(int atom, T scale, T noiseLevel) {
        const int step = count - 1, signals = width();
        const double* const taken = amounts + step * signals;
        const Index stride = atoms.stride;
        T *const c = correlations, *const left = remaining, *const earlier = directions,
                 *const direction = earlier + step * stride;
        const T* row = direction;
        if (atoms.gram && !mask) {
            row = atoms.gram + atom * stride;
        } else {
            atoms.computeGramRow(atom, mask, weights, positions, direction);
            if (mask) rescale(scales[atom], direction);
        }
        for (int i = 0; i < step; i++) overlaps[i] = -earlier[i * stride + atom];
        const Consecutive<T> terms{overlaps};
        left[atom] = 0;
        Highest<T> highest(0);
        for (int j = 0, end = atoms.padded; j < end; j += kChunkVectors * L) {
            Chunk<kChunkVectors, T> chunk(row + j);
            chunk.add(terms, step, earlier + j, stride);
            Vector<T> scores[kChunkVectors];
            SARM_UNROLL
            for (int n = 0; n < kChunkVectors; n++) {
                chunk.parts[n] *= scale;
                scores[n] = Vector<T>{} - noiseLevel;
            }
            for (int s = 0; s < signals; s++) {
                const T amount = static_cast<T>(taken[s]);
                T* const own = c + s * stride + j;
                SARM_UNROLL
                for (int n = 0; n < kChunkVectors; n++) {
                    const Vector<T> correlation = load(own + n * L) - amount * chunk.parts[n];
                    store(own + n * L, correlation);
                    scores[n] += correlation * correlation;
                }
            }
            SARM_UNROLL
            for (int n = 0; n < kChunkVectors; n++) {
                const int at = j + n * L;
                const Vector<T> u = chunk.parts[n];
                const Vector<T> norm = load(left + at) - u * u;
                store(direction + at, u);
                store(left + at, norm);
                Vector<T> score = scores[n];
                if constexpr (orderRecursive) score /= norm;
                highest.see(norm > kDependent ? score : Vector<T>{});
            }
        }
        return highest.find();
    }

    void solve() {
        for (int j = count - 1; j >= 0; j--) {
            double* const coefficients = amounts + j * width();
            for (int s = 0; s < width(); s++) coefficients[s] *= inversePivots[j];
            for (int i = 0; i < j; i++) {
                const double overlap = directions[i * atoms.stride + chosen[j]];
#pragma omp simd
                for (int s = 0; s < width(); s++) amounts[i * width() + s] -= coefficients[s] * overlap;
            }
        }
    }
};
