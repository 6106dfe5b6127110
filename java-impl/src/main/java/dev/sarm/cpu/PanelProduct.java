package dev.sarm.cpu;

import dev.sarm.spi.Memory;

/**
 * A batch of products of planes with packed weights. For each batch b, row m and column n:
 *
 * <pre>
 * out[b · width + m · outStride + n] = Σ_k planes[b · batchStride + offsets[k] + m · L] · weights[(b · depth + k) · width + n]
 * </pre>
 *
 * @param offsets a table of {@code depth} ints
 * @param width L or 2 L
 */
public record PanelProduct(
        int batches, int batchStride, int rows, int depth, Memory offsets, int width, int outStride) {}
