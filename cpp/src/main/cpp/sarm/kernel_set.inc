// Binds the templates to sarm::Kernels. Included once for each instruction set, inside its namespace.

#include "vector.inc"
// The rest depends on vector.inc.
#include "elements.inc"
#include "groups.inc"
#include "panels.inc"
#include "product.inc"
#include "rows.inc"
#include "thin.inc"
#include "winograd.inc"
// These depend on rows.inc.
#include "lasso.inc"
#include "pursuit.inc"
#include "stamping.inc"

template <typename T>
struct KernelSet final : Kernels {
    static constexpr int L = kLanes<T>;

    static const T* at(const void* start, Index offset = 0) { return static_cast<const T*>(start) + offset; }
    static T* at(void* start, Index offset = 0) { return static_cast<T*>(start) + offset; }

    static const int* ints(const void* start) { return static_cast<const int*>(start); }
    static int* ints(void* start) { return static_cast<int*>(start); }

    int lanes() const override { return L; }

    void fill(int rows, int columns, double value, void* out, int outStride) const override {
        for (Index row = 0; row < rows; row++) {
            T* values = at(out, row * outStride);
            for (Index i = 0; i < columns; i++) values[i] = static_cast<T>(value);
        }
    }

    void map(Unary function, int rows, int columns, const void* in, int inStride, void* out,
             int outStride) const override {
        for (Index row = 0; row < rows; row++)
            mapRow(function, columns, at(in, row * inStride), at(out, row * outStride));
    }

    void zip(Binary function, int rows, int columns, const void* a, int aStride, const void* b, int bStride,
             bool bIsColumn, void* out, int outStride) const override {
        for (Index row = 0; row < rows; row++) {
            zipRow(function, columns, at(a, row * aStride), at(b, row * bStride), bIsColumn, at(out, row * outStride));
        }
    }

    void addScaled(int rows, int columns, double alpha, const void* a, int aStride, double beta, void* out,
                   int outStride) const override {
        for (Index row = 0; row < rows; row++) {
            addScaledRow(columns, static_cast<T>(alpha), at(a, row * aStride), static_cast<T>(beta),
                         at(out, row * outStride));
        }
    }

    void transpose(int rows, int columns, const void* in, int inStride, void* out, int outStride) const override {
        transposeMatrix(rows, columns, at(in), inStride, at(out), outStride);
    }

    void reduceRows(Reduction function, int rows, int columns, const void* in, int inStride, void* out,
                    int outStride) const override {
        for (Index row = 0; row < rows; row++)
            *at(out, row * outStride) = reduceRow(function, columns, at(in, row * inStride));
    }

    void quantize(int rows, int columns, const void* in, int inStride, const void* low, const void* inverseStep,
                  void* bytes) const override {
        for (Index row = 0; row < rows; row++) {
            quantizeRow(columns, at(in, row * inStride), at(low), at(inverseStep),
                        static_cast<std::uint8_t*>(bytes) + row * columns);
        }
    }

    void dequantize(int rows, int columns, const void* bytes, const void* low, const void* step, void* out,
                    int outStride) const override {
        for (Index row = 0; row < rows; row++) {
            dequantizeRow(columns, static_cast<const std::uint8_t*>(bytes) + row * columns, at(low), at(step),
                          at(out, row * outStride));
        }
    }

    void addDots(double alpha, int length, int rows, const void* many, int manyStride, int others, const void* few,
                 int fewStride, void* out, int manyStep, int fewStep) const override {
        addThinDots<T>(static_cast<T>(alpha), length, rows, at(many), manyStride, others, at(few), fewStride,
                       {at(out), manyStep, fewStep});
    }

    void addCombinations(double alpha, int rows, int depth, int columns, const void* weights, int rowStep,
                         int depthStep, const void* b, int bStride, void* c, int cStride) const override {
        addThinCombinations<T>(static_cast<T>(alpha), rows, {at(weights), rowStep, depthStep}, depth, at(b), bStride,
                               at(c), cStride, columns);
    }

    static Atoms<T> atomsOf(const int* sizes, void** addresses) {
        return {sizes[0],         sizes[1],         sizes[2],         sizes[3],        sizes[4],
                at(addresses[0]), at(addresses[1]), at(addresses[2]), at(addresses[3])};
    }

    static Block<T> blockOf(const int* sizes, void** addresses) {
        return {sizes[5],         sizes[6],           sizes[7],           at(addresses[4]),
                at(addresses[5]), ints(addresses[6]), ints(addresses[7]), at(addresses[8])};
    }

    bool pursue(const int* sizes, void** addresses, bool orderRecursive, double residual, const void* observed,
                int observedStride, void* observedSquares) const override try {
        const Atoms<T> atoms = atomsOf(sizes, addresses);
        const Block<T> block = blockOf(sizes, addresses);
        const auto run = [&](auto&& pursuit) {
            pursuit.run(block, residual, at(observed), observedStride, at(observedSquares));
        };
        if (block.together > 1) {
            orderRecursive ? run(Pursuit<T, true, true>(atoms, block)) : run(Pursuit<T, false, true>(atoms, block));
        } else {
            orderRecursive ? run(Pursuit<T, true, false>(atoms, block)) : run(Pursuit<T, false, false>(atoms, block));
        }
        return true;
    } catch (const std::bad_alloc&) {
        return false;
    }

    bool lasso(const int* sizes, void** addresses, bool nonNegative, const void* lambdas, const void* ridges,
               double residual, const void* observed, int observedStride) const override try {
        const Block<T> block = blockOf(sizes, addresses);
        Lasso<T>(atomsOf(sizes, addresses), block.capacity, nonNegative, at(lambdas), at(ridges))
            .run(block, residual, at(observed), observedStride);
        return true;
    } catch (const std::bad_alloc&) {
        return false;
    }

    void addProduct(double alpha, int rows, int columns, const void* starts, const void* indices, const void* values,
                    const void* b, int bStride, void* c, int cStride) const override {
        for (Index row = 0; row < rows; row++) {
            const int start = ints(starts)[row];
            const Listed<T> terms{ints(indices) + start, at(values, start), static_cast<T>(alpha)};
            addCombination(terms, ints(starts)[row + 1] - start, at(b), bStride, at(c, row * cStride), columns);
        }
    }

    void correlate(const void* signal, int count, int dimension, const void* atoms, int stride, const void* scales,
                   void* out) const override {
        correlateRows(at(signal), count, dimension, at(atoms), stride, at(scales), at(out));
    }

    void compact(int rows, int columns, const void* dense, int stride, void* starts, void* indices,
                 void* values) const override {
        compactRows(rows, columns, at(dense), stride, ints(starts), ints(indices), at(values));
    }

    void replaceAtom(int count, const void* indices, const void* values, const void* oldAtom, const void* newAtom,
                     int length, void* residuals, int stride) const override {
        replaceAtomInRows(count, ints(indices), at(values), at(oldAtom), at(newAtom), length, at(residuals), stride);
    }

    void shrinkAndStamp(int filters, int responseStride, int channels, int side, int rowLength, int filterStride,
                        int canvasStride, const void* weights, int pixels, const void* responses, double threshold,
                        bool isSigned, void* codes, void* canvas, void* measures) const override {
        const T upper = static_cast<T>(threshold), lower = isSigned ? -upper : -std::numeric_limits<T>::infinity();
        shrinkAndStampRun<T>(
            {filters, responseStride, channels, side, rowLength, filterStride, canvasStride, at(weights)}, pixels,
            at(responses), upper, lower, at(codes), at(canvas), at(measures));
    }

    void addSpectralProduct(bool conjugate, int rows, int columns, const void* a, int aStride, const void* b,
                            int bStride, void* out, int outStride) const override {
        for (Index row = 0; row < rows; row++)
            addSpectralRow<T>(columns / 2, conjugate ? -1 : 1, at(a, row * aStride), at(b, row * bStride),
                              at(out, row * outStride));
    }

    void spread(int rows, int width, int channels, const void* image, int imageStride, void* planes, int pitch,
                int planeStride) const override {
        if (width == 1) return spreadLine(rows, channels, at(image), imageStride, at(planes), pitch * L, planeStride);
        for (Index y = 0; y < rows; y++)
            spreadLine(width, channels, at(image, y * imageStride), channels, at(planes, y * pitch * L), L,
                       planeStride);
    }

    void multiply(int batches, int batchStride, int rows, int depth, const void* offsets, int width, int outStride,
                  const void* planes, const void* weights, void* out) const override {
        (width == L ? multiplyPanel<1, T> : multiplyPanel<2, T>)(batches, batchStride, rows, depth, ints(offsets),
                                                                 outStride, at(planes), at(weights), at(out));
    }

    void transformInput(int points, int step, int rows, int columns, int planeCount, int pitch, int planeStride,
                        int transformedStride, const void* planes, void* transformed) const override {
        for (Index plane = 0; plane < planeCount; plane++) {
            (points == 6 ? transformInputPlane<6, T>
                         : transformInputPlane<8, T>)(step, rows, columns, pitch, Index{planeCount} * transformedStride,
                                                      at(planes, plane * planeStride),
                                                      at(transformed, plane * transformedStride));
        }
    }

    void transformOutput(int points, int step, int rows, int columns, int productStride, int width,
                         const void* products, void* panel) const override {
        if (width == L) {
            transformOutputPanel<1>(points, step, rows, columns, productStride, at(products), at(panel));
        } else {
            transformOutputPanel<2>(points, step, rows, columns, productStride, at(products), at(panel));
        }
    }

    void addSquares(const void* panel, int pixels, int width, void* sums) const override {
        addPanelSquares(at(panel), pixels, width, at(sums));
    }

    void takeNorms(void* sums, int pixels, double scale, void* norms) const override {
        takePixelNorms(at(sums), pixels, static_cast<T>(scale), at(norms));
    }

    void threshold(void* panel, int pixels, int width, const void* thresholds, const void* norms) const override {
        (width == L ? thresholdPanel<1, T> : thresholdPanel<2, T>)(at(panel), pixels, at(thresholds), at(norms));
    }

    void pool(bool maximum, bool accumulate, int windows, const void* table, const void* weights, int length,
              int sourceStep, int targetStep, int batches, int sourceBatch, int targetBatch, const void* source,
              void* target) const override {
        (maximum ? poolWindows<true, T> : poolWindows<false, T>)(accumulate, windows, ints(table), at(weights), length,
                                                                 sourceStep, targetStep, batches, sourceBatch,
                                                                 targetBatch, at(source), at(target));
    }

    void finish(int cells, int filters, void* pooled, int pooledStride, double rootOffset, void* out) const override {
        if (pooledStride != filters) closeGaps(cells, filters, pooledStride, at(pooled));
        finishRun(Index{cells} * filters, at(pooled), static_cast<T>(rootOffset), at(out));
        fill(1, cells * pooledStride, 0, pooled, 0);
    }

    void matchPatches(int side, int count, int rows, int columns, const void* guide, int width, int reference,
                      int first, void* distances, int pitch, void* corners) const override {
        matchGroup(side, count, rows, columns, at(guide), width, reference, first, at(distances), pitch, ints(corners));
    }

    void cutPatches(const void* plane, int width, int side, const void* corners, int count, int length, void* patches,
                    int stride, void* mean) const override {
        cutGroup(at(plane), width, side, ints(corners), count, length, at(patches), stride, at(mean));
    }

    void multiplyPadded(int rows, int depth, int columns, double alpha, const void* a, int rowStep, int depthStep,
                        const void* b, double beta, const void* c, void* out, int stride) const override {
        multiplyGroup<T>({depth, static_cast<T>(alpha), at(a), rowStep, depthStep, at(b), static_cast<T>(beta), at(c),
                          at(out), stride},
                         0, rows, columns);
    }

    void invertPadded(double ridge, int size, int columns, void* a, int stride, void* spare) const override {
        invertGroup(static_cast<T>(ridge), size, columns, at(a), stride, at(spare));
    }

    void pastePatches(int count, const void* patches, int stride, const void* mean, int side, const void* window,
                      int windowStride, const void* corners, void* plane, int width) const override {
        pasteGroup(count, at(patches), stride, at(mean), side, at(window), windowStride, ints(corners), at(plane),
                   width);
    }
};

inline const Kernels* find(int valueBytes) {
    static const KernelSet<float> single;
    static const KernelSet<double> twice;
    return valueBytes == sizeof(float) ? static_cast<const Kernels*>(&single) : &twice;
}
