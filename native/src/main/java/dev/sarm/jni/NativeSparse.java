package dev.sarm.jni;

import static dev.sarm.jni.NativeMemory.address;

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

/** Passes the inner loops of sparse coding to C++. */
record NativeSparse(CppKernels.Table cpp) implements SparseKernels {
    @Override
    public void pursue(
            PackedAtoms atoms,
            CodeBlock block,
            boolean orderRecursive,
            double residual,
            @Nullable View observed,
            @Nullable Memory observedSquares) {
        requireMemory(cpp.pursue(
                sizes(atoms, block),
                addresses(atoms, block),
                orderRecursive,
                residual,
                observed == null ? 0 : address(observed),
                observed == null ? 0 : observed.stride(),
                addressOrZero(observedSquares)));
    }

    @Override
    public void lasso(PackedAtoms atoms, CodeBlock block, LassoTerms terms, @Nullable View observed) {
        requireMemory(cpp.lasso(
                sizes(atoms, block),
                addresses(observed == null ? atoms : atoms.withoutGram(), block),
                terms.nonNegative(),
                address(terms.lambdas()),
                address(terms.ridges()),
                terms.residual(),
                observed == null ? 0 : address(observed),
                observed == null ? 0 : observed.stride()));
    }

    @Override
    public SearchKernels search(DType dtype) {
        return NativeSearch.of(cpp.lanes() * dtype.bytes(), dtype);
    }

    private static int[] sizes(PackedAtoms atoms, CodeBlock block) {
        return new int[] {
            atoms.padded(),
            atoms.stride(),
            atoms.count(),
            atoms.dimension(),
            atoms.given().stride(),
            block.rows(),
            block.together(),
            block.capacity()
        };
    }

    private static long[] addresses(PackedAtoms atoms, CodeBlock block) {
        return new long[] {
            address(atoms.given()),
            address(atoms.scales()),
            addressOrZero(atoms.transposed()),
            addressOrZero(atoms.gram()),
            address(block.correlations()),
            address(block.norms()),
            address(block.outcomes()),
            address(block.indices()),
            address(block.values())
        };
    }

    private static long addressOrZero(@Nullable Memory memory) {
        return memory == null ? 0 : address(memory);
    }

    static void requireMemory(boolean hadEnough) {
        if (!hadEnough) {
            throw new OutOfMemoryError("cannot allocate a coder's working memory outside the heap");
        }
    }

    @Override
    public void addProduct(double alpha, Memory starts, Memory indices, Memory values, View b, View c) {
        cpp.addProduct(
                alpha,
                c.rows(),
                c.columns(),
                address(starts),
                address(indices),
                address(values),
                address(b),
                b.stride(),
                address(c),
                c.stride());
    }

    @Override
    public void correlate(View signals, View atoms, Memory scales, View out) {
        for (int row = 0; row < signals.rows(); row++) {
            cpp.correlate(
                    address(signals.row(row)),
                    atoms.rows(),
                    atoms.columns(),
                    address(atoms),
                    atoms.stride(),
                    address(scales),
                    address(out.row(row)));
        }
    }

    @Override
    public void compact(View dense, Memory starts, Memory indices, Memory values) {
        cpp.compact(
                dense.rows(),
                dense.columns(),
                address(dense),
                dense.stride(),
                address(starts),
                address(indices),
                address(values));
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
        cpp.shrinkAndStamp(
                stamps.filters(),
                stamps.responseStride(),
                stamps.channels(),
                stamps.rows(),
                stamps.rowLength(),
                stamps.filterStride(),
                stamps.canvasStride(),
                address(stamps.weights()),
                pixels,
                address(responses),
                threshold,
                signed,
                address(codes),
                address(canvas),
                address(measures));
    }

    @Override
    public void replaceAtom(int count, Memory indices, Memory values, Memory oldAtom, Memory newAtom, View residuals) {
        cpp.replaceAtom(
                count,
                address(indices),
                address(values),
                address(oldAtom),
                address(newAtom),
                residuals.columns(),
                address(residuals),
                residuals.stride());
    }
}
