package dev.sarm.spi;

/** Whole-number arithmetic for cutting work into pieces. */
public final class Counts {
    private Counts() {}

    /** How many pieces of this size cover the total. */
    public static int pieces(int total, int size) {
        return -Math.floorDiv(-total, size);
    }

    public static int roundUp(int value, int multiple) {
        return pieces(value, multiple) * multiple;
    }

    /** The size, at most {@code limit}, that cuts the total into the fewest and most equal pieces. */
    public static int evenSize(int total, int limit) {
        return pieces(total, pieces(total, Math.max(1, limit)));
    }
}
