package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;
import static dev.sarm.jvm.HeapMemory.offset;

import dev.sarm.cpu.PanelProduct;
import dev.sarm.cpu.PoolPass;
import dev.sarm.cpu.TileGrid;
import dev.sarm.cpu.TileKernels;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import java.util.Arrays;

/** The outer loops of the tile kernels. Subclasses supply the inner ones, as plain or as vector code. */
abstract class FloatTiles implements TileKernels {
    private final int lanes;

    FloatTiles(int lanes) {
        this.lanes = lanes;
    }

    /** One batch of a {@link PanelProduct}. Returns the rows that it computed, at most {@link #ROW_SLACK} too many. */
    abstract int multiplyRows(
            int rows,
            int width,
            int depth,
            int[] offsets,
            float[] a,
            int aAt,
            float[] b,
            int bAt,
            float[] c,
            int cAt,
            int cStride);

    /** Applies Bᵀ to {@code count} lines of vectors, perhaps in place. A line's vectors are a step apart, and the lines a skip apart. */
    abstract void inputLines(
            int points,
            int count,
            float[] in,
            int inAt,
            int inStep,
            int inSkip,
            float[] out,
            int outAt,
            int outStep,
            int outSkip);

    /** Applies Aᵀ, giving {@code results} vectors for each line, laid out as in {@link #inputLines}. */
    abstract void outputLines(
            int points,
            int results,
            int count,
            float[] in,
            int inAt,
            int inStep,
            int inSkip,
            float[] out,
            int outAt,
            int outStep,
            int outSkip);

    /** One window of a {@link PoolPass}, in one batch or in two neighbours. */
    abstract void poolWindow(
            PoolPass pass,
            boolean two,
            float[] weights,
            int first,
            int taps,
            float[] in,
            int inAt,
            float[] out,
            int outAt);

    /** Copies {@code count} vectors that lie a step apart. */
    abstract void copyVectors(int count, float[] in, int inAt, int inStep, float[] out, int outAt, int outStep);

    /** out = √(in + offset) − √offset. */
    void root(float offset, float[] in, int inAt, float[] out, int outAt, int count) {
        float floor = (float) Math.sqrt(offset);
        for (int i = 0; i < count; i++) {
            out[outAt + i] = (float) Math.sqrt(in[inAt + i] + offset) - floor;
        }
    }

    @Override
    public final int lanes() {
        return lanes;
    }

    @Override
    public final void spread(View image, int channels, Memory planes, int pitch, int planeStride) {
        float[] in = array(image);
        float[] out = array(planes);
        int width = image.columns() / channels;
        int whole = channels / lanes;
        // An image of one column is copied as one line.
        int lines = width == 1 ? 1 : image.rows();
        int count = width == 1 ? image.rows() : width;
        int inStep = width == 1 ? image.stride() : channels;
        int outStep = width == 1 ? pitch * lanes : lanes;
        for (int y = 0; y < lines; y++) {
            int inAt = offset(image, y);
            int outAt = offset(planes) + y * pitch * lanes;
            for (int plane = 0; plane < whole; plane++) {
                copyVectors(count, in, inAt + plane * lanes, inStep, out, outAt + plane * planeStride, outStep);
            }
            for (int channel = whole * lanes; channel < channels; channel++) {
                int to = outAt + whole * planeStride + channel - whole * lanes;
                for (int x = 0; x < count; x++) {
                    out[to + x * outStep] = in[inAt + channel + x * inStep];
                }
            }
        }
    }

    @Override
    public final void multiply(PanelProduct product, Memory planes, Memory weights, Memory out) {
        int[] offsets = HeapMemory.ints(product.offsets());
        int width = product.width();
        float[] a = array(planes);
        float[] b = array(weights);
        float[] c = array(out);
        for (int batch = 0; batch < product.batches(); batch++) {
            int aAt = offset(planes) + batch * product.batchStride();
            int bAt = offset(weights) + batch * product.depth() * width;
            int cAt = offset(out) + batch * width;
            for (int row = 0; row < product.rows(); ) {
                row += multiplyRows(
                        product.rows() - row,
                        width,
                        product.depth(),
                        offsets,
                        a,
                        aAt + row * lanes,
                        b,
                        bAt,
                        c,
                        cAt + row * product.outStride(),
                        product.outStride());
            }
        }
    }

    @Override
    public final void transformInput(TileGrid grid, Memory planes, Memory transformed) {
        int points = grid.points();
        int point = grid.pointStride();
        int line = points * point;
        float[] out = array(transformed);
        for (int plane = 0; plane < grid.planes(); plane++) {
            for (int tile = 0; tile < grid.rows() * grid.columns(); tile++) {
                int pixel = (tile / grid.columns() * grid.pitch() + tile % grid.columns()) * grid.step();
                int inAt = offset(planes) + plane * grid.planeStride() + pixel * lanes;
                int outAt = offset(transformed) + plane * grid.transformedStride() + tile * lanes;
                inputLines(points, points, array(planes), inAt, grid.pitch() * lanes, lanes, out, outAt, line, point);
                inputLines(points, points, out, outAt, point, line, out, outAt, point, line);
            }
        }
    }

    @Override
    public final void transformOutput(TileGrid grid, int width, Memory products, Memory panel) {
        int points = grid.points();
        int step = grid.step();
        int line = points * width;
        int rowStride = grid.columns() * step * width;
        float[] in = array(products);
        for (int tile = 0; tile < grid.rows() * grid.columns(); tile++) {
            int inAt = offset(products) + tile * grid.productStride();
            int outAt = offset(panel) + (tile / grid.columns() * rowStride + tile % grid.columns() * width) * step;
            outputLines(points, step, line / lanes, in, inAt, line, lanes, in, inAt, line, lanes);
            for (int n = 0; n < width; n += lanes) {
                outputLines(points, step, step, in, inAt + n, width, line, array(panel), outAt + n, width, rowStride);
            }
        }
    }

    @Override
    public final void takeNorms(Memory sums, int pixels, double scale, Memory norms) {
        float[] in = array(sums);
        float[] out = array(norms);
        for (int pixel = 0, at = offset(sums); pixel < pixels; pixel++, at += lanes) {
            float total = 0;
            for (int lane = 0; lane < lanes; lane += 2) {
                total += in[at + lane] + in[at + lane + 1];
            }
            out[offset(norms) + pixel] = (float) scale * (float) Math.sqrt(total);
        }
        Arrays.fill(in, offset(sums), offset(sums) + pixels * lanes, 0);
    }

    @Override
    public final void pool(PoolPass pass, Memory source, Memory target) {
        int[] table = HeapMemory.ints(pass.table());
        float[] weights = array(pass.weights());
        for (int batch = 0; batch < pass.batches(); batch += 2) {
            boolean two = batch + 1 < pass.batches();
            int inAt = offset(source) + batch * pass.sourceBatch();
            int outAt = offset(target) + batch * pass.targetBatch();
            for (int window = 0; window < pass.windows(); window++) {
                poolWindow(
                        pass,
                        two,
                        weights,
                        table[3 * window + 2],
                        table[3 * window + 1],
                        array(source),
                        inAt + table[3 * window] * pass.sourceStep(),
                        array(target),
                        outAt + window * pass.targetStep());
            }
        }
    }

    @Override
    public final void finish(View pooled, double rootOffset, View out) {
        int runs = pooled.isDense() ? 1 : pooled.rows();
        int length = pooled.size() / runs;
        for (int run = 0; run < runs; run++) {
            if (rootOffset < 0) {
                System.arraycopy(array(pooled), offset(pooled, run), array(out), offset(out, run), length);
            } else {
                root((float) rootOffset, array(pooled), offset(pooled, run), array(out), offset(out, run), length);
            }
        }
        Arrays.fill(array(pooled), offset(pooled, 0), offset(pooled, pooled.rows()), 0);
    }
}
