package dev.sarm.cpu;

/**
 * How a band of an image is staged as the planes of {@link TileKernels}.
 *
 * @param pitch the vectors from one row to the next
 * @param stride the values from one plane to the next
 */
record PlaneLayout(int count, int pitch, int stride) {}
