// Pursuit by Gram-Schmidt on the Gram matrix; dev.sarm.jvm.FloatPursuit explains the method and its thresholds.
// Each step is one pass: it orthogonalises a Gram row, updates correlations and norms, and finds the next atom.

template <typename T, bool orderRecursive>
class Pursuit {
public:
    Pursuit(const Atoms<T>& dictionary, int mostAtoms)
        : atoms(dictionary),
          capacity(mostAtoms),
          chosen(capacity),
          positions(atoms.dimension),
          amounts(capacity),
          inversePivots(capacity),
          overlaps(capacity),
          weights(atoms.dimension),
          remaining(atoms.padded),
          directions(capacity * atoms.stride) {}

    void run(Block<T> block, double residual, const T* observed, Index observedStride, T* observedSquares) {
        for (Index row = 0; row < block.rows; row++) {
            const double norm = block.norms[row];
            correlations = block.correlations + row * atoms.stride;
            mask = observed ? observed + row * observedStride : nullptr;
            scales = observed ? observedSquares + row * atoms.stride : nullptr;
            count = 0;
            const Stop reason = residual > 0 && norm <= residual       ? Stop::Residual
                                : norm < std::numeric_limits<T>::min() ? Stop::NoGain
                                                                       : select(norm, residual / norm);
            const int flag = isUnresolved(reason, norm) ? kUnresolved : 0;
            solve();
            for (int i = 0; i < count; i++) {
                *block.indices++ = chosen[i];
                *block.values++ = static_cast<T>(norm * amounts[i] * (scales ? scales[chosen[i]] : 1));
            }
            *block.outcomes++ = count;
            *block.outcomes++ = static_cast<int>(reason) + flag;
        }
    }

private:
    static constexpr int L = kLanes<T>;
    static constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
    static constexpr T kDependent = 100 * kEpsilon > T(1e-12) ? 100 * kEpsilon : T(1e-12);

    const Atoms<T> atoms;
    const int capacity;
    Scratch<int> chosen, positions;
    Scratch<double> amounts, inversePivots;
    Scratch<T> overlaps, weights, remaining, directions;
    T* correlations = nullptr;
    const T* mask = nullptr;
    T* scales = nullptr;
    int count = 0;

    static T noise(double growth) { return static_cast<T>(16 * double{kEpsilon} * kEpsilon * growth); }

    bool isUnresolved(Stop reason, double norm) const {
        int faint = 0;
        bool weak = false;
        for (int i = 0; i < count; i++) {
            faint += std::abs(amounts[i]) < kFaintAmount;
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
            const double amount = correlations[atom] * inversePivot;
            weakest = smaller<double>(weakest, remaining[atom]);
            energy -= amount * amount;
            chosen[count] = atom;
            inversePivots[count] = inversePivot;
            amounts[count++] = amount;
            if (target > 0 && larger(0.0, energy) + 4 * kEpsilon <= target * target) return Stop::Residual;
            if (count == capacity) return Stop::Sparsity;
            atom = advance(atom, static_cast<T>(inversePivot), static_cast<T>(amount), noise(count / weakest));
        }
        return Stop::NoGain;
    }

    int begin(T scale) {
        Highest<T> highest(0);
        T *const c = correlations, *const left = remaining;
        for (int j = 0, end = atoms.padded; j < end; j += L) {
            const Vector<T> correlation = scale * load(c + j);
            store(c + j, correlation);
            store(left + j, Vector<T>{} + 1);
            highest.see(correlation * correlation - noise(1));
        }
        return highest.find();
    }

    int advance(int atom, T scale, T amount, T noiseLevel) {
        const int step = count - 1;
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
            SARM_UNROLL
            for (int n = 0; n < kChunkVectors; n++) {
                const int at = j + n * L;
                const Vector<T> u = scale * chunk.parts[n];
                const Vector<T> correlation = load(c + at) - amount * u;
                const Vector<T> norm = load(left + at) - u * u;
                store(direction + at, u);
                store(c + at, correlation);
                store(left + at, norm);
                Vector<T> score = correlation * correlation - noiseLevel;
                if constexpr (orderRecursive) score /= norm;
                highest.see(norm > kDependent ? score : Vector<T>{});
            }
        }
        return highest.find();
    }

    void solve() {
        for (int j = count - 1; j >= 0; j--) {
            const double coefficient = amounts[j] *= inversePivots[j];
            for (int i = 0; i < j; i++) amounts[i] -= coefficient * directions[i * atoms.stride + chosen[j]];
        }
    }
};
