// Pursuit by Gram-Schmidt on the Gram matrix; dev.sarm.jvm.FloatPursuit explains the method and its thresholds.
// A thread owns eight atoms of each chunk, and keeps those of the first chunk in registers. The directions are in
// shared memory where they fit. A step has one barrier.
#pragma once

#include "codes.cuh"

namespace sarm {

constexpr int kMostCoderThreads = 256;

struct PursuitProblem {
    const Real* observed;  // May be null.
    Real* observedSquares;
    double residual;
    int observedStride, orderRecursive;
};

// Scores only rank atoms, so they need not be rounded exactly.
SARM_INLINE float roughQuotient(float a, float b) { return __fdividef(a, b); }
SARM_INLINE double roughQuotient(double a, double b) { return a / b; }

// The bits of floats that are not negative are in the floats' order, and one instruction reduces integers.
SARM_INLINE float highestInWarp(float score) {
    return __int_as_float(__reduce_max_sync(kAllLanes, __float_as_int(score)));
}
SARM_INLINE double highestInWarp(double score) {
    return acrossWarp(score, [](double a, double b) { return fmax(a, b); });
}

class Pursuit {
public:
    // The state is laid out as dev.sarm.cuda.CudaCoder sizes it.
    SARM_INLINE Pursuit(Atoms dictionary, Batch signals, PursuitProblem given, unsigned char* state)
        : atoms(dictionary),
          batch(signals),
          problem(given),
          chunkSize(kOwned * blockDim.x),
          amounts(reinterpret_cast<double*>(state)),
          inversePivots(amounts + batch.capacity),
          directions(reinterpret_cast<Real*>(inversePivots + batch.capacity)),
          laterRemaining(directions + Index{batch.capacity - 1} * atoms.stride),
          chosen(reinterpret_cast<int*>(laterRemaining + atoms.stride - chunkSize)) {}

    SARM_INLINE void run() {
        for (int row = blockIdx.x; row < batch.rows; row += gridDim.x) {
            const double norm = batch.normOf(row);
            correlations = batch.correlations + row * atoms.stride;
            mask = problem.observed ? problem.observed + row * problem.observedStride : nullptr;
            scales = problem.observed ? problem.observedSquares + row * atoms.stride : nullptr;
            count = faint = 0;
            weak = false;
            const Stop reason = problem.residual > 0 && norm <= problem.residual ? Stop::Residual
                                : norm < kLeastNormal                            ? Stop::NoGain
                                                                                 : select(norm);
            __syncthreads();
            solve();
            const bool unresolved = weak || faint >= (count > 2 ? 2 : 1) || (reason == Stop::NoGain && norm > 0);
            batch.store(row, static_cast<int>(reason) + (unresolved ? kUnresolved : 0), count, chosen, [&](int i) {
                return norm * amounts[i] * inversePivots[i] * (mask ? scales[chosen[i]] : 1) * atoms.scales[chosen[i]];
            });
            __syncthreads();
        }
    }

private:
    static constexpr int kOwned = 8;
    static constexpr Real kDependent = 100 * kEpsilon > Real(1e-12) ? 100 * kEpsilon : Real(1e-12);

    struct Owned {
        Quad halves[2];

        SARM_INLINE Real& operator[](int n) { return halves[n / 4].at[n % 4]; }
    };

    struct Candidate {
        Real score, correlation, remaining;
        int atom;
    };

    const Atoms atoms;
    const Batch batch;
    const PursuitProblem problem;
    const int chunkSize;
    double *const amounts, *const inversePivots;
    Real *const directions, *const laterRemaining;
    int* const chosen;
    Real* correlations = nullptr;
    const Real* mask = nullptr;
    Real* scales = nullptr;
    int count = 0, faint = 0;
    bool weak = false;
    Owned firstCorrelations{}, firstRemaining{};

    SARM_INLINE static Real noise(Real growth) { return 16 * kEpsilon * kEpsilon * growth; }

    // Neighbouring threads own neighbouring quads, so that their loads join up.
    SARM_INLINE int atomAt(int chunk, int n) const { return chunk + 4 * (n / 4 * blockDim.x + threadIdx.x) + n % 4; }

    SARM_INLINE Owned load(const Real* row, int chunk) const {
        return {{quadAt(row + atomAt(chunk, 0)), quadAt(row + atomAt(chunk, 4))}};
    }

    SARM_INLINE void store(Real* row, int chunk, const Owned& values) const {
        quadAt(row + atomAt(chunk, 0)) = values.halves[0];
        quadAt(row + atomAt(chunk, 4)) = values.halves[1];
    }

    // Lets an update change the correlations and the remaining squared norms, and returns the atom to take next.
    template <typename Update>
    SARM_INLINE Candidate sweep(Real noiseLevel, Update update) {
        Candidate best{0, 0, 0, -1};
        const auto visit = [&](int chunk, Owned& c, Owned& left) {
            update(chunk, c, left);
#pragma unroll
            for (int n = 0; n < kOwned; n++) {
                const Real gain = c[n] * c[n] - noiseLevel;
                const Real score = problem.orderRecursive ? roughQuotient(gain, left[n]) : gain;
                if (left[n] > kDependent && score > best.score) best = {score, c[n], left[n], atomAt(chunk, n)};
            }
        };
        visit(0, firstCorrelations, firstRemaining);
        for (int chunk = chunkSize; chunk < atoms.stride; chunk += chunkSize) {
            Owned c = load(correlations, chunk), left = load(laterRemaining, chunk - chunkSize);
            visit(chunk, c, left);
            store(correlations, chunk, c);
            store(laterRemaining, chunk - chunkSize, left);
        }
        return elect(best);
    }

    // Steps take turns at two tables, so a thread that runs ahead does not overwrite what another still reads.
    SARM_INLINE Candidate elect(Candidate own) const {
        __shared__ Candidate tables[2][kMostCoderThreads / kLanes];
        Candidate* const table = tables[count % 2];
        const bool leads = own.score == highestInWarp(own.score);
        const int first = __reduce_min_sync(kAllLanes, leads ? own.atom : atoms.stride);
        if (first < 0 ? lane() == 0 : own.atom == first) table[threadIdx.x / kLanes] = own;
        __syncthreads();
        Candidate best = table[0];
        for (unsigned warp = 1; warp < blockDim.x / kLanes; warp++) {
            const Candidate other = table[warp];
            if (other.score > best.score || (other.score == best.score && other.atom < best.atom)) best = other;
        }
        return best;
    }

    SARM_INLINE Stop select(double norm) {
        const double target = problem.residual / norm;
        double energy = 1;
        Real weakest = 1;
        for (Candidate next = begin(1 / norm); next.atom >= 0;) {
            const double inversePivot = rsqrt(double{next.remaining}), amount = next.correlation * inversePivot;
            weakest = fmin(weakest, next.remaining);
            energy -= amount * amount;
            faint += fabs(amount) < kFaintAmount;
            weak |= inversePivot > kWeakInversePivot;
            if (threadIdx.x == 0) {
                chosen[count] = next.atom;
                inversePivots[count] = inversePivot;
                amounts[count] = amount;
            }
            count++;
            if (target > 0 && fmax(0.0, energy) + 4 * kEpsilon <= target * target) return Stop::Residual;
            if (count == batch.capacity) return Stop::Sparsity;
            next = advance(next.atom, inversePivot, amount, noise(roughQuotient(static_cast<Real>(count), weakest)));
        }
        return Stop::NoGain;
    }

    SARM_INLINE Candidate begin(Real scale) {
        firstCorrelations = load(correlations, 0);
        return sweep(noise(1), [&](int chunk, Owned& c, Owned& left) {
            if (mask) {
                Owned factors = load(scales, chunk);
#pragma unroll
                for (int n = 0; n < kOwned; n++) {
                    factors[n] = factors[n] > kEpsilon ? 1 / sqrt(factors[n]) : 0;
                    c[n] *= factors[n];
                }
                store(scales, chunk, factors);
            }
#pragma unroll
            for (int n = 0; n < kOwned; n++) {
                c[n] *= scale;
                left[n] = 1;
            }
        });
    }

    SARM_INLINE Owned gramRow(int atom, int chunk) const {
        if (atoms.gram && !mask) return load(atoms.gram + atom * atoms.stride, chunk);
        Owned row{{atoms.computeGram(atom, atomAt(chunk, 0), mask), atoms.computeGram(atom, atomAt(chunk, 4), mask)}};
        if (mask) {
            Owned factors = load(scales, chunk);
#pragma unroll
            for (int n = 0; n < kOwned; n++) row[n] *= scales[atom] * factors[n];
        }
        return row;
    }

    SARM_INLINE Candidate advance(int atom, Real scale, Real amount, Real noiseLevel) {
        return sweep(noiseLevel, [&](int chunk, Owned& c, Owned& left) {
            // The Gram row is used last, so that the sum hides the time that it takes to arrive.
            Owned direction = gramRow(atom, chunk), inside{};
            Real* earlier = directions;
#pragma unroll 4
            for (int step = 1; step < count; step++, earlier += atoms.stride) {
                const Real overlap = earlier[atom];
                Owned other = load(earlier, chunk);
#pragma unroll
                for (int n = 0; n < kOwned; n++) inside[n] += overlap * other[n];
            }
#pragma unroll
            for (int n = 0; n < kOwned; n++) {
                const Real u = direction[n] = scale * (direction[n] - inside[n]);
                c[n] -= amount * u;
                left[n] = atomAt(chunk, n) == atom ? 0 : left[n] - u * u;
            }
            store(earlier, chunk, direction);
        });
    }

    // Back-substitution, which leaves each amount to be multiplied by its inverse pivot.
    SARM_INLINE void solve() {
        for (int j = count - 1; j > 0 && threadIdx.x < kLanes; j--) {
            const double coefficient = amounts[j] * inversePivots[j];
            for (int i = lane(); i < j; i += kLanes) {
                amounts[i] -= coefficient * directions[Index{i} * atoms.stride + chosen[j]];
            }
            __syncwarp();
        }
        __syncthreads();
    }
};

SARM_KERNEL __launch_bounds__(kMostCoderThreads)
    pursueInSharedMemory(Atoms atoms, Batch batch, PursuitProblem problem) {
    Pursuit(atoms, batch, problem, sharedBytes).run();
}

SARM_KERNEL __launch_bounds__(kMostCoderThreads)
    pursue(Atoms atoms, Batch batch, PursuitProblem problem, unsigned char* states, Index stateBytes) {
    Pursuit(atoms, batch, problem, states + blockIdx.x * stateBytes).run();
}

}  // namespace sarm
