package dev.sarm.learn.coding;

import dev.sarm.tensor.StopReason;

/**
 * How the solver fared on one image or recording.
 *
 * @param objective ½ ‖x − F Z‖² + λ ‖Z‖₁. With padded borders, what the filters spill past the edges counts as error.
 * @param converged whether it met the tolerance before the iterations ran out
 */
public record Convergence(int iterations, double objective, boolean converged) {
    public StopReason stopReason() {
        return converged ? StopReason.CONVERGED : StopReason.ITERATIONS;
    }
}
