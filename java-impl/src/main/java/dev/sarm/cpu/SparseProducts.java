package dev.sarm.cpu;

import dev.sarm.ops.Reduction;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Memory;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.View;
import dev.sarm.tensor.SparseMatrix;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Products with sparse matrices, and the sweeps over a dictionary's atoms that are made of them. */
final class SparseProducts {
    /** Multiply-adds that are worth a task of their own. */
    private static final int TASK_WORK = 1 << 21;

    /** The bytes of b that stay in the second-level cache while every row of a block uses them. */
    private static final int PANEL_BYTES = 1 << 18;

    private static final int COMPACT_VALUES = 1 << 19;

    private final CpuParts parts;
    private final ElementKernels elements;
    private final SparseKernels kernels;
    private final int threads;
    private final ScratchPool<Compacted> compacted;

    /** @param lasting memory that lives as long as the device */
    SparseProducts(CpuParts parts, int threads, Allocations lasting) {
        this.parts = parts;
        this.threads = threads;
        elements = parts.elements();
        kernels = parts.sparse();
        compacted = new ScratchPool<>(() -> new Compacted(lasting));
    }

    /** Compressed rows in the backend's memory. */
    private record Rows(Memory starts, Memory indices, Memory values) {
        static Rows copyOf(SparseMatrix matrix, Allocations memory) {
            return new Rows(
                    memory.copyOf(matrix.starts()), memory.copyOf(matrix.indices()), memory.copyOf(matrix.values()));
        }
    }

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

    void addProduct(double alpha, SparseMatrix a, View b, View c) {
        try (Allocations memory = new Allocations(parts)) {
            Rows rows = Rows.copyOf(a, memory);
            int tasks = (int) Math.min(a.rows(), 1 + (long) a.nonZeros() * b.columns() / TASK_WORK);
            ThreadBudget.runPieces(
                    threads,
                    a.rows(),
                    Counts.pieces(a.rows(), tasks),
                    (first, count) -> kernels.addProduct(
                            alpha, rows.starts().plus(first), rows.indices(), rows.values(), b, c.rows(first, count)));
        }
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

    void refitAtoms(SparseMatrix users, View residuals, View atoms) {
        try (Allocations memory = new Allocations(parts)) {
            Rows rows = Rows.copyOf(users, memory);
            View direction = memory.matrix(1, atoms.columns());
            View scalar = memory.matrix(1, 1);
            for (int atom = 0; atom < atoms.rows(); atom++) {
                int start = users.start(atom);
                int count = users.start(atom + 1) - start;
                double weight = count == 0 ? 0 : norm(View.dense(rows.values().plus(start), 1, count), scalar);
                if (parts.reciprocalOrZero(weight) == 0) {
                    continue;
                }
                // gᵀE / ‖g‖, which has the units of the signals and so cannot overflow.
                elements.addScaled(weight, atoms.row(atom), 0, direction);
                kernels.addProduct(
                        1 / weight, rows.starts().plus(atom), rows.indices(), rows.values(), residuals, direction);
                if (normalize(direction, scalar)) {
                    kernels.replaceAtom(
                            count,
                            rows.indices().plus(start),
                            rows.values().plus(start),
                            atoms.row(atom).start(),
                            direction.start(),
                            residuals);
                    elements.addScaled(1, direction, 0, atoms.row(atom));
                }
            }
        }
    }

    void descendAtoms(View codeGram, View codeSignals, View atoms) {
        int count = atoms.rows();
        try (Allocations memory = new Allocations(parts)) {
            Memory everyAtom = memory.copyOf(IntStream.range(0, count).toArray());
            Memory bounds = memory.copyOf(new int[] {0, count});
            View others = memory.matrix(1, count);
            View direction = memory.matrix(1, atoms.columns());
            View scalar = memory.matrix(1, 1);
            for (int atom = 0; atom < count; atom++) {
                elements.addScaled(1, codeGram.row(atom), 0, others);
                elements.fill(0, others.columns(atom, 1));
                elements.addScaled(1, codeSignals.row(atom), 0, direction);
                kernels.addProduct(-1, bounds, everyAtom, others.start(), atoms, direction);
                if (normalize(direction, scalar)) {
                    elements.addScaled(1, direction, 0, atoms.row(atom));
                }
            }
        }
    }

    private double norm(View row, View scalar) {
        elements.reduceRows(Reduction.NORM, row, scalar);
        return parts.read(scalar)[0];
    }

    /** Scales a row to unit norm, or returns false if it is zero. */
    private boolean normalize(View row, View scalar) {
        double factor = parts.reciprocalOrZero(norm(row, scalar));
        elements.addScaled(factor, row, 0, row);
        return factor > 0;
    }
}
