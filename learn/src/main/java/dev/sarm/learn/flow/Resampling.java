package dev.sarm.learn.flow;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Samples;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.Pooling;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/**
 * Changes the size of images with a triangular filter: bilinear when it enlarges, and free of aliasing when it shrinks.
 */
public final class Resampling {
    private final Shape source;
    private final Shape target;
    private final Taps rows;

    /** For each value of a line of the result, where its first tap lies in the source's line, and the weight of each tap. */
    private final int[] firstTaps;

    private final double[][] tapWeights;

    /**
     * Between images of (height, width, channels).
     *
     * @param zoom how much larger the middle of the picture becomes; below 1, the edges are repeated
     */
    public Resampling(Shape source, int height, int width, double zoom) {
        this.source = source;
        target = Shape.of(height, width, source.extent(2));
        rows = new Taps(source.extent(0), height, zoom);
        Taps columns = new Taps(source.extent(1), width, zoom);
        int channels = source.extent(2);
        firstTaps = new int[width * channels];
        tapWeights = new double[columns.longest][firstTaps.length];
        for (int x = 0; x < width; x++) {
            int start = Math.min(columns.starts[x], source.extent(1) - columns.longest);
            for (int channel = 0; channel < channels; channel++) {
                firstTaps[x * channels + channel] = start * channels + channel;
                for (int tap = 0; tap < columns.weights[x].length; tap++) {
                    tapWeights[columns.starts[x] - start + tap][x * channels + channel] = columns.weights[x][tap];
                }
            }
        }
    }

    /** What each pixel of the result averages, along one axis. */
    private static List<Pooling.Window> windows(int from, int to) {
        Taps taps = new Taps(from, to, 1);
        return IntStream.range(0, to)
                .mapToObj(index -> new Pooling.Window(
                        taps.starts[index],
                        Arrays.stream(taps.weights[index]).boxed().toList()))
                .toList();
    }

    /** The windows as plain arrays, since each picture of a folder may need its own. */
    private static final class Taps {
        final int[] starts;
        final double[][] weights;
        int longest;

        Taps(int from, int to, double zoom) {
            starts = new int[to];
            weights = new double[to][];
            double step = (double) from / to / zoom;
            double reach = Math.max(1, step);
            for (int index = 0; index < to; index++) {
                double centre = Math.max(0, Math.min(from - 1, (index - (to - 1) / 2.0) * step + (from - 1) / 2.0));
                starts[index] = (int) Math.max(0, Math.floor(centre - reach) + 1);
                int end = (int) Math.min(from, Math.ceil(centre + reach));
                weights[index] = triangle(starts[index] - centre, end - starts[index], reach);
                longest = Math.max(longest, weights[index].length);
            }
        }

        private static double[] triangle(double first, int count, double reach) {
            double[] weights = new double[count];
            double total = 0;
            for (int tap = 0; tap < count; tap++) {
                weights[tap] = Math.max(0, reach - Math.abs(first + tap));
                total += weights[tap];
            }
            for (int tap = 0; tap < count; tap++) {
                weights[tap] /= total;
            }
            return weights;
        }
    }

    /** The same change of size, as a layer. */
    public static Layer layer(Shape source, int height, int width) {
        int channels = source.extent(2);
        return height == source.extent(0) && width == source.extent(1)
                ? Layer.identity(source)
                : Layer.of(Convolution.linear(
                        source,
                        Tensor.table(channels, channels, (out, in) -> out == in ? 1 : 0)
                                .reshape(channels, 1, 1, channels),
                        new Pooling(false, windows(source.extent(0), height), windows(source.extent(1), width))));
    }

    /** Resamples one image, which is taken and handed out a row at a time. Each row overwrites the last. */
    public void apply(IntFunction<double[]> sourceRows, ObjIntConsumer<double[]> targetRows) {
        // Rows are combined first, since that loop is vectorised and leaves fewer for the one that is not.
        double[][] recent = new double[rows.longest][source.rowShape().size()];
        double[] sum = new double[recent[0].length];
        double[] line = new double[target.rowShape().size()];
        for (int y = 0, unread = 0; y < rows.starts.length; y++) {
            Arrays.fill(sum, 0);
            for (int tap = 0; tap < rows.weights[y].length; tap++) {
                int row = rows.starts[y] + tap;
                if (row >= unread) {
                    System.arraycopy(sourceRows.apply(row), 0, recent[row % recent.length], 0, sum.length);
                    unread = row + 1;
                }
                add(rows.weights[y][tap], recent[row % recent.length], sum);
            }
            narrow(sum, line);
            targetRows.accept(line, y);
        }
    }

    private static void add(double weight, double[] row, double[] sum) {
        for (int i = 0; i < sum.length; i++) {
            sum[i] += weight * row[i];
        }
    }

    /** A window has too few taps to pay for a loop of its own, so each pair of taps has a loop along the whole line. */
    private void narrow(double[] row, double[] out) {
        Arrays.fill(out, 0);
        int step = target.extent(2);
        int tap = 0;
        for (; tap + 1 < tapWeights.length; tap += 2) {
            addGathered(tapWeights[tap], tapWeights[tap + 1], row, tap * step, (tap + 1) * step, out);
        }
        if (tap < tapWeights.length) {
            addGathered(tapWeights[tap], row, tap * step, out);
        }
    }

    private void addGathered(double[] first, double[] second, double[] row, int shift, int nextShift, double[] out) {
        for (int i = 0; i < out.length; i++) {
            out[i] = out[i] + first[i] * row[firstTaps[i] + shift] + second[i] * row[firstTaps[i] + nextShift];
        }
    }

    private void addGathered(double[] weights, double[] row, int shift, double[] out) {
        for (int i = 0; i < out.length; i++) {
            out[i] += weights[i] * row[firstTaps[i] + shift];
        }
    }

    /** A view of images that resamples them as they are read. */
    public Samples of(Samples images) {
        require(images.shape().size() == source.size(), "the images are %s, not %s", images.shape(), source);
        return new Samples() {
            @Override
            public int count() {
                return images.count();
            }

            @Override
            public Shape shape() {
                return target;
            }

            @Override
            public OptionalDouble aspectRatio(int position) {
                return images.aspectRatio(position);
            }

            @Override
            public Tensor read(int[] positions) {
                return apply(images.read(positions));
            }

            @Override
            public Tensor readFinite(int[] positions, DType dtype) {
                return apply(images.readFinite(positions, dtype));
            }
        };
    }

    private Tensor apply(Tensor images) {
        int count = images.shape().extent(0);
        int height = source.extent(0);
        Tensor lines = images.reshape(count * height, source.rowShape().size());
        return Tensor.build(
                images.dtype(),
                target.times(count),
                out -> IntStream.range(0, count)
                        .forEach(image -> apply(
                                row -> lines.rows(image * height + row, 1).toDoubleArray(),
                                (line, y) -> Buffers.copy(
                                        DoubleBuffer.wrap(line),
                                        0,
                                        out,
                                        image * target.size() + y * line.length,
                                        line.length))));
    }
}
