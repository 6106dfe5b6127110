package dev.sarm.spi;

import dev.sarm.tensor.StopReason;
import java.util.Optional;

/**
 * Finds the λ at which the lasso leaves a given residual. While the same atoms are active, the residual's energy is
 * e₀ + q λ², where q = sᵀ (D Dᵀ)⁻¹ s for their weighted signs s. The search follows that parabola, within the values of λ
 * that it has seen to be too small and too large.
 */
public final class LambdaSearch {
    /** Far more than a search takes, which at worst halves its range. */
    public static final int MOST_STEPS = 200;

    /** More atoms come in as λ falls, so the parabola overshoots. A long step goes no further than the residual suggests. */
    private static final double LEAST_FALL = 0.7;

    private static final double MOST_FALL = 1.0 / 8;

    private final double target;
    private final double noise;
    private final double floor;
    private double lower;
    private double upper;
    private double lambda;

    /**
     * Starts at the largest λ that matters, where the code is zero.
     *
     * @param norm the signal's
     * @param epsilon the rounding of the correlations
     */
    public LambdaSearch(double largest, double norm, double residual, double epsilon) {
        target = residual * residual;
        noise = Math.max(2 * epsilon, 1e-13) * norm * norm;
        floor = Math.max(16 * epsilon, 1e-10) * largest;
        upper = largest;
        lambda = largest;
    }

    public double lambda() {
        return lambda;
    }

    /** Takes the energy and q at the present λ. It gives the reason to stop, or else moves λ on. */
    public Optional<StopReason> advance(double energy, double curvature) {
        boolean near = Math.abs(energy - target) <= noise;
        if (energy > target) {
            upper = lambda;
        } else {
            lower = lambda;
        }
        if (near || (lower > 0 && upper - lower <= 1e-9 * upper)) {
            return Optional.of(target > noise ? StopReason.RESIDUAL : StopReason.NO_GAIN);
        }
        if (upper <= floor) {
            return Optional.of(StopReason.NO_GAIN);
        }
        double next = curvature > 0 ? Math.sqrt(Math.max(0, lambda * lambda + (target - energy) / curvature)) : 0;
        if (lower == 0) {
            next = Math.max(next, lambda * Math.max(MOST_FALL, Math.min(LEAST_FALL, target / energy)));
        }
        lambda = next > lower && next < upper ? next : (lower + upper) / 2;
        return Optional.empty();
    }
}
