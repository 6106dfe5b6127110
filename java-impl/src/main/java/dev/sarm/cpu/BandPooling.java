package dev.sarm.cpu;

import dev.sarm.ops.Pooling;
import dev.sarm.spi.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The two passes that pool one band of a panel: down its rows into lines, then along each line into the output. Where
 * pixels share a slot, the second pools a whole vector from each, and what follows its filters is ignored.
 *
 * @param firstCell the first row of output that the band reaches
 */
record BandPooling(int firstCell, PoolPass down, PoolPass across) {

    /**
     * One for each band that some window reaches.
     *
     * @param cellStride the values from one pooled pixel to the next
     */
    static List<Optional<BandPooling>> plan(
            Pooling pooling, FilterGeometry geometry, Correlator correlator, int cellStride, Allocations memory) {
        int width = geometry.panelWidth();
        int line = Math.ceilDiv(geometry.width(), correlator.group()) * width;
        int cells = pooling.columns().size();
        Memory columnTable = memory.copyOf(table(pooling.columns(), 0, geometry.width()));
        Memory columnWeights = memory.copyOf(weights(pooling.columns()));
        List<Optional<BandPooling>> bands = new ArrayList<>();
        for (int top = 0; top < geometry.height(); top += correlator.bandRows()) {
            int from = top;
            int to = top + correlator.bandRows();
            int[] reached = IntStream.range(0, pooling.rows().size())
                    .filter(cell -> pooling.rows().get(cell).start() < to
                            && pooling.rows().get(cell).end() > from)
                    .toArray();
            if (reached.length == 0) {
                bands.add(Optional.empty());
                continue;
            }
            List<Pooling.Window> rows = pooling.rows().subList(reached[0], reached[reached.length - 1] + 1);
            PoolPass down = new PoolPass(
                    pooling.maximum(),
                    false,
                    rows.size(),
                    memory.copyOf(table(rows, from, to)),
                    memory.copyOf(weights(rows)),
                    line,
                    correlator.outputPitch() * width,
                    line,
                    1,
                    0,
                    0);
            PoolPass across = new PoolPass(
                    pooling.maximum(),
                    true,
                    cells,
                    columnTable,
                    columnWeights,
                    width,
                    width / correlator.group(),
                    cellStride,
                    rows.size(),
                    line,
                    cells * cellStride);
            bands.add(Optional.of(new BandPooling(reached[0], down, across)));
        }
        return bands;
    }

    /** The windows cut to a range of positions, which are counted from its start. */
    private static int[] table(List<Pooling.Window> windows, int from, int to) {
        int[] table = new int[3 * windows.size()];
        int next = 0;
        int weights = 0;
        for (Pooling.Window window : windows) {
            int start = Math.max(window.start(), from);
            table[next++] = start - from;
            table[next++] = Math.max(0, Math.min(window.end(), to) - start);
            table[next++] = weights + start - window.start();
            weights += window.weights().size();
        }
        return table;
    }

    private static double[] weights(List<Pooling.Window> windows) {
        return windows.stream()
                .flatMap(window -> window.weights().stream())
                .mapToDouble(Double::doubleValue)
                .toArray();
    }
}
