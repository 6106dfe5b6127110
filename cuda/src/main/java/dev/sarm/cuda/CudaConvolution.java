package dev.sarm.cuda;

import dev.sarm.ops.Convolution;
import dev.sarm.ops.Pooling;
import dev.sarm.ops.Reduction;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Kernel;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Optional;

/** A {@link Convolution} on as many images, and as many filters, at a time as make a block of codes. */
final class CudaConvolution implements Kernel.OnRows {
    // As in convolution.cuh.
    private static final int TILE_PIXELS = 128;
    private static final int TILE_FILTERS = 64;
    private static final int TILE_TAPS = 16;

    private final CudaDevice device;
    private final Convolution convolution;
    private final Scratch memory;
    private final int height;
    private final int width;
    private final int count;
    private final View filters;
    private final Optional<View> normFilters;
    private final View thresholds;
    private final List<Object> down;
    private final List<Object> across;

    CudaConvolution(CudaDevice device, Convolution convolution, Scratch memory) {
        this.device = device;
        this.convolution = convolution;
        this.memory = memory;
        height = convolution.input().extent(0);
        width = convolution.input().extent(1);
        count = convolution.filters().shape().extent(0);
        filters = asColumns(convolution.filters());
        normFilters = Optional.of(convolution.normFilters())
                .filter(bank -> bank.shape().size() > 0)
                .map(this::asColumns);
        thresholds = memory.zeros(1, filters.columns());
        device.upload(convolution.thresholds().values(), thresholds.columns(0, count));
        down = windows(convolution.pooling().rows());
        across = windows(convolution.pooling().columns());
    }

    private View asColumns(Tensor bank) {
        try (Scratch scratch = new Scratch(device)) {
            View rows = scratch.copyOf(bank);
            View columns =
                    memory.zeros(Counts.roundUp(rows.columns(), TILE_TAPS), Counts.roundUp(rows.rows(), TILE_FILTERS));
            device.transpose(rows, columns.block(0, rows.columns(), 0, rows.rows()));
            return columns;
        }
    }

    /** The struct {@code Windows}. */
    private List<Object> windows(List<Pooling.Window> windows) {
        int[] firstWeights = new int[windows.size() + 1];
        for (int i = 0; i < windows.size(); i++) {
            firstWeights[i + 1] = firstWeights[i] + windows.get(i).weights().size();
        }
        double[] weights = windows.stream()
                .flatMap(window -> window.weights().stream())
                .mapToDouble(Double::doubleValue)
                .toArray();
        return List.of(
                memory.copyOf(windows.stream().mapToInt(Pooling.Window::start).toArray()),
                memory.copyOf(firstWeights),
                memory.copyOf(Tensor.of(weights, weights.length)).start(),
                windows.size());
    }

    @Override
    public void run(View input, View output) {
        int room = device.blockRows(height * width);
        int group = Math.min(count, Math.max(TILE_FILTERS, room / TILE_FILTERS * TILE_FILTERS));
        int size = Counts.evenSize(input.rows(), room / Counts.roundUp(group, 4));
        for (int first = 0, rows; first < input.rows(); first += rows) {
            rows = Math.min(size, input.rows() - first);
            run(input.rows(first, rows), group, output.rows(first, rows));
        }
    }

    private void run(View input, int group, View output) {
        int pixels = input.rows() * height * width;
        List<Object> images = List.of(input, height, width, convolution.input().extent(2), convolution.side());
        try (Scratch scratch = new Scratch(device)) {
            Memory norms = normFilters
                    .map(bank -> norms(images, pixels, bank, scratch))
                    .orElse(Kernels.NULL);
            View room = scratch.matrix(pixels, Counts.roundUp(group, 4));
            for (int first = 0; first < count; first += group) {
                View codes = room.columns(0, Math.min(group, count - first));
                View bank = filters.columns(first, Counts.roundUp(codes.columns(), TILE_FILTERS));
                device.kernels.run(
                        "thresholdResponses",
                        tiles(pixels, bank),
                        images,
                        bank,
                        thresholds.start().plus(first),
                        norms,
                        convolution.normShare(),
                        codes);
                device.kernels.run(
                        "pool",
                        Grid.visiting(output.size() / count, Math.ceilDiv(codes.columns(), 4)),
                        codes,
                        height,
                        width,
                        down,
                        across,
                        convolution.pooling().maximum(),
                        convolution.rootOffset().orElse(-1),
                        count,
                        output.columns(first, output.columns() - first));
            }
        }
    }

    private Memory norms(List<Object> images, int pixels, View bank, Scratch scratch) {
        View parts = scratch.matrix(pixels, bank.columns() / TILE_FILTERS);
        device.kernels.run("measureResponses", tiles(pixels, bank), images, bank, parts);
        if (parts.columns() == 1) {
            return parts.start();
        }
        View norms = scratch.matrix(pixels, 1);
        device.reduceRows(Reduction.NORM, parts, norms);
        return norms.start();
    }

    private static Grid tiles(int pixels, View bank) {
        return new Grid(Math.ceilDiv(pixels, TILE_PIXELS) * (bank.columns() / TILE_FILTERS), TILE_PIXELS);
    }

    @Override
    public void close() {
        memory.close();
    }
}
