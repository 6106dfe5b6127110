package dev.sarm.ops;

import static dev.sarm.tensor.InvalidInputException.require;

import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Separable pooling: output (y, x) combines the inputs under row window y and column window x, each times the product
 * of its two weights.
 *
 * @param maximum whether to take the largest weighted input, and not their sum
 */
public record Pooling(boolean maximum, List<Window> rows, List<Window> columns) {
    public Pooling {
        rows = List.copyOf(rows);
        columns = List.copyOf(columns);
        require(!rows.isEmpty() && !columns.isEmpty(), "pooling needs a window along each axis");
    }

    /** Keeps every pixel of a map as it is. */
    public static Pooling none(int height, int width) {
        return new Pooling(false, singles(height), singles(width));
    }

    /** The same windows, on maps that have so many more pixels before the first along both axes. */
    public Pooling shifted(int by) {
        UnaryOperator<List<Window>> shift = windows -> windows.stream()
                .map(window -> new Window(window.start + by, window.weights))
                .toList();
        return new Pooling(maximum, shift.apply(rows), shift.apply(columns));
    }

    private static List<Window> singles(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> new Window(i, List.of(1.0)))
                .toList();
    }

    /** Consecutive positions from {@code start} on, with one non-negative weight each. */
    public record Window(int start, List<Double> weights) {
        public Window {
            weights = List.copyOf(weights);
            require(start >= 0 && !weights.isEmpty(), "a pooling window needs a start of 0 or more, and a weight");
            require(weights.stream().allMatch(weight -> weight >= 0), "pooling weights must not be negative");
        }

        /** A weighted mean of the positions below {@code extent} within reach of a centre. The weight is a function of the distance. */
        public static Window averaging(int extent, double centre, double reach, DoubleUnaryOperator weight) {
            int start = (int) Math.max(0, Math.ceil(centre - reach));
            double[] weights = IntStream.rangeClosed(start, (int) Math.min(extent - 1, Math.floor(centre + reach)))
                    .mapToDouble(position -> Math.max(0, weight.applyAsDouble(position - centre)))
                    .toArray();
            double total = Arrays.stream(weights).sum();
            return new Window(
                    start, Arrays.stream(weights).mapToObj(each -> each / total).toList());
        }

        /** The first position past the window. */
        public int end() {
            return start + weights.size();
        }
    }
}
