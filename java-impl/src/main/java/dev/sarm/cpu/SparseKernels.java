package dev.sarm.cpu;

import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.StopReason;
import org.jspecify.annotations.Nullable;

/** The inner loops of sparse coding. Tables and indices are ints. */
public interface SparseKernels {
    /** The rows of a {@link PackedAtoms} are padded with zeros to a multiple of this many vectors. */
    int CHUNK_VECTORS = 8;

    /**
     * Pursuit on each signal of a block, with at most {@code block.capacity()} atoms. A signal that reaches that many
     * stops for {@link StopReason#SPARSITY}.
     *
     * @param observed 1 or 0 for each value of the signals
     * @param observedSquares with a mask, each atom's squared norm over each signal's known values
     */
    void pursue(
            PackedAtoms atoms,
            CodeBlock block,
            boolean orderRecursive,
            double residual,
            @Nullable View observed,
            @Nullable Memory observedSquares);

    /** The elastic net on each signal of a block, over the values that are observed. */
    void lasso(PackedAtoms atoms, CodeBlock block, LassoTerms terms, @Nullable View observed);

    /** The kernels for large dictionaries, in the precision that these have. */
    SearchKernels search(DType dtype);

    /** out[i][j] = scales[j] · (signals[i] · atoms[j]), straight from the rows of the atoms. */
    void correlate(View signals, View atoms, Memory scales, View out);

    /** c[r] += α Σ values[i] · b[indices[i]], for i from starts[r] to starts[r + 1]. */
    void addProduct(double alpha, Memory starts, Memory indices, Memory values, View b, View c);

    /** Writes the non-zero values of a matrix as compressed rows. The arrays have room for one value more than all. */
    void compact(View dense, Memory starts, Memory indices, Memory values);

    /**
     * For a run of pixels: codes ← shrink(codes + responses), and each code that is not zero adds its filter to the
     * canvas, from its pixel on. The squared changes and the new magnitudes are added to the two measures.
     */
    void shrinkAndStamp(
            Stamps stamps,
            int pixels,
            Memory responses,
            double threshold,
            boolean signed,
            Memory codes,
            Memory canvas,
            Memory measures);

    /** For each i, with r = residuals[indices[i]]: r += values[i] · oldAtom, then r −= (r · newAtom) newAtom. */
    void replaceAtom(int count, Memory indices, Memory values, Memory oldAtom, Memory newAtom, View residuals);
}
