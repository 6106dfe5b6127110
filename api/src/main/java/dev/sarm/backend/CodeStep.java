package dev.sarm.backend;

import dev.sarm.ops.FilterBank;

/** The work on the codes in one step of convolutional sparse coding, with a {@link FilterBank} F. */
@FunctionalInterface
public interface CodeStep {
    /**
     * For each row: codes ← shrink(codes + Fᴴ drive), and then synthesis ← F codes.
     *
     * @param signed whether to shrink towards zero from both sides, and not to take relu(v − threshold)
     * @param measures gets two columns: the sum of the squared changes, and the sum of the new codes' magnitudes
     */
    void apply(Matrix drive, double threshold, boolean signed, Matrix codes, Matrix synthesis, Matrix measures);
}
