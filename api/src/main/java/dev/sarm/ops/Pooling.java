package dev.sarm.ops;

import static dev.sarm.tensor.InvalidInputException.require;

import java.util.List;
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

        /** The first position past the window. */
        public int end() {
            return start + weights.size();
        }
    }
}
