package dev.sarm.jni;

import static dev.sarm.jni.NativeMemory.address;

import dev.sarm.cpu.Ranking;
import dev.sarm.cpu.SearchKernels;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntFunction;

/** Passes the kernels for large dictionaries to C++. */
record NativeSearch(CppSearch.Table cpp) implements SearchKernels {
    /** In more dimensions, a value of a unit atom would round to next to nothing in a byte. */
    private static final int MOST_BYTE_DIMENSIONS = 8192;

    /** Of the instruction set whose vectors have so many bytes. */
    static NativeSearch of(int vectorBytes, DType dtype) {
        return new NativeSearch(CppSearch.findSearch(vectorBytes, dtype.bytes()));
    }

    @Override
    public void dots(Listed a, Listed b, double[] out) {
        cpp.dots(
                a.matrix().columns(),
                address(a.matrix()),
                a.matrix().stride(),
                a.rows(),
                a.count(),
                address(b.matrix()),
                b.matrix().stride(),
                b.rows(),
                b.count(),
                out);
    }

    @Override
    public int advance(Step step, Memory products, Memory scales, Memory state, int length, double[] best) {
        return cpp.advance(
                step.amount(),
                step.dependent(),
                step.noise(),
                step.orderRecursive(),
                address(products),
                address(scales),
                address(state),
                length,
                best);
    }

    @Override
    public Optional<Ranking> roughRanking(View atoms, double[] scales, IntFunction<Memory> bytes) {
        long size = cpp.packedBytes(atoms.rows(), atoms.columns());
        if (size == 0 || size > Shape.MAX_SIZE || atoms.columns() > MOST_BYTE_DIMENSIONS) {
            return Optional.empty();
        }
        long packed = address(bytes.apply((int) size));
        double longest = cpp.pack(atoms.rows(), atoms.columns(), address(atoms), atoms.stride(), scales, packed);
        return Optional.of((residuals, length, signed) -> {
            int[] found = new int[residuals.rows() * (length + 1)];
            NativeSparse.requireMemory(cpp.rank(
                    atoms.rows(),
                    atoms.columns(),
                    packed,
                    longest,
                    residuals.rows(),
                    address(residuals),
                    residuals.stride(),
                    signed,
                    Ranking.buckets(length),
                    length,
                    found));
            int[][] lists = new int[residuals.rows()][];
            for (int row = 0, at = 0; row < lists.length; row++, at += length + 1) {
                lists[row] = Arrays.copyOfRange(found, at + 1, at + 1 + found[at]);
            }
            return lists;
        });
    }
}
