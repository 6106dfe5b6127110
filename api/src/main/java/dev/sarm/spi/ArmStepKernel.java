package dev.sarm.spi;

import java.util.Optional;

/** The fused form of {@code ArmStep}. Any thread may run it. */
public interface ArmStepKernel {
    void run(View drive, Optional<View> lateral, View codes);
}
