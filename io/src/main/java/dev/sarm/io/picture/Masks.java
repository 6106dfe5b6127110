package dev.sarm.io.picture;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.Picture;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Which pixels a picture marks. */
public final class Masks {
    /** Lossy compression leaves ripples beside each stroke, of up to about this share of the stroke's strength. */
    private static final double RIPPLE = 0.3;

    private Masks() {}

    private interface Test {
        boolean holds(double[] row, int first);
    }

    public static Tensor marks(Picture mask) {
        int channels = new Bands(mask).channels();
        double floor = mask.metadata().storage.lossy() ? RIPPLE * strongest(mask) : 0;
        Test visible = (row, first) -> mask.alpha().isEmpty() || row[first + channels] > 0;
        Tensor marks = where(mask, (row, first) -> {
            boolean marked = false;
            for (int at = first; at < first + channels; at++) {
                marked |= Math.abs(row[at]) > floor || Double.isNaN(row[at]);
            }
            return marked && visible.holds(row, first);
        });
        Tensor painted = mask.alpha().isPresent() ? where(mask, visible) : marks;
        int pixels = marks.shape().size();
        if (mask.alpha().isEmpty() || painted.nonZeros() == pixels) {
            return marks;
        }
        Tensor strokes = marks.nonZeros() > 0 ? marks : painted;
        require(
                strokes.nonZeros() <= pixels / 2,
                "the mask is mostly opaque with transparent parts, so either could be meant; save it as white marks on black");
        return strokes;
    }

    public static Tensor holes(Picture picture) {
        int channels = new Bands(picture).channels();
        return where(picture, (row, first) -> {
            boolean hole = picture.alpha().isPresent()
                    && row[first + channels] < picture.type().white();
            for (int at = first; at < first + channels; at++) {
                hole |= Double.isNaN(row[at]);
            }
            return hole;
        });
    }

    private static double strongest(Picture mask) {
        return IntStream.range(0, mask.pixels().shape().extent(0))
                .mapToObj(y -> mask.pixels().rows(y, 1).toDoubleArray())
                .flatMapToDouble(Arrays::stream)
                .max()
                .orElseThrow();
    }

    private static Tensor where(Picture picture, Test test) {
        int height = picture.pixels().shape().extent(0);
        int width = picture.pixels().shape().extent(1);
        int bands = new Bands(picture).count();
        float[] mask = new float[height * width];
        for (int y = 0; y < height; y++) {
            double[] row = new Bands(picture).row(y);
            for (int x = 0; x < width; x++) {
                mask[y * width + x] = test.holds(row, x * bands) ? 1 : 0;
            }
        }
        return Tensor.of(mask, height, width);
    }
}
