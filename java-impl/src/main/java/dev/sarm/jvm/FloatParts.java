package dev.sarm.jvm;

import dev.sarm.cpu.CpuParts;
import dev.sarm.cpu.LinearAlgebra;
import dev.sarm.tensor.DType;

/** Assembles the Java backend for float values. */
final class FloatParts {
    private FloatParts() {}

    static CpuParts create(boolean vectors) {
        DType dtype = Float.BYTES == DType.FLOAT32.bytes() ? DType.FLOAT32 : DType.FLOAT64;
        FloatTiles tiles = vectors ? new FloatVectorTiles() : new FloatPlainTiles();
        FloatElements elements = vectors ? new FloatVectorElements() : new FloatElements();
        LinearAlgebra algebra = vectors ? new FloatVectorGemm(elements) : new FloatPlainGemm();
        FloatSparse sparse = new FloatSparse(vectors);
        return new CpuParts(
                dtype,
                new FloatHeap(),
                elements,
                tiles,
                sparse,
                algebra,
                new FloatFourier(sparse.newRows(), elements, tiles.lanes()));
    }
}
