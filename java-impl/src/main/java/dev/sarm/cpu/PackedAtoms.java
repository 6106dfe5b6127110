package dev.sarm.cpu;

import dev.sarm.spi.Memory;
import org.jspecify.annotations.Nullable;
/**
 * A dictionary of unit or zero atoms, laid out for the coding kernels.
 *
 * @param padded the atoms, rounded up to whole chunks
 * @param stride the values from one row to the next in every matrix that has a column for each atom
 * @param units (atoms, dimension), dense
 * @param transposed (dimension, padded)
 * @param gram (atoms, padded), or null to have each row computed when it is needed
 */
public record PackedAtoms(int count, int padded, int stride, int dimension, Memory units, Memory transposed, @Nullable Memory gram) {}
