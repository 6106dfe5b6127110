package dev.sarm.backend;

import java.util.Optional;

/** All of an ARM's step that follows its matrix product, in one pass. */
@FunctionalInterface
public interface ArmStep {
    /** codes = max(v − upper, 0) + slope · min(v − lower, 0), for v = drive + lateral. */
    void apply(Matrix drive, Optional<Matrix> lateral, Matrix codes);
}
