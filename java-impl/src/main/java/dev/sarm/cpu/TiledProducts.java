package dev.sarm.cpu;

import dev.sarm.ops.Product;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Operation;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.TreeSum;
import dev.sarm.spi.View;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Matrix products as tasks for the tiles and slabs of a {@link Tiling}. */
record TiledProducts(CpuParts parts, int threads) {
    private static final int SYRK_SIDE = 256;

    /** A packed block of this size stays in the last-level cache. */
    private static final int PACKED_DEPTH = 1024;

    private static final int PACKED_COLUMNS = 2048;

    /** c = α op(a) op(b) + β c. */
    private record Gemm(Product product, double alpha, View a, View b, double beta, View c) {
        int depth() {
            return product.transposesA() ? a.rows() : a.columns();
        }

        Gemm tile(int top, int left, Tiling tiling) {
            View out = c.block(
                    top, Math.min(tiling.height(), c.rows() - top), left, Math.min(tiling.width(), c.columns() - left));
            return new Gemm(
                    product,
                    alpha,
                    product.transposesA() ? a.columns(top, out.rows()) : a.rows(top, out.rows()),
                    product.transposesB() ? b.rows(left, out.columns()) : b.columns(left, out.columns()),
                    beta,
                    out);
        }

        /** Only the first slab keeps anything of its output. */
        Gemm slab(int front, int size, View out) {
            int depth = Math.min(size, depth() - front);
            return new Gemm(
                    product,
                    alpha,
                    product.transposesA() ? a.rows(front, depth) : a.columns(front, depth),
                    product.transposesB() ? b.columns(front, depth) : b.rows(front, depth),
                    front == 0 ? beta : 0,
                    out);
        }

        void runOn(LinearAlgebra algebra) {
            algebra.gemm(product, alpha, a, b, beta, c);
        }
    }

    void gemm(Product product, double alpha, View a, View b, double beta, View c) {
        Gemm whole = new Gemm(product, alpha, a, b, beta, c);
        if (product == Product.A_B
                && parts.algebra().gainsFromSharedPacking()
                && c.rows() > 2 * Tiling.LARGEST_SIDE
                && c.columns() > Tiling.LARGEST_SIDE
                && b.rows() > Tiling.LARGEST_SIDE) {
            withSharedPacking(whole);
            return;
        }
        Tiling tiling = Tiling.of(c.rows(), c.columns(), whole.depth());
        int across = Math.ceilDiv(c.columns(), tiling.width());
        withMultiplier(
                tiling,
                multiplier -> ThreadBudget.run(
                        threads,
                        Math.ceilDiv(c.rows(), tiling.height()) * across,
                        tile -> multiplier.accept(
                                whole.tile(tile / across * tiling.height(), tile % across * tiling.width(), tiling))));
    }

    /** Where many tiles would each pack both operands, it is cheaper to pack the right one once, a block at a time. */
    private void withSharedPacking(Gemm whole) {
        int depth = Counts.evenSize(whole.depth(), PACKED_DEPTH);
        Tiling columns = new Tiling(whole.c.rows(), Counts.evenSize(whole.c.columns(), PACKED_COLUMNS), 1);
        for (int left = 0; left < whole.c.columns(); left += columns.width()) {
            Gemm tile = whole.tile(0, left, columns);
            for (int front = 0; front < whole.depth(); front += depth) {
                Gemm slab = tile.slab(front, depth, tile.c);
                try (Allocations memory = new Allocations(parts)) {
                    new PackedWeights(slab.b, parts, threads, memory)
                            .kernel(whole.alpha, front == 0 ? whole.beta : 1, threads, memory)
                            .run(slab.a, slab.c);
                }
            }
        }
    }

    /** Computes the tiles on and below the diagonal, and mirrors them. */
    void syrk(Operation.Syrk syrk) {
        View a = syrk.a();
        View c = syrk.c();
        int n = c.rows();
        double work = (double) c.size() * a.rows();
        int side = Counts.evenSize(
                n,
                Math.min(
                        SYRK_SIDE, work < 2 * Tiling.LEAST_WORK ? n : Math.max(Tiling.LEAST_SIDE, Math.ceilDiv(n, 2))));
        int tiles = Math.ceilDiv(n, side);
        Gemm whole = new Gemm(Product.AT_B, syrk.alpha(), a, a, syrk.beta(), c);
        Tiling tiling = new Tiling(side, side, Tiling.slabs(tiles * tiles, work, a.rows()));
        withMultiplier(
                tiling,
                multiplier -> ThreadBudget.run(threads, tiles * tiles, tile -> {
                    int top = tile / tiles * side;
                    int left = tile % tiles * side;
                    if (left <= top) {
                        Gemm lower = whole.tile(top, left, tiling);
                        multiplier.accept(lower);
                        mirror(lower.c, c.block(left, lower.c.columns(), top, lower.c.rows()), left == top);
                    }
                }));
    }

    /** Hands the work a way to multiply one tile, slab by slab. */
    private void withMultiplier(Tiling tiling, Consumer<Consumer<Gemm>> work) {
        if (tiling.slabs() == 1) {
            work.accept(tile -> tile.runOn(parts.algebra()));
            return;
        }
        try (Allocations memory = new Allocations(parts)) {
            ScratchPool<View> spares = new ScratchPool<>(() -> memory.matrix(tiling.height(), tiling.width()));
            work.accept(tile -> {
                UnaryOperator<View> used = room -> room.block(0, tile.c.rows(), 0, tile.c.columns());
                int size = Math.ceilDiv(tile.depth(), tiling.slabs());
                new TreeSum<>(
                                threads,
                                spares,
                                (part, total) -> parts.elements().addScaled(1, used.apply(part), 1, used.apply(total)))
                        .run(
                                Math.ceilDiv(tile.depth(), size),
                                (room, slab) -> tile.slab(slab * size, size, used.apply(room))
                                        .runOn(parts.algebra()),
                                tile.c);
            });
        }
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
