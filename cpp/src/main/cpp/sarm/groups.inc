// The loops on one group of patches; see dev.sarm.cpu.GroupKernels, which also says how the operands are padded.

constexpr int kGroupBlock = 4;

// The squared distances from the reference of two rows of two vectors of candidates.
template <typename T>
SARM_INLINE void measureBlock(int side, Index width, const T* reference, const T* first, T* out, Index pitch) {
    constexpr int L = kLanes<T>;
    Vector<T> sums[4] = {};
    for (int y = 0; y < side; y++, reference += width, first += width) {
        for (int x = 0; x < side; x++) {
            SARM_UNROLL
            for (int i = 0; i < 4; i++) {
                const Vector<T> difference = load(first + x + i / 2 * width + i % 2 * L) - reference[x];
                sums[i] += difference * difference;
            }
        }
    }
    SARM_UNROLL
    for (int i = 0; i < 4; i++) store(out + i / 2 * pitch + i % 2 * L, sums[i]);
}

template <typename T>
SARM_INLINE int countAtMost(const T* values, Index length, T bound) {
    decltype(Vector<T>{} <= bound) counts{}, others{};  // A true lane is -1.
    for (Index i = 0; i < length; i += 2 * kLanes<T>) {
        counts -= load(values + i) <= bound;
        others -= load(values + i + kLanes<T>) <= bound;
    }
    counts += others;
    int count = 0;
    for (int lane = 0; lane < kLanes<T>; lane++) count += static_cast<int>(counts[lane]);
    return count;
}

// The candidates are rows × columns corners from the first on. The selection is that of dev.sarm.jvm.FloatGroups.
template <typename T>
void matchGroup(int side, int count, int rows, int columns, const T* guide, int width, int reference, int first,
                T* distances, Index pitch, int* corners) {
    for (Index y = 0; y < rows; y += 2) {
        for (Index x = 0; x < pitch; x += 2 * kLanes<T>)
            measureBlock(side, width, guide + reference, guide + first + y * width + x, distances + y * pitch + x,
                         pitch);
    }
    for (Index y = 0; y < rows; y++) {
        for (Index x = columns; x < pitch; x++) distances[y * pitch + x] = std::numeric_limits<T>::quiet_NaN();
    }
    distances[(reference / width - first / width) * pitch + reference % width - first % width] = -1;

    T low = -1, high = 0;
    int below = 1, within = countAtMost(distances, rows * pitch, high);
    if (within < count) {
        for (int y = 0, left = count; left > 0; y++, left -= columns) {
            for (int x = 0; x < smaller(left, columns); x++) high = larger(distances[y * pitch + x], high);
        }
    }
    while (within != count) {
        const T middle = low + (high - low) / 2;
        if (!(low < middle && middle < high) || high == 0) break;
        within = countAtMost(distances, rows * pitch, middle);
        if (within < count) {
            low = middle;
            below = within;
        } else {
            high = middle;
        }
    }
    int ties = count - below;
    for (int y = 0; y < rows; y++) {
        for (int x = 0; x < columns; x++) {
            const T distance = distances[y * pitch + x];
            if (!(distance > high) && (distance <= low || ties-- > 0)) *corners++ = first + y * width + x;
        }
    }
}

template <typename T>
void cutGroup(const T* plane, Index width, int side, const int* corners, int count, int length, T* patches,
              Index stride, T* mean) {
    constexpr int L = kLanes<T>;
    for (int row = 0; row < count; row++) {
        T* patch = patches + row * stride;
        for (int y = 0; y < side; y++) {
            for (int x = 0; x < side; x += L) store(patch + y * side + x, load(plane + corners[row] + y * width + x));
        }
        for (int i = side * side; i < length; i += L) store(patch + i, Vector<T>{});
    }
    for (int i = 0; i < length; i += L) {
        Vector<T> sum{};
        for (int row = 0; row < count; row++) sum += load(patches + row * stride + i);
        sum /= static_cast<T>(count);
        store(mean + i, sum);
        for (int row = 0; row < count; row++) store(patches + row * stride + i, load(patches + row * stride + i) - sum);
    }
}

template <typename T>
void pasteGroup(int count, const T* patches, Index stride, const T* mean, int side, const T* window, Index windowStride,
                const int* corners, T* plane, Index width) {
    for (int row = 0; row < count; row++) {
        for (int y = 0; y < side; y++) {
            for (int x = 0; x < side; x += kLanes<T>) {
                const Vector<T> values = load(patches + row * stride + y * side + x) + load(mean + y * side + x);
                T* sums = plane + corners[row] + y * width + x;
                store(sums, load(sums) + values * load(window + y * windowStride + x));
            }
        }
    }
}

// out = alpha a b + beta c, where b, c and out share one stride.
template <typename T>
struct GroupProduct {
    int depth;
    T alpha;
    const T* a;
    Index rowStep, depthStep;
    const T* b;
    T beta;
    const T* c;
    T* out;
    Index stride;

    template <int vectors>
    SARM_INLINE void block(Index row, Index column) const {
        constexpr int L = kLanes<T>;
        Vector<T> sums[kGroupBlock][vectors] = {};
        const T* left = a + row * rowStep;
        const T* right = b + column;
        for (int k = 0; k < depth; k++, left += depthStep, right += stride) {
            SARM_UNROLL
            for (int m = 0; m < kGroupBlock; m++) {
                SARM_UNROLL
                for (int n = 0; n < vectors; n++) sums[m][n] += left[m * rowStep] * load(right + n * L);
            }
        }
        SARM_UNROLL
        for (int m = 0; m < kGroupBlock; m++) {
            SARM_UNROLL
            for (int n = 0; n < vectors; n++) {
                const Index at = (row + m) * stride + column + n * L;
                store(out + at, alpha * sums[m][n] + beta * load(c + at));
            }
        }
    }
};

// The product comes by value, so that no store can seem to change it.
template <typename T>
void multiplyGroup(const GroupProduct<T> product, int firstRow, int endRow, int columns) {
    constexpr int L = kLanes<T>;
    for (int row = firstRow; row < endRow; row += kGroupBlock) {
        int left = columns;
        // A block of one vector waits for its own sums, so four vectors go as two and two.
        for (; left >= 3 * L && left != 4 * L; left -= 3 * L) product.template block<3>(row, columns - left);
        for (; left >= 2 * L; left -= 2 * L) product.template block<2>(row, columns - left);
        if (left > 0) product.template block<1>(row, columns - left);
    }
}

// Gauss-Jordan elimination, a block of pivots at a time, so that most of it is products.
template <typename T>
void invertGroup(T ridge, int size, int columns, T* a, Index stride, T* factors) {
    constexpr int L = kLanes<T>;
    const int rows = (size + kGroupBlock - 1) / kGroupBlock * kGroupBlock;
    T trace = 0;
    for (int i = 0; i < size; i++) trace += a[i * stride + i];
    for (int i = 0; i < size; i++) a[i * stride + i] += ridge * trace;
    for (int first = 0; first < size; first += kGroupBlock) {
        const int end = first + kGroupBlock;
        for (int pivot = first; pivot < end; pivot++) {
            T* source = a + pivot * stride;
            const T inverse = 1 / source[pivot];
            source[pivot] = 1;
            for (int i = 0; i < columns; i += L) store(source + i, inverse * load(source + i));
            for (int row = first; row < end; row++) {
                if (row == pivot) continue;
                T* target = a + row * stride;
                const T factor = std::exchange(target[pivot], T{0});
                for (int i = 0; i < columns; i += L) store(target + i, load(target + i) - factor * load(source + i));
            }
        }
        for (int row = 0; row < rows; row++) {
            if (row >= first && row < end) continue;
            std::memcpy(factors + row * kGroupBlock, a + row * stride + first, kGroupBlock * sizeof(T));
            std::memset(a + row * stride + first, 0, kGroupBlock * sizeof(T));
        }
        const GroupProduct<T> update{kGroupBlock, -1, factors, kGroupBlock, 1, a + first * stride, 1, a, a, stride};
        multiplyGroup(update, 0, first, columns);
        multiplyGroup(update, end, rows, columns);
    }
}
