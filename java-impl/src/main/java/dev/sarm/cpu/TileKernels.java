package dev.sarm.cpu;

import dev.sarm.spi.Memory;
import dev.sarm.spi.View;

/**
 * The inner loops of a convolution. With L = {@link #lanes()}, they work on two layouts:
 *
 * <ul>
 *   <li><b>planes</b>, [channel / L][pixel][channel % L], for inputs. Neighbouring pixels are always L apart, so a
 *       product needs one address for all its rows.
 *   <li><b>panels</b>, [pixel][width], for the responses of L or 2 L filters.
 * </ul>
 */
public interface TileKernels {
    /** How many rows past its last one a product may read and write. */
    int ROW_SLACK = 11;

    /** The values in one vector register. */
    int lanes();

    /** Copies image rows of (width · channels) values into planes, each row {@code pitch} pixels after the last. */
    void spread(View image, int channels, Memory planes, int pitch, int planeStride);

    void multiply(PanelProduct product, Memory planes, Memory weights, Memory out);

    /** V = Bᵀ d B for each tile d of each plane. */
    void transformInput(TileGrid grid, Memory planes, Memory transformed);

    /** Y = Aᵀ M A for each tile, into a panel with rows of {@code columns · step} pixels. May overwrite M. */
    void transformOutput(TileGrid grid, int width, Memory products, Memory panel);

    /** Adds the squares of each pixel's values into its L sums. */
    void addSquares(Memory panel, int pixels, int width, Memory sums);

    /** norms[pixel] = scale · √(total of the pixel's L sums). Clears the sums. */
    void takeNorms(Memory sums, int pixels, double scale, Memory norms);

    /** panel = relu(panel − thresholds[filter] − norms[pixel]). */
    void threshold(Memory panel, int pixels, int width, Memory thresholds, Memory norms);

    void pool(PoolPass pass, Memory source, Memory target);

    /** out = pooled, or √(pooled + offset) − √offset if the offset is not negative. Clears the pooled values. */
    void finish(View pooled, double rootOffset, View out);
}
