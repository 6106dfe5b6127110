package dev.sarm.spi;

import dev.sarm.tensor.SparseCodes;
import java.util.BitSet;
import java.util.List;

/**
 * What a {@link CodingKernel} found.
 *
 * @param unresolved the signals whose pursuit came so near the rounding of float32 that it may have gone wrong
 */
public record Coded(SparseCodes codes, BitSet unresolved) {
    /** A kernel adds this to the ordinal of an unresolved signal's reason to stop. */
    public static final int UNRESOLVED = 8;

    /** The codes of one or more batches, in order. */
    public static Coded concat(List<Coded> parts) {
        BitSet unresolved = new BitSet();
        int rows = 0;
        for (Coded part : parts) {
            int first = rows;
            part.unresolved.stream().forEach(row -> unresolved.set(first + row));
            rows += part.codes.coefficients().rows();
        }
        return new Coded(SparseCodes.concat(parts.stream().map(Coded::codes).toList()), unresolved);
    }
}
