package dev.sarm.jvm;

import dev.sarm.cpu.CpuParts;
import dev.sarm.cpu.LinearAlgebra;
import dev.sarm.tensor.DType;

/** Assembles the Java backend for float values. */
final class FloatParts {
    static final DType DTYPE = Float.BYTES == DType.FLOAT32.bytes() ? DType.FLOAT32 : DType.FLOAT64;

    private FloatParts() {}

    static CpuParts create(boolean vectors) {

        FloatTiles tiles = vectors ? new FloatVectorTiles() : new FloatPlainTiles();
        FloatElements elements = vectors ? new FloatVectorElements() : new FloatElements();
        LinearAlgebra algebra = vectors ? new FloatVectorGemm(elements) : new FloatPlainGemm();
        FloatSparse sparse = new FloatSparse(vectors);
        return new CpuParts(
                DTYPE,
                new FloatHeap(),
                elements,
                tiles,
                sparse,
                vectors ? new FloatVectorGroups(elements) : new FloatGroups(elements),
                algebra,
                new FloatFourier(sparse.newRows(), elements, tiles.lanes()));
    }
}
