package dev.sarm.ops;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;

/**
 * The operator F of convolutional sparse coding, for images of one size. It stamps each filter, times its code at pixel
 * q, on a canvas with the filter's top left corner at q, wrapping around the canvas.
 *
 * <p>With circular borders the canvas is the image. With padded ones it is large enough that nothing wraps, and holds
 * the image at {@link #margin} amid zeros.
 *
 * @param filters (count, s, s, channels)
 */
public record FilterBank(Tensor filters, int height, int width, Boundary boundary) {
    public FilterBank {
        Shape bank = filters.shape();
        require(
                bank.rank() == 4 && bank.size() > 0 && bank.extent(1) == bank.extent(2),
                "filters must be (count, side, side, channels), not %s",
                bank);
        require(
                height >= bank.extent(1) && width >= bank.extent(1),
                "images of (%s, %s) are smaller than the filters of %s",
                height,
                width,
                bank.rowShape());
    }

    /** For filters and an image that may each leave out a single channel. */
    public static FilterBank of(Tensor filters, Shape image, Boundary boundary) {
        Shape bank = filters.shape();
        require(
                bank.rank() == 3 || bank.rank() == 4,
                "filters must be (count, side, side) or (count, side, side, channels), not %s",
                bank);
        int channels = bank.rank() == 4 ? bank.extent(3) : 1;
        require(
                (image.rank() == 2 && channels == 1) || (image.rank() == 3 && image.extent(2) == channels),
                "each image is %s, but each filter is %s; both need a height, a width and the same channels",
                image,
                bank.rowShape());
        return new FilterBank(
                filters.reshape(bank.extent(0), bank.extent(1), bank.extent(2), channels),
                image.extent(0),
                image.extent(1),
                boundary);
    }

    public int count() {
        return filters.shape().extent(0);
    }

    public int side() {
        return filters.shape().extent(1);
    }

    public int channels() {
        return filters.shape().extent(3);
    }

    /** One image's codes: (height, width, filters). */
    public Shape codes() {
        return Shape.of(height, width, count());
    }

    /** (height, width, channels). */
    public Shape canvas() {
        return Shape.of(extended(height), extended(width), channels());
    }

    /** Where the image starts on the canvas, along both axes. */
    public int margin() {
        return boundary == Boundary.PADDED ? (side() - 1) / 2 : 0;
    }

    /** The least even length of at least extent + 2 (s − 1) that has no prime factor above 7. */
    private int extended(int extent) {
        if (boundary == Boundary.CIRCULAR) {
            return extent;
        }
        for (int length = (extent + 2 * side() - 1) / 2 * 2; ; length += 2) {
            int rest = length;
            for (int factor = 2; factor <= 7; factor++) {
                while (rest % factor == 0) {
                    rest /= factor;
                }
            }
            if (rest == 1) {
                return length;
            }
        }
    }
}
