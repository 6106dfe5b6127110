package dev.sarm.ops;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;

/**
 * The operator F of convolutional sparse coding, for images or volumes of one size. It stamps each filter, times its code
 * at pixel q, on a canvas with the filter's first corner at q, wrapping around the canvas.
 *
 * <p>With circular borders the canvas is the image. With padded ones it is large enough that nothing wraps, and holds
 * the image at {@link #margins} amid zeros.
 *
 * @param filters (count, height, width, channels), or (count, depth, height, width, channels) for volumes
 * @param image the pixels of one image or volume
 */
public record FilterBank(Tensor filters, Extents image, Boundary boundary) {
    public FilterBank {
        Shape bank = filters.shape();
        require(
                (bank.rank() == 5 || (bank.rank() == 4 && image.depth() == 1)) && bank.size() > 0,
                "filters must be (count, height, width, channels), with a depth before the height for volumes, not %s",
                bank);
        int axes = bank.rank() - 2;
        require(
                image.holds(Extents.of(bank.rowShape(), axes)),
                "%ss of %s are smaller than the filters of %s",
                noun(axes),
                image.shape(axes),
                bank.rowShape());
    }

    /** For filters and an image that may each leave out a single channel. */
    public static FilterBank of(Tensor filters, Shape image, Boundary boundary) {
        return of(filters, image, 2, boundary);
    }

    /** As for an image, along 2 or 3 axes. */
    public static FilterBank of(Tensor filters, Shape image, int axes, Boundary boundary) {
        require(axes == 2 || axes == 3, "a bank of filters moves along 2 or 3 axes, not %s", axes);
        Shape bank = filters.shape();
        String names = axes == 3 ? "depth, height, width" : "height, width";
        require(
                bank.rank() == axes + 1 || bank.rank() == axes + 2,
                "filters along %s axes must be (count, %s) or (count, %s, channels), not %s",
                axes,
                names,
                names,
                bank);
        int channels = bank.rank() == axes + 2 ? bank.extent(axes + 1) : 1;
        require(
                (image.rank() == axes && channels == 1) || (image.rank() == axes + 1 && image.extent(axes) == channels),
                "each %s is %s, but each filter is %s; both need a %s and the same channels",
                noun(axes),
                image,
                bank.rowShape(),
                names.replace(", ", ", a "));
        Shape filter = Extents.of(bank.rowShape(), axes).shape(axes, channels);
        return new FilterBank(
                filters.reshape(filter.times(bank.extent(0)).extents()), Extents.of(image, axes), boundary);
    }

    private static String noun(int axes) {
        return axes == 3 ? "volume" : "image";
    }

    /** 2 for images and 3 for volumes. */
    public int axes() {
        return filters.shape().rank() - 2;
    }

    public int count() {
        return filters.shape().extent(0);
    }

    /** The pixels of one filter. */
    public Extents window() {
        return Extents.of(filters.shape().rowShape(), axes());
    }

    public int channels() {
        return filters.shape().extent(axes() + 1);
    }

    public int height() {
        return image.height();
    }

    public int width() {
        return image.width();
    }

    /** One image's codes: its axes, and then the filters. */
    public Shape codes() {
        return image.shape(axes(), count());
    }

    /** The axes of {@link #canvasExtents}, and then the channels. */
    public Shape canvas() {
        return canvasExtents().shape(axes(), channels());
    }

    public Extents canvasExtents() {
        return boundary == Boundary.CIRCULAR
                ? image
                : Extents.of(image.zip(window(), FilterBank::extended).shape(axes()), axes());
    }

    /** Where the image starts on the canvas. */
    public Extents margins() {
        return window().map(side -> boundary == Boundary.PADDED ? (side - 1) / 2 : 0);
    }

    /** The least even length of at least extent + 2 (side − 1) that has no prime factor above 7. */
    private static int extended(int extent, int side) {
        for (int length = (extent + 2 * side - 1) / 2 * 2; ; length += 2) {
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
