package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;
import static dev.sarm.jvm.HeapMemory.ints;
import static dev.sarm.jvm.HeapMemory.offset;

import dev.sarm.cpu.CodeBlock;
import dev.sarm.cpu.LassoTerms;
import dev.sarm.cpu.PackedAtoms;
import dev.sarm.cpu.SearchKernels;
import dev.sarm.cpu.SparseKernels;
import dev.sarm.cpu.Stamps;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.DType;
import org.jspecify.annotations.Nullable;

/** The sparse kernels of the Java backend. The arrays of a block and of its atoms all start at index 0. */
record FloatSparse(boolean vectors) implements SparseKernels {
    FloatRows newRows() {
        return vectors ? new FloatVectorRows() : new FloatRows();
    }

    @Override
    public void pursue(
            PackedAtoms atoms,
            CodeBlock block,
            boolean orderRecursive,
            double residual,
            @Nullable View observed,
            @Nullable Memory observedSquares) {
        new FloatPursuit(atoms, block, orderRecursive, newRows()).run(block, residual, observed, observedSquares);
    }

    @Override
    public void lasso(PackedAtoms atoms, CodeBlock block, LassoTerms terms, @Nullable View observed) {
        InverseGram inverse = new InverseGram(vectors ? new DoubleVectorRows() : new DoubleRows());
        new FloatLasso(observed == null ? atoms : atoms.withoutGram(), block.capacity(), terms, newRows(), inverse)
                .run(block, observed);
    }

    @Override
    public SearchKernels search(DType dtype) {
        return vectors ? new FloatVectorSearch() : new FloatSearch();
    }

    @Override
    public void addProduct(double alpha, Memory starts, Memory indices, Memory values, View b, View c) {
        FloatRows rows = newRows();
        int shift = offset(indices);
        for (int row = 0, at = offset(starts); row < c.rows(); row++, at++) {
            rows.addCombination(
                    (float) alpha,
                    ints(indices),
                    array(values),
                    offset(values) - shift,
                    shift + ints(starts)[at],
                    shift + ints(starts)[at + 1],
                    array(b),
                    offset(b, 0),
                    b.stride(),
                    array(c),
                    offset(c, row),
                    array(c),
                    offset(c, row),
                    c.columns());
        }
    }

    @Override
    public void compact(View dense, Memory starts, Memory indices, Memory values) {
        float[] in = array(dense);
        int[] columns = ints(indices);
        float[] out = array(values);
        int count = 0;
        ints(starts)[0] = 0;
        for (int row = 0; row < dense.rows(); row++) {
            for (int column = 0, at = offset(dense, row); column < dense.columns(); column++, at++) {
                columns[count] = column;
                out[count] = in[at];
                count += Long.signum(Double.doubleToRawLongBits(Math.abs(in[at]))); // No branch to mispredict
            }
            ints(starts)[row + 1] = count;
        }
    }

    @Override
    public void shrinkAndStamp(
            Stamps stamps,
            int pixels,
            Memory responses,
            double threshold,
            boolean signed,
            Memory codes,
            Memory canvas,
            Memory measures) {
        (vectors ? new FloatVectorStamping() : new FloatStamping())
                .run(newRows(), stamps, pixels, responses, (float) threshold, signed, codes, canvas, measures);
    }

    @Override
    public void replaceAtom(int count, Memory indices, Memory values, Memory oldAtom, Memory newAtom, View residuals) {
        FloatRows rows = newRows();
        for (int i = 0; i < count; i++) {
            float[] row = array(residuals);
            int at = offset(residuals, ints(indices)[offset(indices) + i]);
            rows.addScaled(
                    array(values)[offset(values) + i], array(oldAtom), offset(oldAtom), row, at, residuals.columns());
            float projection = rows.dot(row, at, array(newAtom), offset(newAtom), residuals.columns());
            rows.addScaled(-projection, array(newAtom), offset(newAtom), row, at, residuals.columns());
        }
    }

    @Override
    public void correlate(View signals, View atoms, Memory scales, View out) {
        for (int row = 0; row < signals.rows(); row++) {
            newRows()
                    .correlate(
                            array(signals), offset(signals, row), atoms, array(scales), array(out), offset(out, row));
        }
    }
}
