// The elastic net by an active-set method; dev.sarm.jvm.FloatLasso and InverseGram explain it.

class InverseGram {
public:
    InverseGram() : inverse(0), product(0) { grow(32); }

    void clear() {
        std::memset(inverse, 0, sizeof(double) * static_cast<std::size_t>(size * stride));
        size = 0;
    }

    const double* times(const double* g) {
        std::memset(product, 0, sizeof(double) * static_cast<std::size_t>(padded(size + 1)));
        addCombination<double>(Consecutive<double>{g}, size, inverse, stride, product, padded(size));
        return product;
    }

    void append(double pivot) {
        if (size + 1 == stride) grow(2 * stride + 8);  // Rows a power of two apart would share their cache sets.
        product[size++] = -1;
        addSquare(1 / pivot);
    }

    void remove(int index) {
        for (Index j = 0; j < padded(size); j++) product[j] = inverse[index * stride + j];
        addSquare(-1 / product[index]);
        const int last = --size;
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
    static constexpr int L = kLanes<double>;
    int size = 0;
    Index stride = 0;
    Scratch<double> inverse, product;

    static Index padded(int length) { return (length + L - 1) / L * L; }

    void grow(Index newStride) {
        Scratch<double> larger(newStride * newStride), longer(newStride);
        std::memset(larger, 0, sizeof(double) * static_cast<std::size_t>(newStride * newStride));
        std::memset(longer, 0, sizeof(double) * static_cast<std::size_t>(newStride));
        for (int i = 0; i < size; i++) {
            longer[i] = product[i];
            for (int j = 0; j < size; j++) larger[i * newStride + j] = inverse[i * stride + j];
        }
        inverse.swap(larger);
        product.swap(longer);
        stride = newStride;
    }

    void addSquare(double factor) {
        const double* const vector = product;
        for (Index i = 0, end = padded(size), rows = size; i < rows; i++) {
            const double weight = factor * vector[i];
            double* const row = inverse + i * stride;
            for (Index j = 0; j < end; j += L) store(row + j, load(row + j) + weight * load(vector + j));
        }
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

    void run(Block<T> block) {
        for (Index row = 0; row < block.rows; row++) {
            products = block.correlations + row * atoms.stride;
            const Stop reason = solve(block.norms[row]);
            int kept = 0;
            for (int i = 0; i < count; i++) {
                if (signs[i] * static_cast<T>(coefficients[i]) > 0) {
                    *block.indices++ = active[i];
                    *block.values++ = static_cast<T>(coefficients[i]);
                    kept++;
                }
            }
            *block.outcomes++ = kept;
            *block.outcomes++ = static_cast<int>(reason);
        }
    }

private:
    static constexpr int L = kLanes<T>;
    static constexpr double kEpsilon = std::numeric_limits<T>::epsilon();
    static constexpr double kLeastPivot = 4 * kEpsilon > 1e-11 ? 4 * kEpsilon : 1e-11;

    const Atoms<T> atoms;
    const int capacity;
    const bool isSigned;
    const T *const lambdas, *const ridges;
    InverseGram inverse;
    Scratch<int> active, positions;
    Scratch<double> coefficients, signs, overlaps;
    Scratch<T> weights, limits, ownRows;
    const T* products = nullptr;
    int count = 0;

    const T* gramRow(int position, int atom) const {
        return atoms.gram ? atoms.gram + atom * atoms.stride : ownRows + position * atoms.stride;
    }

    Stop solve(double norm) {
        count = 0;
        inverse.clear();
        std::memcpy(limits, lambdas, sizeof(T) * static_cast<std::size_t>(atoms.padded));
        for (Index step = 0; step < 100 + Index{50} * capacity; step++) {
            double size = norm;
            for (int i = 0; i < count; i++) {
                weights[i] = static_cast<T>(-coefficients[i]);
                size += std::abs(coefficients[i]);
            }
            const T tolerance = toleranceAt(size);
            const int atom = atoms.gram ? worstViolator(Listed<T>{active, weights, 1}, atoms.gram, tolerance)
                                        : worstViolator(Consecutive<T>{weights}, ownRows, tolerance);
            if (atom < 0) {
                refine();
                return Stop::Converged;
            }
            bringIn(atom);
        }
        return Stop::Iterations;
    }

    T toleranceAt(double size) const {
        const double lambda = count > 0 ? lambdas[active[0]] : 0, drift = 2 * kLeastPivot * size;
        return static_cast<T>(lambda > 0 ? larger(8 * kEpsilon * size, smaller(drift, 1e-6 * lambda)) : drift);
    }

    template <typename Terms>
    int worstViolator(Terms terms, const T* rows, T tolerance) const {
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
        return highest.find();
    }

    void bringIn(int atom) {
        limits[atom] = std::numeric_limits<T>::infinity();
        if (!atoms.gram) atoms.computeGramRow(atom, nullptr, weights, positions, ownRows + count * atoms.stride);
        const double correlation = correlationOf(count, atom);
        const double sign = correlation < 0 && isSigned ? -1 : 1;
        double excess = larger(0.0, sign * correlation - lambdas[atom]), amount = 0;
        while (true) {
            const T* row = gramRow(count, atom);
            for (int i = 0; i < count; i++) overlaps[i] = row[active[i]];
            const double* shift = inverse.times(overlaps);
            double pivot = double{row[atom]} + ridges[atom], squares = 1;
            for (int i = 0; i < count; i++) {
                pivot -= overlaps[i] * shift[i];
                squares += shift[i] * shift[i];
            }
            const double least = kLeastPivot * squares;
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
        }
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
        limits[active[position]] = lambdas[active[position]];
        count--;
        active[position] = active[count];
        signs[position] = signs[count];
        coefficients[position] = coefficients[count];
        if (!atoms.gram) {
            const std::size_t bytes = sizeof(T) * static_cast<std::size_t>(atoms.padded);
            std::memmove(ownRows + position * atoms.stride, ownRows + count * atoms.stride, bytes);
            std::memcpy(ownRows + count * atoms.stride, ownRows + (count + 1) * atoms.stride, bytes);
        }
    }

    void refine() {
        for (int i = 0; i < count; i++) {
            const int atom = active[i];
            overlaps[i] = correlationOf(i, atom) - signs[i] * lambdas[atom] - ridges[atom] * coefficients[i];
        }
        const double* correction = inverse.times(overlaps);
        for (int i = 0; i < count; i++) coefficients[i] += correction[i];
    }
};
