package dev.sarm.learn.coding;

/**
 * Chooses the factor γ by which one image's steps exceed ADMM's, in powers of √2. It grows while the steps hold, and falls
 * when they are undone. Each such failure doubles the wait before that length is tried again, so at worst it ends as ADMM.
 */
final class Stretch {
    private static final int FIRST = 2;
    private static final int HIGHEST = 8;

    /** Below this level it rises by two at a time. */
    private static final int SAFE = 4;

    /** So many checks with no new low of the residuals count as a failure, for any cycle that does not show as a swing. */
    private static final int PATIENCE = 40;

    private int level = FIRST;
    private int ceiling = HIGHEST;
    private long wait = 2;
    private int waited;
    private double lowest = Double.POSITIVE_INFINITY;
    private int stalled;

    double factor() {
        return StrictMath.pow(2, level / 2.0);
    }

    /** After steps that were kept, and left this residual. */
    void held(double residual) {
        stalled = residual < lowest ? 0 : stalled + 1;
        lowest = Math.min(lowest, residual);
        if (stalled >= PATIENCE && level > 0) {
            failed();
            return;
        }
        if (++waited >= wait && ceiling < HIGHEST) {
            ceiling++;
            waited = 0;
        }
        level = Math.min(ceiling, level + (level < SAFE ? 2 : 1));
    }

    void failed() {
        ceiling = level - 1;
        level = Math.max(0, level - 2);
        wait *= 2;
        waited = 0;
        stalled = 0;
    }
}
