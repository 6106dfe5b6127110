package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.array.NpyWriter;
import dev.sarm.learn.coding.ConvLasso;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Recording;
import dev.sarm.learn.data.Samples;
import dev.sarm.ops.Boundary;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Rebuilds recordings from stored codes, a stretch at a time. */
final class RecordingReconstruction {
    private static final int BATCH_VALUES = 1 << 20;

    /** Whether the codes have a row for each step of one recording, and not one for each recording. */
    private final boolean single;

    private final int filters;
    private final Samples rebuilt;

    RecordingReconstruction(Dictionary dictionary, Samples codes, Boundary boundary) {
        filters = dictionary.size();
        Shape shape = codes.shape();
        single = shape.equals(Shape.of(filters));
        require(
                shape.rank() == 1 ? shape.size() % filters == 0 : shape.rank() == 2 && shape.extent(1) == filters,
                "each code is %s, which does not suit %s filters along one axis",
                shape,
                filters);
        ConvLasso coder = ConvLasso.withLambda(0).boundary(boundary);
        rebuilt = Recording.asSamples(
                single ? 1 : codes.count(),
                index -> coder.reconstruct(dictionary, single ? Recording.of(codes) : steps(codes.recording(index))));
    }

    /** A sparse file holds each recording's codes flat. */
    private Recording steps(Recording codes) {
        return codes.channels() == filters
                ? codes
                : new Recording(
                        codes.length() / filters,
                        filters,
                        (first, count) -> codes.read(first * filters, count * filters));
    }

    int count() {
        return rebuilt.count();
    }

    Recording get(int index) {
        return rebuilt.recording(index);
    }

    void requireFits(Samples originals) {
        require(
                originals.count() == count() && originals.shape().equals(rebuilt.shape()),
                "the codes are for %s recordings of %s, but DATA has %s of %s",
                count(),
                rebuilt.shape(),
                originals.count(),
                originals.shape());
    }

    /** Writes something of each recording's length, with a step of this shape. */
    void write(Path file, DType dtype, Shape step, IntFunction<Recording> source) throws IOException {
        int length = rebuilt.shape().extent(0);
        NpyWriter.write(
                file,
                dtype,
                single ? length : count(),
                single ? step : step.times(length),
                out -> forEachStretch(source, values -> {
                    Tensor stored = Tensor.of(dtype, values, values.length);
                    require(stored.firstNonFinite() < 0, "a recording overflows %s", dtype);
                    out.accept(stored);
                }));
    }

    Shape step() {
        return rebuilt.shape().rowShape();
    }

    double rootMeanSquare(IntFunction<Recording> source) {
        double[] squares = {0};
        forEachStretch(
                source,
                values -> squares[0] +=
                        Arrays.stream(values).map(value -> value * value).sum());
        return Math.sqrt(squares[0] / count() / rebuilt.shape().size());
    }

    /** The norm at each step. */
    static Recording norms(Recording recording) {
        int channels = recording.channels();
        return new Recording(recording.length(), 1, (first, count) -> {
            double[] values = recording.read(first, count);
            return IntStream.range(0, count)
                    .mapToDouble(step -> Arrays.stream(values, step * channels, (step + 1) * channels)
                            .reduce(0, Math::hypot))
                    .toArray();
        });
    }

    private void forEachStretch(IntFunction<Recording> source, Consumer<double[]> consumer) {
        int size = Math.ceilDiv(BATCH_VALUES, filters + step().size());
        for (int index = 0; index < count(); index++) {
            Recording recording = source.apply(index);
            for (int first = 0; first < recording.length(); first += size) {
                consumer.accept(recording.read(first, Math.min(size, recording.length() - first)));
            }
        }
    }
}
