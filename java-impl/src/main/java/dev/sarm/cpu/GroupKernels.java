package dev.sarm.cpu;

import dev.sarm.ops.PatchSearch;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;

/**
 * The inner loops on one group of patches. Planes are dense, and are followed by a spare row and two spare vectors.
 * Small matrices are padded to whole vectors and to multiples of {@link #BLOCK}, and their rows have a spare vector.
 */
public interface GroupKernels {
    /** The rows that a product, or a step of an inversion, takes at once. */
    int BLOCK = 4;

    /**
     * Writes the corners of one group, as {@code GroupOperations.match} defines it. Whatever the guide holds, they are
     * among the candidates.
     *
     * @param distances room for the candidates, with their rows rounded up to two vectors and to an even number
     */
    void match(PatchSearch search, View guide, int reference, View distances, Memory corners);

    /** Cuts a patch for each row, pads it with zeros, and moves the rows' mean into {@code mean}. */
    void cut(View plane, int side, Memory corners, View patches, Memory mean);

    /** out = α a b + β c, or the same with aᵀ. The depth is the rows of b, and c may be the output. All but a share one stride. */
    void multiply(boolean transposed, double alpha, View a, View b, double beta, View c, View out);

    /**
     * Replaces a positive definite matrix of this size, padded with the identity, by (a + ridge · trace(a) · I)⁻¹.
     *
     * @param spare room for {@link #BLOCK} columns
     */
    void invert(double ridge, int size, View a, Memory spare);

    /** Adds (patch + mean) ∘ window to a plane for each row. The window's rows are followed by a vector of zeros. */
    void paste(View patches, Memory mean, View window, Memory corners, View plane);
}
