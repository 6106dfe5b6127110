package dev.sarm.cpu;

import dev.sarm.ops.Binary;
import dev.sarm.ops.Reduction;
import dev.sarm.spi.Counts;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.TreeSum;
import dev.sarm.spi.View;
import java.util.Arrays;

/** Reductions down the columns, in double precision. Each task takes a tile, and the tiles of a strip join in a fixed tree. */
record ColumnReductions(CpuParts parts, int threads) {
    /** A tile's copy stays in the second-level cache. */
    private static final int TILE_VALUES = 1 << 14;

    private static final int STRIP_COLUMNS = 1 << 10;

    /** A strip of few rows is widened to this many values. */
    private static final int TASK_VALUES = 1 << 16;

    void reduce(Reduction function, View in, View out) {
        int width = Counts.evenSize(in.columns(), Math.max(STRIP_COLUMNS, TASK_VALUES / in.rows()));
        ThreadBudget.runPieces(threads, in.columns(), width, (left, columns) -> {
            if (function == Reduction.MAX || function == Reduction.MIN) {
                findExtremes(
                        function == Reduction.MAX ? Binary.MAX : Binary.MIN,
                        in.columns(left, columns),
                        out.columns(left, columns));
            } else {
                reduceStrip(function, in.columns(left, columns), out.columns(left, columns));
            }
        });
    }

    /** Extremes are exact in any precision, so they need no copy. */
    private void findExtremes(Binary function, View in, View out) {
        parts.elements().addScaled(1, in.row(0), 0, out);
        View running = new View(out.start(), in.rows(), in.columns(), 0);
        parts.elements().zip(function, running, in, running);
    }

    private void reduceStrip(Reduction function, View in, View out) {
        int columns = in.columns();
        int height = Counts.evenSize(in.rows(), TILE_VALUES / columns);
        Reduction joining = function == Reduction.PEAK ? function : Reduction.SUM;

        double[] totals = new double[columns];
        new TreeSum<>(
                        threads,
                        new ScratchPool<>(() -> new double[columns]),
                        (part, total) -> fold(joining, part, total))
                .run(
                        Math.ceilDiv(in.rows(), height),
                        (sums, tile) -> {
                            Arrays.fill(sums, 0);
                            fold(
                                    function,
                                    parts.read(in.rows(tile * height, Math.min(height, in.rows() - tile * height))),
                                    sums);
                        },
                        totals);
        parts.write(
                function == Reduction.NORM
                        ? Arrays.stream(totals).map(Math::sqrt).toArray()
                        : totals,
                out);
    }

    /** Takes rows into the totals, which for a norm are sums of squares. */
    private static void fold(Reduction function, double[] rows, double[] totals) {
        for (int start = 0; start < rows.length; start += totals.length) {
            for (int j = 0; j < totals.length; j++) {
                double value = rows[start + j];
                totals[j] = switch (function) {
                    case NORM -> totals[j] + value * value;
                    case PEAK -> Math.max(totals[j], Math.abs(value));
                    case NON_ZEROS -> totals[j] + (value == 0 ? 0 : 1);
                    default -> totals[j] + value;
                };
            }
        }
    }
}
