package dev.sarm.cpu;

import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import org.jspecify.annotations.Nullable;

/**
 * A dictionary laid out for the coding kernels, which work with its atoms scaled to unit norm, or zero.
 *
 * @param padded the atoms, rounded up to whole chunks
 * @param stride the values from one row to the next in every matrix that has a column for each atom
 * @param given the atoms as they were given
 * @param scales what makes each a unit atom
 * @param transposed the unit atoms as (dimension, padded), or null if too few signals come to pay for that
 * @param gram their products as (atoms, padded), or null to have each row computed when it is needed
 */
public record PackedAtoms(
        int padded,
        int stride,
        View given,
        Memory scales,
        @Nullable Memory transposed,
        @Nullable Memory gram) {
    public int count() {
        return given.rows();
    }

    /** For signals with a mask, each of which has a Gram matrix of its own. */
    public PackedAtoms withoutGram() {
        return new PackedAtoms(padded, stride, given, scales, transposed, null);
    }

    public int dimension() {
        return given.columns();
    }
}
