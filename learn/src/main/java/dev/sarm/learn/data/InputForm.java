package dev.sarm.learn.data;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.spi.Counts;
import dev.sarm.tensor.Shape;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a model takes, so that a file can be read to match it.
 *
 * @param shape of one sample; grey images have a last axis of 1
 * @param columns the name of each feature, or none
 * @param white for images, the value that stands for white; 0 if they hold negative values, and so are not brightness
 */
public record InputForm(Shape shape, List<String> columns, double white) {
    /** The white of pictures that are read with no model in mind. */
    public static final double USUAL_WHITE = 255;

    private static final int MEASURED_VALUES = 1 << 18;

    public InputForm {
        shape = shape.rank() == 2 ? Shape.of(shape.extent(0), shape.extent(1), 1) : shape;
        columns = List.copyOf(columns);
        require(
                columns.isEmpty() || columns.size() == shape.size(),
                "%s names do not fit samples of %s",
                columns.size(),
                shape);
    }

    /** Samples of this shape, about which nothing else is known. */
    public static InputForm of(Shape shape) {
        return new InputForm(shape, List.of(), USUAL_WHITE);
    }

    /** White is the least of 1, 255 and 65,535 that some samples from all over the data stay within. */
    static InputForm measure(Samples samples) {
        if (samples.shape().rank() < 2) {
            return of(samples.shape());
        }
        int count = Math.min(
                samples.count(),
                Counts.pieces(MEASURED_VALUES, Math.max(1, samples.shape().size())));
        DoubleSummaryStatistics range = Arrays.stream(samples.read(IntStream.range(0, count)
                                .map(i -> (int) ((long) i * samples.count() / count))
                                .toArray())
                        .toDoubleArray())
                .summaryStatistics();
        double white =
                range.getMin() < 0 ? 0 : range.getMax() <= 1 ? 1 : range.getMax() <= USUAL_WHITE ? USUAL_WHITE : 65_535;
        return new InputForm(samples.shape(), List.of(), white);
    }
}
