package dev.sarm.learn.signal;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.spi.ScratchPool;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.function.Consumer;

/** The products of the filters with a signal, by FFTs of short blocks on a backend, and with each other. */
final class Responses {
    /** A block is at least so many filters long, of which one is lost to the overlap. */
    private static final int BLOCK_FILTERS = 4;

    private static final int LEAST_BLOCK = 512;

    /** The steps in one transform. */
    final int size;

    /** How many of those get their responses from it. */
    final int hop;

    private final Workspace workspace;
    private final Waveforms filters;
    private final Transform correlation;
    private final ScratchPool<Buffers> buffers = new ScratchPool<>(Buffers::new);

    /** For each filter, its products with every filter that begins 0, 1, 2 and so on steps later. */
    private final double[][] overlaps;

    /** The workspace is in float64, so that neither an offset nor nearly equal shifts of a filter drown in rounding. */
    Responses(Workspace workspace, Waveforms filters) {
        this.workspace = workspace;
        this.filters = filters;
        long bytes = (long) Double.BYTES
                * filters.count
                * filters.length
                * (filters.count + 4L * BLOCK_FILTERS * filters.channels);
        require(
                bytes <= workspace.heapBudget(),
                "%s filters of %s steps need %s MB for their products, more than the memory budget; raise -Xmx",
                filters.count,
                filters.length,
                bytes >> 20);
        size = Math.max(LEAST_BLOCK, Integer.highestOneBit(2 * BLOCK_FILTERS * filters.length - 1));
        hop = size - filters.length + 1;
        correlation = workspace.convolutional().prepareCorrelation(filters.filters(), size);
        overlaps = new double[filters.count][filters.count * filters.length];
        workspace.parallel(filters.count, this::findOverlaps);
        require(
                Arrays.stream(overlaps).flatMapToDouble(Arrays::stream).allMatch(Double::isFinite),
                "the filters are so large that their squares overflow");
    }

    private void findOverlaps(int filter) {
        double[] alone = new double[filters.length * filters.channels];
        filters.add(1, filter, 0, alone);
        of(alone, 0, responses -> {
            for (int other = 0; other < filters.count; other++) {
                System.arraycopy(responses, other * size, overlaps[filter], other * filters.length, filters.length);
            }
        });
    }

    /** The product of one filter with another that begins so many steps later, which is 0 or more. */
    double overlap(int earlier, int later, int lag) {
        return lag < filters.length ? overlaps[earlier][later * filters.length + lag] : 0;
    }

    double squaredNorm(int filter) {
        return overlap(filter, filter, 0);
    }

    /** Lends out the responses at {@link #hop} rows of a signal from the first on, with a stride of {@link #size} for each filter. */
    void of(double[] signal, int first, Consumer<double[]> consumer) {
        buffers.use(own -> {
            int channels = filters.channels;
            int rows = Math.min(size, signal.length / channels - first);
            for (int channel = 0; channel < channels; channel++) {
                for (int row = 0; row < rows; row++) {
                    own.planes[channel * size + row] = signal[(first + row) * channels + channel];
                }
                Arrays.fill(own.planes, channel * size + rows, (channel + 1) * size, 0);
            }
            workspace.upload(DoubleBuffer.wrap(own.planes), own.in);
            correlation.apply(own.in, own.out);
            workspace.download(own.out, DoubleBuffer.wrap(own.responses), 0);
            consumer.accept(own.responses);
        });
    }

    private final class Buffers {
        final Matrix in = workspace.zeros(1, filters.channels * size);
        final Matrix out = workspace.zeros(1, filters.count * size);
        final double[] planes = new double[filters.channels * size];
        final double[] responses = new double[filters.count * size];
    }
}
