// The elastic net by an active-set method; dev.sarm.jvm.FloatLasso and InverseGram explain it.
// All threads take the same decisions, and share the loops. Every method ends with its writes visible to the block.
#pragma once

#include "codes.cuh"

namespace sarm {

struct LassoProblem {
    double lambda, ridge;
    int nonNegative;
};

class Lasso {
public:
    // The state is laid out as dev.sarm.cuda.CudaCoder sizes it.
    SARM_INLINE Lasso(Atoms dictionary, Batch signals, LassoProblem given, unsigned char* state)
        : atoms(dictionary),
          batch(signals),
          problem(given),
          capacity(batch.capacity),
          limits(reinterpret_cast<Real*>(state)),
          ownRows(limits + atoms.stride),
          coefficients(reinterpret_cast<double*>(ownRows + (atoms.gram ? 0 : Index{capacity + 1} * atoms.stride))),
          signs(coefficients + capacity),
          overlaps(signs + capacity),
          shift(overlaps + capacity),
          inverse(shift + capacity),
          active(reinterpret_cast<int*>(inverse + Index{capacity} * capacity)) {}

    SARM_INLINE void run() {
        for (int row = blockIdx.x; row < batch.rows; row += gridDim.x) {
            products = batch.correlations + row * atoms.stride;
            const Stop reason = solve(batch.normOf(row));
            each(count, [&](int i) {
                if (signs[i] * static_cast<Real>(coefficients[i]) <= 0) active[i] = -1;
            });
            batch.store(row, static_cast<int>(reason), count, active,
                        [&](int i) { return coefficients[i] * atoms.scales[active[i]]; });
            __syncthreads();
        }
    }

private:
    static constexpr double kLeastPivot = 4 * kEpsilon > 1e-11 ? 4 * kEpsilon : 1e-11;

    const Atoms atoms;
    const Batch batch;
    const LassoProblem problem;
    const int capacity;
    Real *const limits, *const ownRows;
    double *const coefficients, *const signs, *const overlaps, *const shift, *const inverse;
    int* const active;
    const Real* products = nullptr;
    int count = 0;

    template <typename Visit>
    SARM_INLINE static void each(int size, Visit visit) {
        for (int i = threadIdx.x; i < size; i += blockDim.x) visit(i);
        __syncthreads();
    }

    template <typename Term>
    SARM_INLINE double sumOverActive(Term term) const {
        double sum = 0;
        for (int i = threadIdx.x; i < count; i += blockDim.x) sum += term(i);
        return acrossBlock(sum, Sum{});
    }

    // The penalties, restated for the unit atoms.
    SARM_INLINE Real lambdaOf(int atom) const { return problem.lambda * atoms.scales[atom]; }
    SARM_INLINE double ridgeOf(int atom) const { return problem.ridge * atoms.scales[atom] * atoms.scales[atom]; }

    SARM_INLINE Real* ownRow(Index position) const { return ownRows + position * atoms.stride; }
    SARM_INLINE double& inverseAt(Index i, int j) const { return inverse[i * capacity + j]; }

    SARM_INLINE const Real* gramRow(int position, int atom) const {
        return atoms.gram ? atoms.gram + atom * atoms.stride : ownRow(position);
    }

    SARM_INLINE Stop solve(double norm) {
        count = 0;
        each(atoms.stride, [&](int atom) { limits[atom] = lambdaOf(atom); });
        for (Index step = 0; step < 100 + Index{50} * capacity; step++) {
            const double size = norm + sumOverActive([&](int i) { return fabs(coefficients[i]); });
            const int atom = worstViolator(tolerance(size));
            if (atom < 0) {
                refine();
                return Stop::Converged;
            }
            bringIn(atom);
        }
        return Stop::Iterations;
    }

    SARM_INLINE Real tolerance(double size) const {
        const double lambda = count > 0 ? lambdaOf(active[0]) : 0, drift = 2 * kLeastPivot * size;
        return lambda > 0 ? fmax(8.0 * kEpsilon * size, fmin(drift, 1e-6 * lambda)) : drift;
    }

    SARM_INLINE int worstViolator(Real tolerance) const {
        Best<Real> worst{tolerance, -1};
        for (int first = 4 * threadIdx.x; first < atoms.stride; first += 4 * blockDim.x) {
            Quad c = quadAt(products + first);
#pragma unroll 4
            for (int i = 0; i < count; i++) {
                const Real weight = coefficients[i];
                const Quad row = quadAt(gramRow(i, active[i]) + first);
#pragma unroll
                for (int n = 0; n < 4; n++) c.at[n] -= weight * row.at[n];
            }
#pragma unroll
            for (int n = 0; n < 4; n++) {
                worst.see((problem.nonNegative ? c.at[n] : fabs(c.at[n])) - limits[first + n], first + n);
            }
        }
        return acrossBlock(worst, Higher{}).index;
    }

    SARM_INLINE void bringIn(int atom) {
        each(1, [&](int) { limits[atom] = INFINITY; });
        if (!atoms.gram) {
            each(atoms.stride / 4,
                 [&](int j) { quadAt(ownRow(count) + 4 * j) = atoms.computeGram(atom, 4 * j, nullptr); });
        }
        const double correlation =
            products[atom] - sumOverActive([&](int i) { return coefficients[i] * gramRow(count, atom)[active[i]]; });
        const double sign = correlation < 0 && !problem.nonNegative ? -1 : 1;
        double excess = fmax(0.0, sign * correlation - lambdaOf(atom)), amount = 0;
        while (true) {
            const Real* const row = gramRow(count, atom);
            each(count, [&](int i) { overlaps[i] = row[active[i]]; });
            shiftByInverse();
            const double pivot =
                row[atom] + ridgeOf(atom) - sumOverActive([&](int i) { return overlaps[i] * shift[i]; });
            const double least = kLeastPivot * (1 + sumOverActive([&](int i) { return shift[i] * shift[i]; }));
            const bool dependent = pivot <= least || count == capacity;
            const Best<double> leaving = firstToReachZero(sign, dependent ? DBL_MAX : excess / pivot);
            const bool stuck = dependent && leaving.index < 0;
            if (stuck && amount == 0) return;
            const double step = stuck ? 0 : -leaving.score;
            each(count, [&](int i) { coefficients[i] -= sign * step * shift[i]; });
            amount += step;
            if (leaving.index < 0) return append(atom, sign, amount, fmax(pivot, least));
            excess = fmax(0.0, excess - step * pivot);
            remove(leaving.index);
        }
    }

    SARM_INLINE void shiftByInverse() const {
        each(count, [&](int j) {
            double sum = 0;
            for (int i = 0; i < count; i++) sum += overlaps[i] * inverseAt(i, j);
            shift[j] = sum;
        });
    }

    // Its score is the negative of the step at which it does.
    SARM_INLINE Best<double> firstToReachZero(double sign, double longestStep) const {
        Best<double> first{-longestStep, -1};
        for (int i = threadIdx.x; i < count; i += blockDim.x) {
            const double rate = sign * signs[i] * shift[i];
            if (rate > 0) first.see(-fabs(coefficients[i]) / rate, i);
        }
        return acrossBlock(first, Higher{});
    }

    SARM_INLINE void append(int atom, double sign, double amount, double pivot) {
        each(count + 1, [&](int j) {
            const double part = (j < count ? shift[j] : -1) / pivot;
            for (int i = 0; i < count; i++) inverseAt(i, j) = (j < count ? inverseAt(i, j) : 0) + shift[i] * part;
            inverseAt(count, j) = -part;
            if (j == count) {
                active[j] = atom;
                signs[j] = sign;
                coefficients[j] = sign * amount;
            }
        });
        count++;
    }

    // The last atom takes the place of the one that leaves.
    SARM_INLINE void remove(int position) {
        each(count, [&](int j) { shift[j] = inverseAt(position, j); });
        const int last = --count;
        const auto source = [=](int i) { return i == position ? last : i; };
        each(last, [&](int j) {
            const double part = shift[source(j)] / shift[position];
            for (int i = 0; i < last; i++) inverseAt(i, j) = inverseAt(source(i), source(j)) - shift[source(i)] * part;
        });
        each(1, [&](int) {
            limits[active[position]] = lambdaOf(active[position]);
            active[position] = active[last];
            signs[position] = signs[last];
            coefficients[position] = coefficients[last];
        });
        each(atoms.gram ? 0 : atoms.stride, [&](int j) {
            ownRow(position)[j] = ownRow(last)[j];
            ownRow(last)[j] = ownRow(last + 1)[j];
        });
    }

    SARM_INLINE void refine() {
        each(count, [&](int i) {
            const int atom = active[i];
            const Real* const row = gramRow(i, atom);
            double correlation = products[atom];
            for (int j = 0; j < count; j++) correlation -= coefficients[j] * row[active[j]];
            overlaps[i] = correlation - signs[i] * lambdaOf(atom) - ridgeOf(atom) * coefficients[i];
        });
        shiftByInverse();
        each(count, [&](int i) { coefficients[i] += shift[i]; });
    }
};

SARM_KERNEL lasso(Atoms atoms, Batch batch, LassoProblem problem, unsigned char* states, Index stateBytes) {
    Lasso(atoms, batch, problem, states + blockIdx.x * stateBytes).run();
}

}  // namespace sarm
