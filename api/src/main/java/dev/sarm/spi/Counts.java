package dev.sarm.spi;

/** Whole-number arithmetic for cutting work into pieces. */
public final class Counts {
    private Counts() {}

    public static int roundUp(int value, int multiple) {
        return Math.ceilDiv(value, multiple) * multiple;
    }

    /** The size, at most {@code limit}, that cuts the total into the fewest and most equal pieces. */
    public static int evenSize(int total, int limit) {
        return Math.ceilDiv(total, Math.ceilDiv(total, Math.max(1, limit)));
    }
}
