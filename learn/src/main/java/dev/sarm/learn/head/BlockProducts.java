package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;

/**
 * The two products of a batch's gradient, for features X in the form of {@link Centering}. Each slot keeps a sum, and is
 * used by one thread at a time.
 */
interface BlockProducts {
    int slots();

    /** Starts a batch with weights W, which stay as they are until its end. */
    void begin(Matrix weights);

    /**
     * Writes X Wᵀ into the scores, lets the task turn them into residuals R, and adds Rᵀ X to the slot.
     *
     * @param first whether the slot's sum starts anew
     */
    void add(int block, int slot, boolean first, Matrix scores, Runnable toResiduals);

    /** Writes a share of the sum of the first slots, added in order. */
    void end(int usedSlots, double share, Matrix out);
}
