// Passes over long rows, for the sparse kernels.

// Eight sums hide the latency of the multiply-add.
constexpr int kChunkVectors = 8;

// The non-zero values of one sparse row.
template <typename T>
struct Listed {
    const int* indices;
    const T* values;
    T factor;
    SARM_INLINE Index row(int i) const { return indices[i]; }
    SARM_INLINE T weight(int i) const { return factor * values[i]; }
};

// Weights for rows 0, 1, 2 and so on.
template <typename T>
struct Consecutive {
    const T* values;
    SARM_INLINE Index row(int i) const { return i; }
    SARM_INLINE T weight(int i) const { return values[i]; }
};

template <int vectors, typename T>
struct Chunk {
    Vector<T> parts[vectors];

    SARM_INLINE explicit Chunk(const T* from) {
        SARM_UNROLL
        for (int n = 0; n < vectors; n++) parts[n] = load(from + n * kLanes<T>);
    }

    template <typename Terms>
    SARM_INLINE void add(Terms terms, int count, const T* rows, Index stride) {
        for (int i = 0; i < count; i++) {
            const T* row = rows + terms.row(i) * stride;
            const T weight = terms.weight(i);
            SARM_UNROLL
            for (int n = 0; n < vectors; n++) parts[n] += weight * load(row + n * kLanes<T>);
        }
    }

    SARM_INLINE void write(T* to) const {
        SARM_UNROLL
        for (int n = 0; n < vectors; n++) store(to + n * kLanes<T>, parts[n]);
    }
};

template <int vectors, typename T, typename Terms>
SARM_INLINE Index addChunks(Terms terms, int count, const T* rows, Index stride, T* out, Index from, Index length) {
    for (; from + vectors * kLanes<T> <= length; from += vectors * kLanes<T>) {
        Chunk<vectors, T> sum(out + from);
        sum.add(terms, count, rows + from, stride);
        sum.write(out + from);
    }
    return from;
}

// out += the weighted sum of some rows.
template <typename T, typename Terms>
SARM_INLINE void addCombination(Terms terms, int count, const T* rows, Index stride, T* out, Index length) {
    Index j = addChunks<kChunkVectors>(terms, count, rows, stride, out, 0, length);
    j = addChunks<4>(terms, count, rows, stride, out, j, length);
    j = addChunks<2>(terms, count, rows, stride, out, j, length);
    j = addChunks<1>(terms, count, rows, stride, out, j, length);
    for (; j < length; j++) {
        T sum = out[j];
        for (int i = 0; i < count; i++) sum += terms.weight(i) * rows[terms.row(i) * stride + j];
        out[j] = sum;
    }
}

// Finds the first of the highest scores above a least one. Positions travel as values, which hold them exactly.
template <typename T>
struct Highest {
    static constexpr int L = kLanes<T>;
    T least;
    Vector<T> best, where, position;

    SARM_INLINE explicit Highest(T leastScore)
        : least(leastScore), best(Vector<T>{} + leastScore), where{}, position{} {
        SARM_UNROLL
        for (int lane = 0; lane < L; lane++) position[lane] = static_cast<T>(lane);
    }

    // Takes the next vector of scores.
    SARM_INLINE void see(Vector<T> scores) {
        where = scores > best ? position : where;
        best = larger(scores, best);
        position += T{L};
    }

    SARM_INLINE int find() const {
        const T top = largestLane<T>(best);
        const Vector<T> none = Vector<T>{} - T{1 << 30};
        return top > least ? -static_cast<int>(largestLane<T>(best == top ? -where : none)) : -1;
    }
};

template <typename T>
void compactRows(int rows, int columns, const T* dense, Index stride, int* starts, int* indices, T* values) {
    int count = starts[0] = 0;
    for (Index row = 0; row < rows; row++, dense += stride) {
        for (int column = 0; column < columns; column++) {
            const T value = dense[column];
            indices[count] = column;
            values[count] = value;
            count += value != 0;  // No branch to mispredict
        }
        starts[row + 1] = count;
    }
}

template <typename T>
void replaceAtomInRows(int count, const int* indices, const T* values, const T* oldAtom, const T* newAtom, int length,
                       T* residuals, Index stride) {
    constexpr int L = kLanes<T>;
    for (int i = 0; i < count; i++) {
        T* row = residuals + indices[i] * stride;
        const T weight = values[i];
        Vector<T> sums{};
        int j = 0;
        for (; j + L <= length; j += L) sums += (load(row + j) + weight * load(oldAtom + j)) * load(newAtom + j);
        T projection = sumOfLanes<T>(sums);
        for (; j < length; j++) projection += (row[j] + weight * oldAtom[j]) * newAtom[j];

#pragma omp simd
        for (int k = 0; k < length; k++) row[k] += weight * oldAtom[k] - projection * newAtom[k];
    }
}

template <int rows, typename T>
SARM_INLINE void correlateGroup(const T* vector, int length, const T* atoms, Index stride, const T* scales, T* out) {
    Vector<T> sums[rows] = {};
    int j = 0;
    for (; j + kLanes<T> <= length; j += kLanes<T>) {
        SARM_UNROLL
        for (int m = 0; m < rows; m++) sums[m] += load(vector + j) * load(atoms + m * stride + j);
    }
    T totals[rows];
    SARM_UNROLL
    for (int m = 0; m < rows; m++) totals[m] = sumOfLanes<T>(sums[m]);
    for (; j < length; j++) {
        SARM_UNROLL
        for (int m = 0; m < rows; m++) totals[m] += vector[j] * atoms[m * stride + j];
    }
    SARM_UNROLL
    for (int m = 0; m < rows; m++) out[m] = scales[m] * totals[m];
}

// out[j] = scales[j] * (vector . atoms[j]). Eight rows at a time hide the latency and keep memory busy.
template <typename T>
void correlateRows(const T* vector, int count, int length, const T* atoms, Index stride, const T* scales, T* out) {
    Index j = 0;
    for (; j + 8 <= count; j += 8) correlateGroup<8>(vector, length, atoms + j * stride, stride, scales + j, out + j);
    for (; j < count; j++) correlateGroup<1>(vector, length, atoms + j * stride, stride, scales + j, out + j);
}

// dev.sarm.cpu.PackedAtoms
template <typename T>
struct Atoms {
    int padded;
    Index stride;
    int count;
    int dimension;
    Index givenStride;
    const T* given;
    const T* scales;
    const T* transposed;
    const T* gram;

    // One atom's products with all, over the values that a mask row marks with 1, or over all if it is null.
    void computeGramRow(int atom, const T* observed, T* weights, int* positions, T* out) const {
        const T* row = given + atom * givenStride;
        for (int i = 0; i < dimension; i++) weights[i] = scales[atom] * (observed ? observed[i] * row[i] : row[i]);
        std::memset(out, 0, sizeof(T) * static_cast<std::size_t>(padded));
        if (transposed) {
            // A mask leaves many weights zero, and their rows need not be read.
            int bounds[2];
            compactRows(1, dimension, weights, 0, bounds, positions, weights);
            addCombination(Listed<T>{positions, weights, 1}, bounds[1], transposed, stride, out, padded);
        } else {
            correlateRows(weights, count, dimension, given, givenStride, scales, out);
        }
    }
};

// dev.sarm.cpu.CodeBlock
template <typename T>
struct Block {
    int rows;
    int together;
    int capacity;
    T* correlations;
    const T* norms;
    int* outcomes;
    int* indices;
    T* values;
};
