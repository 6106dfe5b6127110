package dev.sarm.cpu;

/** Where rounding ends a pursuit of a unit signal by unit atoms, in a precision with the given epsilon. */
public final class PursuitBounds {
    /** In float32, a step that takes less of the signal's norm, or has a smaller pivot, keeps only about four digits. */
    private static final double FAINT_AMOUNT = 1e-3;

    private static final double WEAK_PIVOT = 0.02;

    private PursuitBounds() {}

    /** An atom with less of its squared norm outside the chosen ones' span counts as lying in it. */
    public static double dependent(double epsilon) {
        return Math.max(100 * epsilon, 1e-12);
    }

    /** The square of a correlation that is only rounding, which grows with the steps and as the pivots shrink. */
    public static double noise(double epsilon, double growth) {
        return 16 * epsilon * epsilon * growth;
    }

    /** The residual's energy is known only to rounding, so a target for its norm below that is never claimed. */
    public static boolean reached(double epsilon, double energy, double target) {
        return target > 0 && Math.max(0, energy) + 4 * epsilon <= target * target;
    }

    /** Whether rounding may have decided more than a stray step, given the least squared pivot. See {@code Coded}. */
    public static boolean isDoubtful(double[] amounts, int count, double weakest) {
        int faint = 0;
        for (int i = 0; i < count; i++) {
            faint += Math.abs(amounts[i]) < FAINT_AMOUNT ? 1 : 0;
        }
        return weakest < WEAK_PIVOT * WEAK_PIVOT || faint >= (count > 2 ? 2 : 1);
    }
}
