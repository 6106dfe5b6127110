package dev.sarm.cpu;

import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import java.util.Optional;
import java.util.function.IntFunction;

/** The inner loops of the coders that keep no Gram matrix. An instance serves any number of threads. */
public interface SearchKernels {
    /** The first so many of some listed rows of a matrix. */
    @SuppressWarnings("ArrayRecordComponent")
    record Listed(View matrix, int[] rows, int count) {}

    /**
     * A step of pursuit along a new unit direction.
     *
     * @param amount the signal's product with the direction
     * @param dependent an atom scores only while more of its squared norm remains
     * @param noise the square of a correlation that is only rounding
     * @param orderRecursive whether scores are divided by what remains
     */
    record Step(double amount, double dependent, double noise, boolean orderRecursive) {}

    /** out[i · b.count + j] = a_i · b_j. */
    void dots(Listed a, Listed b, double[] out);

    /**
     * Updates a signal's state for a range of atoms, whose length is whole chunks. With u = scales ∘ products:
     * correlations −= amount · u and remaining −= u². An atom scores correlation² − noise.
     *
     * @param state the correlations, and then the remaining squared norms
     * @param best holds the score to beat, and gets any better one
     * @return the first atom with that better score, or −1
     */
    int advance(Step step, Memory products, Memory scales, Memory state, int length, double[] best);

    /** A ranking in fewer bits than the atoms have, if the processor makes that faster. */
    default Optional<Ranking> roughRanking(View atoms, double[] scales, IntFunction<Memory> bytes) {
        return Optional.empty();
    }
}
