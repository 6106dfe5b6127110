package dev.sarm.cuda;

import dev.sarm.spi.Counts;
import dev.sarm.spi.View;

/** The threads of one launch, and the shared memory for each block of them. */
record Grid(int blocks, int threads, int sharedBytes) {
    static final int WARP = 32;
    static final int MOST_THREADS = 1024;
    private static final int USUAL_THREADS = 256;

    /** About as many threads as fill a large card. It is fixed, so that the order of sums does not depend on the card. */
    private static final int FULL = 1 << 17;

    Grid(int blocks, int threads) {
        this(blocks, threads, 0);
    }

    /** For a kernel that calls {@code visitEach}. */
    static Grid visiting(int rows, int columns) {
        return new Grid(Math.ceilDiv(Math.multiplyExact(rows, columns), USUAL_THREADS), USUAL_THREADS);
    }

    static Grid visiting(View view) {
        return visiting(view.rows(), view.columns());
    }

    /** For a kernel that calls {@code writeEach}. */
    static Grid writing(View out) {
        return new Grid(Math.ceilDiv(out.size(), 4 * USUAL_THREADS), USUAL_THREADS);
    }

    /** A block for each row. */
    static Grid byRow(View view) {
        int threads = Math.min(MOST_THREADS, Math.ceilDiv(view.columns(), 16));
        return new Grid(view.rows(), Counts.roundUp(threads, WARP));
    }

    /** Into how many parts to cut each of some sums, to fill the card while leaving few parts to be joined. */
    static int parts(int terms, int sums) {
        return Math.max(1, Math.min((int) Math.sqrt(terms), FULL / sums));
    }
}
