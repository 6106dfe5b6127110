// The elastic net by an active-set method; dev.sarm.jvm.FloatLasso and InverseGram explain it.

class InverseGram {
public:
    InverseGram() : inverse(0), product(0), pending(0) { grow(32); }

    void clear() {
        std::memset(inverse, 0, sizeof(double) * static_cast<std::size_t>(size * stride));
        size = 0;
        factor = 0;
    }

    const double* times(const double* g) {
        std::memset(product, 0, sizeof(double) * static_cast<std::size_t>(padded(size + 1)));
        Index j = updateAndMultiply<6>(g, 0);
        j = updateAndMultiply<4>(g, j);
        j = updateAndMultiply<3>(g, j);
        j = updateAndMultiply<2>(g, j);
        updateAndMultiply<1>(g, j);
        factor = 0;
        return product;
    }

    void append(double pivot) {
        if (size + 1 == stride) grow(2 * stride + 8);  // Rows a power of two apart would share their cache sets.
        product[size++] = -1;
        pending.swap(product);
        factor = 1 / pivot;
    }

    void remove(int index) {
        for (Index j = 0; j < padded(size); j++) pending[j] = inverse[index * stride + j];
        factor = -1 / pending[index];
        const int last = --size;
        pending[index] = pending[last];
        pending[last] = 0;
        for (int j = 0; j <= last; j++) {
            inverse[index * stride + j] = inverse[last * stride + j];
            inverse[last * stride + j] = 0;
        }
        for (int i = 0; i < last; i++) {
            inverse[i * stride + index] = inverse[i * stride + last];
            inverse[i * stride + last] = 0;
        }
    }

private:
    static constexpr int L = kLanes<double>, kPadding = 8;
    int size = 0;
    Index stride = 0;
    double factor = 0;
    Scratch<double> inverse, product, pending;

    static Index padded(int length) { return (length + kPadding - 1) / kPadding * kPadding; }

    void grow(Index newStride) {
        Scratch<double> larger(newStride * newStride), longer(newStride), spare(newStride);
        std::memset(larger, 0, sizeof(double) * static_cast<std::size_t>(newStride * newStride));
        std::memset(longer, 0, sizeof(double) * static_cast<std::size_t>(newStride));
        std::memset(spare, 0, sizeof(double) * static_cast<std::size_t>(newStride));
        for (int i = 0; i < size; i++) {
            longer[i] = product[i];
            for (int j = 0; j < size; j++) larger[i * newStride + j] = inverse[i * stride + j];
        }
        inverse.swap(larger);
        product.swap(longer);
        pending.swap(spare);
        stride = newStride;
    }

    // Goes through the columns from one on, while so many vectors of them are left, and returns where it stopped.
    template <int vectors>
    SARM_INLINE Index updateAndMultiply(const double* g, Index j) {
        const double* const update = pending;
        const double scale = factor;
        for (const Index rows = size, step = stride; j + (vectors - 1) * L < rows; j += vectors * L) {
            const Chunk<vectors, double> part(update + j);
            Chunk<vectors, double> sums(product + j);
            double* row = inverse + j;
            for (Index i = 0; i < rows; i++, row += step) {
                const double weight = scale * update[i], overlap = g[i];
                SARM_UNROLL
                for (int n = 0; n < vectors; n++) {
                    const Vector<double> entries = load(row + n * L) + weight * part.parts[n];
                    store(row + n * L, entries);
                    sums.parts[n] += overlap * entries;
                }
            }
            sums.write(product + j);
        }
        return j;
    }
};

// dev.sarm.spi.LambdaSearch
struct LambdaSearch {
    static constexpr int kMostSteps = 200;
    static constexpr double kLeastFall = 0.7, kMostFall = 1.0 / 8;
    double target, noise, floor, lower = 0, upper, lambda;
    Stop reason = Stop::Iterations;

    LambdaSearch(double largest, double norm, double residual, double epsilon)
        : target(residual * residual),
          noise(larger(2 * epsilon, 1e-13) * norm * norm),
          floor(larger(16 * epsilon, 1e-10) * largest),
          upper(largest),
          lambda(largest) {}

    // Returns false once there is a reason to stop.
    bool advance(double energy, double curvature) {
        (energy > target ? upper : lower) = lambda;
        const bool found = std::abs(energy - target) <= noise || (lower > 0 && upper - lower <= 1e-9 * upper);
        if (found || upper <= floor) {
            reason = found && target > noise ? Stop::Residual : Stop::NoGain;
            return false;
        }
        double next = curvature > 0 ? std::sqrt(larger(0.0, lambda * lambda + (target - energy) / curvature)) : 0;
        if (lower == 0) next = larger(next, lambda * larger(kMostFall, smaller(kLeastFall, target / energy)));
        lambda = next > lower && next < upper ? next : (lower + upper) / 2;
        return true;
    }
};

template <typename T>
class Lasso {
public:
    Lasso(const Atoms<T>& dictionary, int mostAtoms, bool nonNegative, const T* atomLambdas, const T* atomRidges)
        : atoms(dictionary),
          capacity(mostAtoms),
          isSigned(!nonNegative),
          lambdas(atomLambdas),
          ridges(atomRidges),
          active(capacity),
          positions(atoms.dimension),
          coefficients(capacity),
          signs(capacity),
          overlaps(capacity),
          weights(larger(capacity, atoms.dimension)),
          limits(atoms.padded),
          ownRows(atoms.gram ? 0 : (capacity + 1) * atoms.stride) {}

    void run(Block<T> block, double residual, const T* observed, Index observedStride) {
        for (Index row = 0; row < block.rows; row++) {
            products = block.correlations + row * atoms.stride;
            mask = observed ? observed + row * observedStride : nullptr;
            count = 0;
            inverse.clear();
            const double norm = block.norms[row];
            const Stop reason = residual > 0 ? solveWithin(norm, residual) : solve(norm);
            refine();
            const bool faint = residual > 0 && count > 0 && level * lambdas[active[0]] < kFaintLambda * norm;
            int kept = 0;
            for (int i = 0; i < count; i++) {
                if (signs[i] * static_cast<T>(coefficients[i]) > 0) {
                    *block.indices++ = active[i];
                    *block.values++ = static_cast<T>(coefficients[i]);
                    kept++;
                }
            }
            *block.outcomes++ = kept;
            *block.outcomes++ = static_cast<int>(reason) + (faint ? kUnresolved : 0);
        }
    }

private:
    static constexpr int L = kLanes<T>;
    static constexpr double kEpsilon = std::numeric_limits<T>::epsilon();
    static constexpr double kLeastPivot = 4 * kEpsilon > 1e-11 ? 4 * kEpsilon : 1e-11;
    static constexpr T kRunnerUpShare = static_cast<T>(0.3);

    const Atoms<T> atoms;
    const int capacity;
    const bool isSigned;
    const T *const lambdas, *const ridges;
    InverseGram inverse;
    Scratch<int> active, positions;
    Scratch<double> coefficients, signs, overlaps;
    Scratch<T> weights, limits, ownRows;
    const T *products = nullptr, *mask = nullptr;
    double level = 1;
    int count = 0;

    const T* gramRow(int position, int atom) const {
        return atoms.gram ? atoms.gram + atom * atoms.stride : ownRows + position * atoms.stride;
    }

    Stop solveWithin(double norm, double residual) {
        if (norm <= residual) return Stop::Residual;
        const T mirror = isSigned ? -1 : 1;
        Vector<T> largest{};
        for (int j = 0; j < atoms.padded; j += L) {
            const Vector<T> product = load(products + j), lambda = load(lambdas + j);
            largest = larger(largest, lambda > 0 ? larger(product, mirror * product) / lambda : Vector<T>{});
        }
        level = largestLane<T>(largest);
        LambdaSearch search(level, norm, residual, kEpsilon);
        for (int step = 0; step < LambdaSearch::kMostSteps; step++) {
            const double* rates = findRates();
            double energy = norm * norm, curvature = 0;
            for (int i = 0; i < count; i++) {
                energy -= coefficients[i] * (products[active[i]] + level * overlaps[i]);
                curvature += overlaps[i] * rates[i];
            }
            if (!search.advance(energy, curvature)) break;
            follow(rates, search.lambda);
            if (solve(norm) != Stop::Converged) break;
        }
        return search.reason;
    }

    const double* findRates() {
        for (int i = 0; i < count; i++) overlaps[i] = signs[i] * lambdas[active[i]];
        return inverse.times(overlaps);
    }

    void follow(const double* rates, double wanted) {
        for (;; rates = findRates()) {
            double fall = level - wanted;
            int leaving = -1;
            for (int i = 0; i < count; i++) {
                if (signs[i] * fall * rates[i] < -std::abs(coefficients[i])) {
                    fall = -signs[i] * std::abs(coefficients[i]) / rates[i];
                    leaving = i;
                }
            }
            for (int i = 0; i < count; i++) coefficients[i] += fall * rates[i];
            level = leaving < 0 ? wanted : level - fall;
            if (leaving < 0) return;
            remove(leaving);
        }
    }

    Stop solve(double norm) {
        const T factor = static_cast<T>(level);
        for (int j = 0; j < atoms.padded; j += L) store<T>(limits + j, factor * load(lambdas + j));
        for (int i = 0; i < count; i++) limits[active[i]] = std::numeric_limits<T>::infinity();
        for (Index step = 0; step < 100 + Index{50} * capacity; step++) {
            double size = norm;
#pragma omp simd reduction(+ : size)
            for (int i = 0; i < count; i++) {
                weights[i] = static_cast<T>(-coefficients[i]);
                size += std::abs(coefficients[i]);
            }
            const T tolerance = toleranceAt(size);
            Highest<T> worst = atoms.gram ? findViolators(Listed<T>{active, weights, 1}, atoms.gram, tolerance)
                                          : findViolators(Consecutive<T>{weights}, ownRows, tolerance);
            const int atom = worst.find();
            if (atom < 0) return Stop::Converged;
            bringIn(atom, 0);
            if (!atoms.gram) continue;
            // The runner-up is the worst of the other lanes.
            worst.least = larger(tolerance, kRunnerUpShare * largestLane<T>(worst.best));
            worst.best = worst.where == static_cast<T>(atom) ? Vector<T>{} : worst.best;
            if (const int runnerUp = worst.find(); runnerUp >= 0) bringIn(runnerUp, worst.least);
        }
        return Stop::Iterations;
    }

    T toleranceAt(double size) const {
        const double lambda = count > 0 ? level * lambdas[active[0]] : 0, drift = 2 * kLeastPivot * size;
        return static_cast<T>(lambda > 0 ? larger(8 * kEpsilon * size, smaller(drift, 1e-6 * lambda)) : drift);
    }

    template <typename Terms>
    Highest<T> findViolators(Terms terms, const T* rows, T tolerance) const {
        Highest<T> highest(tolerance);
        const T mirror = isSigned ? -1 : 1;
        for (int j = 0; j < atoms.padded; j += kChunkVectors * L) {
            Chunk<kChunkVectors, T> chunk(products + j);
            chunk.add(terms, count, rows + j, atoms.stride);
            SARM_UNROLL
            for (int n = 0; n < kChunkVectors; n++) {
                highest.see(larger(chunk.parts[n], mirror * chunk.parts[n]) - load<T>(limits + j + n * L));
            }
        }
        return highest;
    }

    void bringIn(int atom, double leastExcess) {
        if (!atoms.gram) atoms.computeGramRow(atom, mask, weights, positions, ownRows + count * atoms.stride);
        findOverlaps(atom);
        const double correlation = products[atom] - dot(coefficients, overlaps);
        const double sign = correlation < 0 && isSigned ? -1 : 1;
        double excess = larger(0.0, sign * correlation - level * lambdas[atom]), amount = 0;
        if (excess < leastExcess) return;
        limits[atom] = std::numeric_limits<T>::infinity();
        while (true) {
            const double* shift = inverse.times(overlaps);
            const double pivot = double{gramRow(count, atom)[atom]} + ridges[atom] - dot(overlaps, shift);
            const double least = kLeastPivot * (1 + dot(shift, shift));
            const bool dependent = pivot <= least || count == capacity;
            double step = dependent ? std::numeric_limits<double>::max() : excess / pivot;
            int leaving = -1;
            for (int i = 0; i < count; i++) {
                const double rate = sign * signs[i] * shift[i], room = std::abs(coefficients[i]);
                if (room < step * rate) {
                    step = room / rate;
                    leaving = i;
                }
            }
            if (dependent && leaving < 0) {
                if (amount == 0) return;
                step = 0;
            }
            for (int i = 0; i < count; i++) coefficients[i] -= sign * step * shift[i];
            amount += step;
            if (leaving < 0) {
                inverse.append(larger(pivot, least));
                active[count] = atom;
                signs[count] = sign;
                coefficients[count++] = sign * amount;
                return;
            }
            excess = larger(0.0, excess - step * pivot);
            remove(leaving);
            moveOwnRow(count + 1, count);
            overlaps[leaving] = overlaps[count];
        }
    }

    void findOverlaps(int atom) {
        const T* row = gramRow(count, atom);
        for (int i = 0; i < count; i++) overlaps[i] = row[active[i]];
    }

    // Over the active atoms.
    double dot(const double* a, const double* b) const {
        constexpr int lanes = kLanes<double>;
        Vector<double> sums{};
        int i = 0;
        for (; i + lanes <= count; i += lanes) sums += load(a + i) * load(b + i);
        double sum = sumOfLanes<double>(sums);
        for (; i < count; i++) sum += a[i] * b[i];
        return sum;
    }

    // An atom's product with the residual, in double precision.
    double correlationOf(int position, int atom) const {
        const T* row = gramRow(position, atom);
        double correlation = products[atom];
        for (int i = 0; i < count; i++) correlation -= coefficients[i] * row[active[i]];
        return correlation;
    }

    void remove(int position) {
        inverse.remove(position);
        limits[active[position]] = static_cast<T>(level) * lambdas[active[position]];
        count--;
        active[position] = active[count];
        signs[position] = signs[count];
        coefficients[position] = coefficients[count];
        moveOwnRow(count, position);
    }

    void moveOwnRow(int from, int to) {
        if (atoms.gram) return;
        std::memmove(ownRows + to * atoms.stride, ownRows + from * atoms.stride,
                     sizeof(T) * static_cast<std::size_t>(atoms.padded));
    }

    void refine() {
        for (int i = 0; i < count; i++) {
            const int atom = active[i];
            overlaps[i] = correlationOf(i, atom) - signs[i] * level * lambdas[atom] - ridges[atom] * coefficients[i];
        }
        const double* correction = inverse.times(overlaps);
        for (int i = 0; i < count; i++) coefficients[i] += correction[i];
    }
};
