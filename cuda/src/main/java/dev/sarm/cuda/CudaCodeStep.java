package dev.sarm.cuda;

import dev.sarm.ops.FilterBank;
import dev.sarm.ops.Reduction;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Kernel;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The step on convolutional codes, and the filters' gradient. {@code code_step.cuh} explains the structs. */
final class CudaCodeStep implements Kernel.OnCodes {
    private static final int RUN_PIXELS = 16;
    private static final int MOST_TILE_ROWS = 8;

    /** Larger patches would leave too few warps on a multiprocessor. */
    private static final int MOST_SHARED_BYTES = 48 << 10;

    private final CudaDevice device;
    private final Scratch memory;
    private final List<Integer> geometry;
    private final Tiling tiling;
    private final List<Object> taps;

    record Tiling(int tileRows, int down, int across, int patchRows, int pitch, int channels) {
        long patchSize() {
            return (long) channels * patchRows * pitch;
        }

        /** For the patch that drives the codes and the one that they stamp. */
        long sharedBytes(DType dtype) {
            return 2 * patchSize() * dtype.bytes();
        }

        List<Integer> struct() {
            return List.of(tileRows, down, across, patchRows, pitch);
        }
    }

    /** The kernels take square filters on images. */
    static boolean suits(FilterBank bank) {
        return bank.axes() == 2 && bank.window().height() == bank.window().width();
    }

    private static int side(FilterBank bank) {
        return bank.window().width();
    }

    /** The tallest tiles whose patches fit, or nothing if the filters are too large for any. */
    static Optional<Tiling> tiling(FilterBank bank, DType dtype) {
        return IntStream.iterate(MOST_TILE_ROWS, most -> most > 0, most -> most / 2)
                .map(most -> Counts.evenSize(bank.height(), most))
                .mapToObj(rows -> new Tiling(
                        rows,
                        Math.ceilDiv(bank.height(), rows),
                        Math.ceilDiv(bank.width(), RUN_PIXELS),
                        rows + side(bank) - 1,
                        Counts.roundUp(RUN_PIXELS + side(bank) - 1, 4),
                        bank.channels()))
                .filter(tiling -> tiling.sharedBytes(dtype) <= MOST_SHARED_BYTES)
                .findFirst();
    }

    CudaCodeStep(CudaDevice device, FilterBank bank, Scratch memory) {
        this.device = device;
        tiling = tiling(bank, device.dtype).orElseThrow();
        this.memory = memory;
        geometry = geometry(bank);
        int side = side(bank);
        int length = side * side * bank.channels();
        View byFilter = memory.copyOf(Tensor.table(
                Counts.roundUp(bank.count(), Grid.WARP),
                Counts.roundUp(length, 2 * Grid.WARP),
                (filter, tap) -> filter < bank.count() && tap < length
                        ? bank.filters().get(filter, tap / side % side, tap % side, tap / side / side)
                        : 0));
        View byTap = memory.matrix(/* rows= */ byFilter.columns(), /* columns= */ byFilter.rows());
        device.transpose(byFilter, byTap);
        int[] places = IntStream.range(0, byFilter.columns())
                .map(tap -> tap < length
                        ? (tap / side / side * tiling.patchRows + tap / side % side) * tiling.pitch + tap % side
                        : -1)
                .toArray();
        taps = List.of(byTap, byFilter, memory.copyOf(places));
    }

    private static List<Integer> geometry(FilterBank bank) {
        return List.of(
                bank.height(),
                bank.width(),
                bank.canvas().extent(0),
                bank.canvas().extent(1),
                bank.channels(),
                side(bank),
                bank.count());
    }

    @Override
    public void run(View drive, double threshold, boolean signed, View codes, View synthesis, View measures) {
        try (Scratch scratch = new Scratch(device)) {
            View changes = scratch.matrix(codes.rows(), tiling.down * tiling.across);
            View sizes = scratch.matrix(changes.rows(), changes.columns());
            Memory patches = scratch.values(changes.size() * tiling.patchSize());
            device.kernels.run(
                    "stepCodes",
                    new Grid(changes.size(), Grid.WARP, (int) tiling.sharedBytes(device.dtype)),
                    geometry,
                    tiling.struct(),
                    taps,
                    drive,
                    threshold,
                    signed,
                    codes,
                    patches,
                    changes.start(),
                    sizes.start());
            device.kernels.run("joinPatches", Grid.visiting(synthesis), geometry, tiling.struct(), patches, synthesis);
            device.reduceRows(Reduction.SUM, changes, measures.columns(0, 1));
            device.reduceRows(Reduction.SUM, sizes, measures.columns(1, 1));
        }
    }

    static void filterGradient(CudaDevice device, FilterBank bank, View codes, View canvases, View out) {
        int lines = codes.rows() * bank.height();
        int parts = Math.min(lines, Grid.parts(lines * bank.width(), out.size()));
        try (Scratch scratch = new Scratch(device)) {
            Memory totals = scratch.doubles((long) parts * out.size());
            device.kernels.run(
                    "filterGradientParts",
                    Grid.visiting(parts, out.size()),
                    geometry(bank),
                    codes,
                    canvases,
                    parts,
                    totals);
            device.kernels.run("joinParts", Grid.visiting(out), Reduction.SUM, parts, totals, out);
        }
    }

    @Override
    public void close() {
        memory.close();
    }
}
