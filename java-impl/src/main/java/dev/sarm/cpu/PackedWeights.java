package dev.sarm.cpu;

import dev.sarm.spi.Counts;
import dev.sarm.spi.Kernel;
import dev.sarm.spi.Memory;
import dev.sarm.spi.RangeTask;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.View;
import java.util.stream.IntStream;

/**
 * The right side of many products, packed once for the tile kernels. A general product packs it anew on every call,
 * which costs a third of the time for a block of 64 rows. Each row's result is independent of the other rows.
 */
final class PackedWeights {
    /** The bytes of the left side that stay in the second-level cache while all panels pass. */
    private static final int CACHED_BYTES = 200_000;

    /** The values that one task packs. */
    private static final int PACKED_VALUES = 1 << 16;

    /** The multiply-adds of one task. A group of rows that has more shares out its panels. */
    private static final int TASK_WORK = 1 << 25;

    private final CpuParts parts;
    private final int depth;
    private final int columns;
    private final int width;
    private final int panels;
    private final int groupRows;
    private final int planeStride;
    private final Memory weights;
    private final Memory offsets;
    private final ScratchPool<Memory> staging;

    PackedWeights(View matrix, CpuParts parts, Allocations memory) {
        this(matrix, parts, 1, memory);
    }

    PackedWeights(View matrix, CpuParts parts, int threads, Allocations memory) {
        this.parts = parts;
        int lanes = parts.tiles().lanes();
        depth = matrix.rows();
        columns = matrix.columns();
        width = 2 * lanes;
        panels = Math.ceilDiv(columns, width);
        // Weights that stay in that cache too are cheap to pass over, and few rows keep the output in the first level.
        int cachedColumns = CACHED_BYTES / parts.dtype().bytes() / depth;
        groupRows = columns <= cachedColumns ? 12 : 12 * Math.max(1, Math.min(8, cachedColumns / 12));
        planeStride = (groupRows + 1) * lanes; // The odd count keeps the planes off each other's cache sets.
        weights = memory.zeros(panels, depth, width);
        ThreadBudget.runPieces(threads, panels, Math.max(1, PACKED_VALUES / (depth * width)), (first, count) -> {
            for (int panel = first; panel < first + count; panel++) {
                View source = matrix.columns(panel * width, Math.min(width, columns - panel * width));
                parts.elements()
                        .addScaled(
                                1,
                                source,
                                0,
                                new View(weights.plus(panel * depth * width), depth, source.columns(), width));
            }
        });
        offsets = memory.copyOf(IntStream.range(0, depth)
                .map(k -> k / lanes * planeStride + k % lanes)
                .toArray());
        staging = new ScratchPool<>(() -> memory.zeros(Math.ceilDiv(depth, lanes) + 1, planeStride));
    }

    /** out = a × weights on this thread. The output has room for whole panels, and {@link TileKernels#ROW_SLACK} spare rows. */
    void multiply(View a, View out) {
        multiply(a, out, 1);
    }

    private void multiply(View a, View out, int threads) {
        int taskPanels = Counts.evenSize(panels, TASK_WORK / groupRows / width / depth);
        staging.use(planes -> {
            for (int first = 0; first < a.rows(); first += groupRows) {
                View group = a.rows(first, Math.min(groupRows, a.rows() - first));
                parts.tiles().spread(group, depth, planes, 1, planeStride);
                Memory products = out.row(first).start();
                RangeTask task = (panel, count) -> parts.tiles()
                        .multiply(
                                new PanelProduct(count, 0, group.rows(), depth, offsets, width, out.stride()),
                                planes,
                                weights.plus(panel * depth * width),
                                products.plus(panel * width));
                if (threads == 1 || taskPanels == panels) {
                    task.run(0, panels);
                } else {
                    ThreadBudget.runPieces(threads, panels, taskPanels, task);
                }
            }
        });
    }

    /** A kernel that adds input × weights to its output. It owns the memory. */
    Kernel.OnRows accumulating(int threads, Allocations memory) {
        return kernel(1, 1, threads, memory);
    }

    /** A kernel for output = α input × weights + β output. It owns the memory. */
    Kernel.OnRows kernel(double alpha, double beta, int threads, Allocations memory) {
        ScratchPool<View> sums =
                new ScratchPool<>(() -> memory.matrix(groupRows + TileKernels.ROW_SLACK, (panels + 1) * width));
        return new Kernel.OnRows() {
            @Override
            public void run(View input, View output) {
                ThreadBudget.runPieces(
                        threads,
                        input.rows(),
                        groupRows,
                        (first, rows) -> sums.use(sum -> {
                            multiply(input.rows(first, rows), sum, threads);
                            parts.elements()
                                    .addScaled(alpha, sum.block(0, rows, 0, columns), beta, output.rows(first, rows));
                        }));
            }

            @Override
            public void close() {
                memory.close();
            }
        };
    }
}
