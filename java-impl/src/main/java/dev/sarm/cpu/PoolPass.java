package dev.sarm.cpu;

import dev.sarm.spi.Memory;

/**
 * Pooling along one axis. For each batch b, window w and i below {@code length}, with ⊕ the sum or the maximum:
 *
 * <pre>
 * target[b · targetBatch + w · targetStep + i] = old ⊕ ⊕_t weights[first + t] · source[b · sourceBatch + (start + t) · sourceStep + i]
 * </pre>
 *
 * @param accumulate whether old is the target's value, and not 0
 * @param table (start, taps, first) for each window; taps may be 0
 * @param length a multiple of L
 */
public record PoolPass(
        boolean maximum,
        boolean accumulate,
        int windows,
        Memory table,
        Memory weights,
        int length,
        int sourceStep,
        int targetStep,
        int batches,
        int sourceBatch,
        int targetBatch) {}
