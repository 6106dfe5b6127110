package dev.sarm.ops;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;

/**
 * A correlation with its threshold and pooling, which a backend runs as one kernel:
 *
 * <pre>
 * z   = relu(x ⋆ filters − thresholds − normShare · ‖x ⋆ normFilters‖)
 * out = pool(z), or √(pool(z) + rootOffset) − √rootOffset
 * </pre>
 *
 * The norm runs over the norm filters at each pixel. Images are extended with zeros, and a filter of side s is centred
 * at (s − 1) / 2, rounded down.
 *
 * @param input the (height, width, channels) of one image
 * @param filters (count, s, s, channels)
 * @param thresholds one for each filter
 * @param normFilters (count, s, s, channels); the count may be 0
 * @param rootOffset present to take the square root; the offset bounds its slope, so rounding errors stay small
 * @param rectified false for a {@link #linear} one, in which z is the correlation alone
 */
public record Convolution(
        Shape input,
        Tensor filters,
        Tensor thresholds,
        Tensor normFilters,
        double normShare,
        Pooling pooling,
        OptionalDouble rootOffset,
        boolean rectified) {

    public Convolution {
        Shape bank = filters.shape();
        require(input.rank() == 3 && input.size() > 0, "images must be (height, width, channels), not %s", input);
        require(
                bank.rank() == 4 && bank.size() > 0 && bank.extent(1) == bank.extent(2),
                "filters must be (count, side, side, channels), not %s",
                bank);
        require(bank.extent(3) == input.extent(2), "filters %s and images %s differ in their channels", bank, input);
        require(
                thresholds.shape().equals(Shape.of(bank.extent(0))),
                "filters %s need one threshold each, not %s",
                bank,
                thresholds.shape());
        require(
                normFilters.shape().rowShape().equals(bank.rowShape()),
                "norm filters %s do not match filters %s",
                normFilters.shape(),
                bank);
        require(
                fits(pooling.rows(), input.extent(0)) && fits(pooling.columns(), input.extent(1)),
                "a pooling window lies outside images %s",
                input);
        require(rootOffset.orElse(0) >= 0, "the offset under the square root must not be negative");
        require(
                rectified
                        || (!pooling.maximum()
                                && rootOffset.isEmpty()
                                && normShare == 0
                                && Arrays.stream(thresholds.toDoubleArray()).allMatch(threshold -> threshold == 0)),
                "a linear convolution has no thresholds, no maximum and no root");
    }

    /** A rectified one. */
    public Convolution(
            Shape input,
            Tensor filters,
            Tensor thresholds,
            Tensor normFilters,
            double normShare,
            Pooling pooling,
            OptionalDouble rootOffset) {
        this(input, filters, thresholds, normFilters, normShare, pooling, rootOffset, true);
    }

    /** Correlation and pooling by sums. */
    public static Convolution linear(Shape input, Tensor filters, Pooling pooling) {
        int count = filters.shape().extent(0);
        Tensor zeros = Tensor.of(new double[count], count);
        return new Convolution(input, filters, zeros, filters.rows(0, 0), 0, pooling, OptionalDouble.empty(), false);
    }

    /** Correlation, one threshold for all filters, ReLU and pooling. */
    public static Convolution of(Shape input, Tensor filters, double threshold, Pooling pooling) {
        double[] thresholds = new double[filters.shape().extent(0)];
        Arrays.fill(thresholds, threshold);
        return new Convolution(
                input,
                filters,
                Tensor.of(thresholds, thresholds.length),
                filters.rows(0, 0),
                0,
                pooling,
                OptionalDouble.empty());
    }

    private static boolean fits(List<Pooling.Window> windows, int extent) {
        return windows.stream().allMatch(window -> window.start() < extent && window.end() <= extent);
    }

    /** The side of each filter. */
    public int side() {
        return filters.shape().extent(1);
    }

    /** The (height, width, filters) of one output. */
    public Shape output() {
        return Shape.of(
                pooling.rows().size(), pooling.columns().size(), filters.shape().extent(0));
    }
}
