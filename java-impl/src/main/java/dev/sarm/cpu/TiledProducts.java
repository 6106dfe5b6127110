package dev.sarm.cpu;

import dev.sarm.ops.Product;
import dev.sarm.spi.Counts;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.View;

/** Matrix products cut into tiles of the output. The tiles depend on the shapes alone, so threads change no bit. */
final class TiledProducts {
    /** Each tile packs its own operands, which costs about 2% at this side. */
    private static final int LARGEST_SIDE = 1024;

    /** Smaller products are cut further, into so many tiles, while a tile keeps this much work and width. */
    private static final int WANTED_TILES = 4;

    private static final double LEAST_WORK = 2e6;
    private static final int LEAST_SIDE = 48;
    private static final int SYRK_SIDE = 256;

    private final CpuParts parts;
    private final int threads;

    TiledProducts(CpuParts parts, int threads) {
        this.parts = parts;
        this.threads = threads;
    }

    void gemm(Product product, double alpha, View a, View b, double beta, View c) {
        int depth = product.transposesA() ? a.rows() : a.columns();
        int down = Counts.pieces(c.rows(), LARGEST_SIDE);
        int across = Counts.pieces(c.columns(), LARGEST_SIDE);
        while (down * across < WANTED_TILES
                && (double) c.size() * depth / (down * across) >= 2 * LEAST_WORK
                && Math.max(c.rows() / down, c.columns() / across) >= 2 * LEAST_SIDE) {
            if (c.rows() / down >= c.columns() / across) {
                down *= 2;
            } else {
                across *= 2;
            }
        }
        int height = Counts.roundUp(Counts.pieces(c.rows(), down), 16);
        int width = Counts.roundUp(Counts.pieces(c.columns(), across), 16);
        int columns = Counts.pieces(c.columns(), width);
        ThreadBudget.run(threads, Counts.pieces(c.rows(), height) * columns, tile -> {
            int top = tile / columns * height;
            int left = tile % columns * width;
            View out = c.block(top, Math.min(height, c.rows() - top), left, Math.min(width, c.columns() - left));
            parts.algebra()
                    .gemm(
                            product,
                            alpha,
                            product.transposesA() ? a.columns(top, out.rows()) : a.rows(top, out.rows()),
                            product.transposesB() ? b.rows(left, out.columns()) : b.columns(left, out.columns()),
                            beta,
                            out);
        });
    }

    /** Computes the tiles on and below the diagonal, and mirrors them. */
    void syrk(double alpha, View a, double beta, View c) {
        int n = c.rows();
        int side = Counts.evenSize(
                n,
                Math.min(
                        SYRK_SIDE,
                        (double) c.size() * a.rows() < 2 * LEAST_WORK ? n : Math.max(LEAST_SIDE, Counts.pieces(n, 2))));
        int tiles = Counts.pieces(n, side);
        ThreadBudget.run(threads, tiles * tiles, tile -> {
            int top = tile / tiles * side;
            int left = tile % tiles * side;
            if (left <= top) {
                View out = c.block(top, Math.min(side, n - top), left, Math.min(side, n - left));
                parts.algebra()
                        .gemm(
                                Product.AT_B,
                                alpha,
                                a.columns(top, out.rows()),
                                a.columns(left, out.columns()),
                                beta,
                                out);
                mirror(out, c.block(left, out.columns(), top, out.rows()), left == top);
            }
        });
    }

    private void mirror(View lower, View upper, boolean diagonal) {
        if (!diagonal) {
            parts.elements().transpose(lower, upper);
            return;
        }
        for (int i = 0; i < lower.rows() - 1; i++) {
            int rest = lower.rows() - 1 - i;
            parts.elements().transpose(lower.block(i + 1, rest, i, 1), lower.block(i, 1, i + 1, rest));
        }
    }
}
