package dev.sarm.cpu;

import dev.sarm.ops.Product;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.View;
import java.util.function.Consumer;

/** The products of a block of vectors with all atoms, in tiles that are used while they are in cache. */
final class AtomProducts {
    static final int TILE_ATOMS = 1024;
    static final int MOST_ROWS = 256;

    private final View atoms;
    private final CpuParts parts;
    private final ScratchPool<View> tiles;

    AtomProducts(View atoms, CpuParts parts, Allocations memory) {
        this.atoms = atoms;
        this.parts = parts;
        // Rows a power of two apart would share their cache sets.
        tiles = new ScratchPool<>(() -> memory.matrix(MOST_ROWS, TILE_ATOMS + 16));
    }

    int tiles() {
        return Math.ceilDiv(atoms.rows(), TILE_ATOMS);
    }

    /** Lends a task one tile, with a row for each vector. Each row goes on to {@link #TILE_ATOMS} with finite values. */
    void withTile(View vectors, int tile, Consumer<View> task) {
        int count = Math.min(TILE_ATOMS, atoms.rows() - tile * TILE_ATOMS);
        tiles.use(room -> {
            View products = room.block(0, vectors.rows(), 0, count);
            parts.algebra().gemm(Product.A_BT, 1, vectors, atoms.rows(tile * TILE_ATOMS, count), 0, products);
            task.accept(products);
        });
    }
}
