package dev.sarm.cpu;

import dev.sarm.spi.Counts;
import dev.sarm.spi.Memory;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.SparseView;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.View;
import org.jspecify.annotations.Nullable;

/** Products with sparse matrices, and with dense ones that are mostly zeros. */
final class SparseProducts {
    /** Multiply-adds that are worth a task of their own. */
    private static final int TASK_WORK = 1 << 19;

    /** The bytes of b that stay in the second-level cache while every row of a block uses them. */
    private static final int PANEL_BYTES = 1 << 18;

    private static final int COMPACT_VALUES = 1 << 19;

    private final CpuParts parts;

    private final SparseKernels kernels;
    private final int threads;
    private final ScratchPool<Compacted> compacted;

    /** @param lasting memory that lives as long as the device */
    SparseProducts(CpuParts parts, int threads, Allocations lasting) {
        this.parts = parts;
        this.threads = threads;

        kernels = parts.sparse();
        compacted = new ScratchPool<>(() -> new Compacted(lasting));
    }

    /** Compressed rows in the backend's memory. */
    private record Rows(Memory starts, Memory indices, Memory values) {}

    /** Room for the non-zero values of a block, which grows as needed. */
    private static final class Compacted {
        private final Allocations memory;
        private @Nullable Rows rows;
        private int size;

        Compacted(Allocations memory) {
            this.memory = memory;
        }

        Rows reserve(int values) {
            if (rows == null || size < values) {
                size = Math.max(values, Math.min(2 * size, COMPACT_VALUES));
                rows = new Rows(memory.ints(size + 1), memory.ints(size + 1), memory.zeros(size + 1));
            }
            return rows;
        }
    }

    void addProduct(double alpha, SparseView a, View b, View c) {
        int tasks = (int) Math.min(a.rows(), 1 + (long) a.nonZeros() * b.columns() / TASK_WORK);
        ThreadBudget.runPieces(
                threads,
                a.rows(),
                Math.ceilDiv(a.rows(), tasks),
                (first, count) -> kernels.addProduct(
                        alpha, a.starts().plus(first), a.indices(), a.values(), b, c.rows(first, count)));
    }

    void addProduct(View a, View b, View c) {
        int size = Counts.evenSize(a.rows(), COMPACT_VALUES / a.columns());
        int chunk = SparseKernels.CHUNK_VECTORS * parts.tiles().lanes();
        // With few rows nothing is used twice, and whole rows of b are the best stream.
        int width =
                size < 8 ? b.columns() : Math.max(1, PANEL_BYTES / parts.dtype().bytes() / b.rows() / chunk) * chunk;
        ThreadBudget.runPieces(
                threads,
                a.rows(),
                size,
                (first, count) -> compacted.use(room -> {
                    View block = a.rows(first, count);
                    Rows rows = room.reserve(block.size());
                    kernels.compact(block, rows.starts(), rows.indices(), rows.values());
                    for (int left = 0; left < b.columns(); left += width) {
                        int columns = Math.min(width, b.columns() - left);
                        kernels.addProduct(
                                1,
                                rows.starts(),
                                rows.indices(),
                                rows.values(),
                                b.columns(left, columns),
                                c.block(first, count, left, columns));
                    }
                }));
    }
}
