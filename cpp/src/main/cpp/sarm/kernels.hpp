// The kernels of the native backend. Each has the meaning of the Java method of the same name in
// dev.sarm.cpu.ElementKernels, SparseKernels or TileKernels. Java checks all arguments; strides count
// elements.
#pragma once

namespace sarm {

// These follow the order of the Java enums.
enum class Unary { Sqrt, Exp, Log, Sigmoid, Step, ReciprocalOrZero };
enum class Binary { Add, Subtract, Multiply, Divide, Max, Min };
enum class Reduction { Sum, Norm, Max, Min, Peak, NonZeros };
enum class Stop { Sparsity, Residual, NoGain, Converged, Iterations };
enum class InstructionSet { Portable, Avx2, Avx512 };

// What pursuit adds to its reason to stop where rounding may have misled it; dev.sarm.jvm.FloatPursuit explains the
// test.
constexpr int kUnresolved = 8;
constexpr double kFaintAmount = 1e-3, kWeakInversePivot = 50, kFaintLambda = 1e-3;

// The kernels for one instruction set and precision. They hold no state.
struct Kernels {
    virtual int lanes() const = 0;

    virtual void fill(int rows, int columns, double value, void* out, int outStride) const = 0;
    virtual void map(Unary function, int rows, int columns, const void* in, int inStride, void* out,
                     int outStride) const = 0;
    virtual void zip(Binary function, int rows, int columns, const void* a, int aStride, const void* b, int bStride,
                     bool bIsColumn, void* out, int outStride) const = 0;
    virtual void addScaled(int rows, int columns, double alpha, const void* a, int aStride, double beta, void* out,
                           int outStride) const = 0;
    virtual void transpose(int rows, int columns, const void* in, int inStride, void* out, int outStride) const = 0;
    virtual void reduceRows(Reduction function, int rows, int columns, const void* in, int inStride, void* out,
                            int outStride) const = 0;
    virtual void quantize(int rows, int columns, const void* in, int inStride, const void* low, const void* inverseStep,
                          void* bytes) const = 0;
    virtual void dequantize(int rows, int columns, const void* bytes, const void* low, const void* step, void* out,
                            int outStride) const = 0;

    // These two have no such method; thin.inc defines them.
    virtual void addDots(double alpha, int length, int rows, const void* many, int manyStride, int others,
                         const void* few, int fewStride, void* out, int manyStep, int fewStep) const = 0;
    virtual void addCombinations(double alpha, int rows, int depth, int columns, const void* weights, int rowStep,
                                 int depthStep, const void* b, int bStride, void* c, int cStride) const = 0;

    // The coders get the fields of Atoms and then of Block, in order. They return false if memory ran out.
    virtual bool pursue(const int* sizes, void** addresses, bool orderRecursive, double residual, const void* observed,
                        int observedStride, void* observedSquares) const = 0;
    virtual bool lasso(const int* sizes, void** addresses, bool nonNegative, const void* lambdas, const void* ridges,
                       double residual, const void* observed, int observedStride) const = 0;
    virtual void addProduct(double alpha, int rows, int columns, const void* starts, const void* indices,
                            const void* values, const void* b, int bStride, void* c, int cStride) const = 0;
    virtual void correlate(const void* signal, int count, int dimension, const void* atoms, int stride,
                           const void* scales, void* out) const = 0;
    virtual void compact(int rows, int columns, const void* dense, int stride, void* starts, void* indices,
                         void* values) const = 0;
    virtual void replaceAtom(int count, const void* indices, const void* values, const void* oldAtom,
                             const void* newAtom, int length, void* residuals, int stride) const = 0;

    virtual void shrinkAndStamp(int filters, int responseStride, int channels, int side, int rowLength,
                                int filterStride, int canvasStride, const void* weights, int pixels,
                                const void* responses, double threshold, bool isSigned, void* codes, void* canvas,
                                void* measures) const = 0;
    virtual void addSpectralProduct(bool conjugate, int rows, int columns, const void* a, int aStride, const void* b,
                                    int bStride, void* out, int outStride) const = 0;

    virtual void spread(int rows, int width, int channels, const void* image, int imageStride, void* planes, int pitch,
                        int planeStride) const = 0;
    virtual void multiply(int batches, int batchStride, int rows, int depth, const void* offsets, int width,
                          int outStride, const void* planes, const void* weights, void* out) const = 0;
    virtual void transformInput(int points, int step, int rows, int columns, int planeCount, int pitch, int planeStride,
                                int transformedStride, const void* planes, void* transformed) const = 0;
    virtual void transformOutput(int points, int step, int rows, int columns, int productStride, int width,
                                 const void* products, void* panel) const = 0;
    virtual void addSquares(const void* panel, int pixels, int width, void* sums) const = 0;
    virtual void takeNorms(void* sums, int pixels, double scale, void* norms) const = 0;
    virtual void threshold(void* panel, int pixels, int width, const void* thresholds, const void* norms) const = 0;
    virtual void pool(bool maximum, bool accumulate, int windows, const void* table, const void* weights, int length,
                      int sourceStep, int targetStep, int batches, int sourceBatch, int targetBatch, const void* source,
                      void* target) const = 0;
    virtual void finish(int cells, int filters, void* pooled, int pooledStride, double rootOffset, void* out) const = 0;

    // These are match, cut, multiply, invert and paste of dev.sarm.cpu.GroupKernels.
    virtual void matchPatches(int side, int count, int rows, int columns, const void* guide, int width, int reference,
                              int first, void* distances, int pitch, void* corners) const = 0;
    virtual void cutPatches(const void* plane, int width, int side, const void* corners, int count, int length,
                            void* patches, int stride, void* mean) const = 0;
    virtual void multiplyPadded(int rows, int depth, int columns, double alpha, const void* a, int rowStep,
                                int depthStep, const void* b, double beta, const void* c, void* out,
                                int stride) const = 0;
    virtual void invertPadded(double ridge, int size, int columns, void* a, int stride, void* spare) const = 0;
    virtual void pastePatches(int count, const void* patches, int stride, const void* mean, int side,
                              const void* window, int windowStride, const void* corners, void* plane,
                              int width) const = 0;

protected:
    ~Kernels() = default;
};

}  // namespace sarm
