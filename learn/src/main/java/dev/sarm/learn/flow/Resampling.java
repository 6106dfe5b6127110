package dev.sarm.learn.flow;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Samples;
import dev.sarm.ops.Pooling;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Changes the size of images with a triangular filter: bilinear when it enlarges, and free of aliasing when it shrinks.
 */
public final class Resampling {
    private final Shape source;
    private final Shape target;
    private final List<Pooling.Window> rows;
    private final List<Pooling.Window> columns;
    private final double[][] columnWeights;

    /**
     * Between images of (height, width, channels).
     *
     * @param zoom how much larger the middle of the picture becomes; below 1, the edges are repeated
     */
    public Resampling(Shape source, int height, int width, double zoom) {
        this.source = source;
        target = Shape.of(height, width, source.extent(2));
        rows = windows(source.extent(0), height, zoom);
        columns = windows(source.extent(1), width, zoom);
        columnWeights = columns.stream()
                .map(window -> window.weights().stream()
                        .mapToDouble(Double::doubleValue)
                        .toArray())
                .toArray(double[][]::new);
    }

    /** What each pixel of the result averages, along one axis. */
    public static List<Pooling.Window> windows(int from, int to, double zoom) {
        double step = (double) from / to / zoom;
        double reach = Math.max(1, step);
        return IntStream.range(0, to)
                .mapToObj(index -> {
                    double centre = Math.max(0, Math.min(from - 1, (index - (to - 1) / 2.0) * step + (from - 1) / 2.0));
                    return Pooling.Window.averaging(from, centre, reach, distance -> 1 - Math.abs(distance) / reach);
                })
                .toList();
    }

    /** Resamples one image, which the function hands out a row at a time, into a buffer from the given index on. */
    public void apply(IntFunction<double[]> sourceRows, Buffer out, int index) {
        int channels = target.extent(2);
        int length = target.rowShape().size();
        Map<Integer, double[]> narrowed = new HashMap<>();
        for (int y = 0; y < rows.size(); y++) {
            Pooling.Window window = rows.get(y);
            narrowed.keySet().removeIf(row -> row < window.start());
            double[] sum = new double[length];
            for (int row = window.start(); row < window.end(); row++) {
                double weight = window.weights().get(row - window.start());
                double[] line = narrowed.computeIfAbsent(row, key -> narrow(sourceRows.apply(key), channels));
                for (int i = 0; i < length; i++) {
                    sum[i] += weight * line[i];
                }
            }
            Buffers.copy(DoubleBuffer.wrap(sum), 0, out, index + y * length, length);
        }
    }

    private double[] narrow(double[] line, int channels) {
        double[] out = new double[columns.size() * channels];
        for (int x = 0; x < columns.size(); x++) {
            double[] weights = columnWeights[x];
            for (int channel = 0; channel < channels; channel++) {
                double sum = 0;
                for (int i = 0, at = columns.get(x).start() * channels + channel;
                        i < weights.length;
                        i++, at += channels) {
                    sum += weights[i] * line[at];
                }
                out[x * channels + channel] = sum;
            }
        }
        return out;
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
                                out,
                                image * target.size())));
    }
}
