package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;
import static dev.sarm.jvm.HeapMemory.offset;

import dev.sarm.cpu.TileKernels;
import dev.sarm.ops.Product;
import dev.sarm.spi.Counts;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.View;
import java.util.stream.IntStream;

/**
 * Matrix products on the tile kernels. A slab of each operand is packed into the kernels' layouts: a panel of B stays
 * in the first-level cache while the rows of A stream from the second.
 */
final class FloatGemm extends EjmlFactorizations {
    private static final int DEPTH = 256;
    private static final int ROWS = 192;
    private static final int COLUMNS = 1024;

    /** The rows of A that are packed together, so that the kernel reads one stream. */
    private static final int GROUP = 6;

    private final FloatTiles tiles;
    private final FloatElements elements;
    private final int lanes;
    private final int width;
    private final int[] offsets;
    private final ScratchPool<Packs> packs = new ScratchPool<>(Packs::new);

    FloatGemm(FloatTiles tiles, FloatElements elements) {
        this.tiles = tiles;
        this.elements = elements;
        lanes = tiles.lanes();
        width = 2 * lanes;
        offsets = IntStream.range(0, DEPTH)
                .map(k -> k / lanes * GROUP * lanes + k % lanes)
                .toArray();
    }

    private final class Packs {
        final float[] a = new float[ROWS * DEPTH + GROUP * lanes];
        final float[] sums = new float[(GROUP + TileKernels.ROW_SLACK) * width];
        float[] b = new float[0];
    }

    @Override
    public void gemm(Product product, double alpha, View a, View b, double beta, View c) {
        int depth = product.transposesA() ? a.rows() : a.columns();
        packs.use(pack -> {
            int needed = Math.min(DEPTH, depth) * Counts.roundUp(Math.min(COLUMNS, c.columns()), width);
            pack.b = pack.b.length < needed ? new float[needed] : pack.b;
            for (int left = 0; left < c.columns(); left += COLUMNS) {
                int columns = Math.min(COLUMNS, c.columns() - left);
                for (int front = 0; front < depth; front += DEPTH) {
                    int slab = Math.min(DEPTH, depth - front);
                    if (product.transposesB()) {
                        packTransposedB(b.block(left, columns, front, slab), pack.b);
                    } else {
                        packB(b.block(front, slab, left, columns), pack.b);
                    }
                    for (int top = 0; top < c.rows(); top += ROWS) {
                        int rows = Math.min(ROWS, c.rows() - top);
                        if (product.transposesA()) {
                            packTransposedA(a.block(front, slab, top, rows), pack.a);
                        } else {
                            packA(a.block(top, rows, front, slab), pack.a);
                        }
                        multiply(
                                pack,
                                slab,
                                (float) alpha,
                                front == 0 ? (float) beta : 1,
                                c.block(top, rows, left, columns));
                    }
                }
            }
        });
    }

    private void multiply(Packs pack, int depth, float alpha, float beta, View c) {
        float[] out = array(c);
        for (int left = 0; left < c.columns(); left += width) {
            int columns = Math.min(width, c.columns() - left);
            for (int top = 0; top < c.rows(); top += GROUP) {
                int rows = Math.min(GROUP, c.rows() - top);
                for (int row = 0; row < rows; ) {
                    row += tiles.multiplyRows(
                            rows - row,
                            width,
                            depth,
                            offsets,
                            pack.a,
                            top * DEPTH + row * lanes,
                            pack.b,
                            left * depth,
                            pack.sums,
                            row * width,
                            width);
                }
                for (int row = 0; row < rows; row++) {
                    elements.addScaled(alpha, pack.sums, row * width, beta, out, offset(c, top + row) + left, columns);
                }
            }
        }
    }

    private int rowStart(int row) {
        return row / GROUP * GROUP * DEPTH + row % GROUP * lanes;
    }

    private void packA(View a, float[] packed) {
        float[] in = array(a);
        int whole = a.columns() / lanes;
        for (int row = 0; row < a.rows(); row++) {
            int from = offset(a, row);
            int to = rowStart(row);
            tiles.copyVectors(whole, in, from, lanes, packed, to, GROUP * lanes);
            for (int k = whole * lanes; k < a.columns(); k++) {
                packed[to + offsets[k]] = in[from + k];
            }
        }
    }

    private void packTransposedA(View a, float[] packed) {
        float[] in = array(a);
        for (int k = 0; k < a.rows(); k++) {
            int from = offset(a, k);
            for (int top = 0; top < a.columns(); top += GROUP) {
                int to = top * DEPTH + offsets[k];
                for (int row = top, end = Math.min(top + GROUP, a.columns()); row < end; row++, to += lanes) {
                    packed[to] = in[from + row];
                }
            }
        }
    }

    private void packB(View b, float[] packed) {
        float[] in = array(b);
        int panel = b.rows() * width;
        int whole = b.columns() / width;
        for (int k = 0; k < b.rows(); k++) {
            int from = offset(b, k);
            tiles.copyVectors(whole, in, from, width, packed, k * width, panel);
            tiles.copyVectors(whole, in, from + lanes, width, packed, k * width + lanes, panel);
            if (whole * width < b.columns()) {
                System.arraycopy(
                        in, from + whole * width, packed, whole * panel + k * width, b.columns() - whole * width);
            }
        }
    }

    private void packTransposedB(View b, float[] packed) {
        float[] in = array(b);
        int depth = b.columns();
        for (int column = 0; column < b.rows(); column++) {
            int from = offset(b, column);
            int to = column / width * width * depth + column % width;
            for (int k = 0; k < depth; k++, to += width) {
                packed[to] = in[from + k];
            }
        }
    }
}
