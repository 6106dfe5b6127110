package dev.sarm.jni;

import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Const;
import org.bytedeco.javacpp.annotation.CriticalRegion;
import org.bytedeco.javacpp.annotation.Name;
import org.bytedeco.javacpp.annotation.Namespace;
import org.bytedeco.javacpp.annotation.NoException;
import org.bytedeco.javacpp.annotation.Platform;

/** The declarations of {@code sarm/search.hpp}, a library that is loaded only for large dictionaries. */
@Platform(include = "sarm/search.hpp")
@Namespace("sarm")
@NoException
final class CppSearch {
    static {
        Loader.load();
    }

    private CppSearch() {}

    static native @Const Table findSearch(int vectorBytes, int valueBytes);

    @Name("Search")
    static final class Table extends Pointer {
        Table(Pointer pointer) {
            super(pointer);
        }

        /** The call is too short to be worth copying its arrays. */
        @CriticalRegion
        native void dots(
                int length,
                @Cast("void*") long a,
                int aStride,
                @Const int[] aRows,
                int aCount,
                @Cast("void*") long b,
                int bStride,
                @Const int[] bRows,
                int bCount,
                double[] out);

        @CriticalRegion
        native int advance(
                double amount,
                double dependent,
                double noise,
                boolean orderRecursive,
                @Cast("void*") long products,
                @Cast("void*") long scales,
                @Cast("void*") long state,
                int length,
                double[] best);

        native @Cast("std::size_t") long packedBytes(int count, int dimension);

        native double pack(
                int count,
                int dimension,
                @Cast("void*") long atoms,
                int stride,
                @Const double[] scales,
                @Cast("void*") long packed);

        native boolean rank(
                int count,
                int dimension,
                @Cast("void*") long packed,
                double longest,
                int rows,
                @Cast("void*") long residuals,
                int stride,
                boolean signed,
                int buckets,
                int length,
                int[] lists);
    }
}
