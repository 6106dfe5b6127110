package dev.sarm.cpu;

import dev.sarm.spi.Memory;

/**
 * The elastic net as a kernel gets it.
 *
 * @param lambdas one for each unit atom
 * @param ridges one for each unit atom
 * @param residual 0, or the norm of the residual that each signal's λ are scaled to leave
 */
public record LassoTerms(boolean nonNegative, Memory lambdas, Memory ridges, double residual) {}
