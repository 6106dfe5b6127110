package dev.sarm.cpu;

import dev.sarm.spi.Counts;
import dev.sarm.spi.View;

/**
 * Lists the atoms that are best correlated with some residuals. The atoms are dealt into buckets in turn, and only the
 * strongest of each bucket can be listed. That spares a sort, and never loses the strongest of all.
 */
public interface Ranking {
    /**
     * A list for each residual, in any order. It is shorter than asked where too few atoms have any strength.
     *
     * @param signed whether a negative correlation counts by its magnitude
     */
    int[][] lists(View residuals, int length, boolean signed);

    /** So many buckets that few of the strongest atoms share one. */
    static int buckets(int length) {
        return Counts.roundUp(4 * length, 256);
    }
}
