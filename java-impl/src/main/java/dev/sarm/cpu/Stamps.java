package dev.sarm.cpu;

import dev.sarm.spi.Memory;

/**
 * Filters laid out for adding them to a band of a canvas.
 *
 * @param responseStride the values from one pixel's responses to the next
 * @param rowLength one row of a filter, width · channels, padded with zeros to whole vectors
 * @param canvasStride the values from one row of the band to the next
 * @param weights for each filter its (rows, rowLength), padded with zeros to whole chunks of vectors
 */
public record Stamps(
        int filters,
        int responseStride,
        int channels,
        int rows,
        int rowLength,
        int filterStride,
        int canvasStride,
        Memory weights) {}
