package dev.sarm.cpu;

import dev.sarm.spi.Memory;
import dev.sarm.tensor.StopReason;

/**
 * A block of signals on their way through a coding kernel.
 *
 * @param together for pursuit, how many consecutive signals share their atoms; the last group may have fewer
 * @param capacity the most atoms for one signal
 * @param correlations in: each signal's products with the unit atoms; the kernel may overwrite them
 * @param norms in: each signal's norm
 * @param outcomes out: for each signal, how many atoms it uses and the ordinal of its {@link StopReason}
 * @param indices out: the atoms of one signal after another, with no gaps and in any order
 * @param values out: their coefficients
 */
public record CodeBlock(
        int rows,
        int together,
        int capacity,
        Memory correlations,
        Memory norms,
        Memory outcomes,
        Memory indices,
        Memory values) {}
