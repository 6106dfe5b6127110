package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Resampling;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.util.function.IntFunction;

/**
 * Turns picture files into samples of one shape: upright, laid over white, stretched to size, and grey or in colour.
 *
 * @hidden
 */
public final class PictureFitting {
    /** ITU-R BT.601. */
    private static final double[] LUMA = {0.299, 0.587, 0.114};

    private PictureFitting() {}

    /** One sample in the form that a model takes, from the bytes of a picture file. */
    public static Tensor decode(byte[] file, InputForm form) throws IOException {
        requirePictures(form);
        return fit(DecodedImage.of(file), form);
    }

    static Tensor fit(DecodedImage decoded, InputForm form) {
        Shape shape = form.shape();
        DecodedImage image = Reading.byLibrary("picture", () -> decoded.towards(shape));
        int height = image.shape().extent(0);
        int width = image.shape().extent(1);
        int from = image.shape().extent(2);
        IntFunction<double[]> stored = image.rows(form.white());
        double[] converted = new double[width * shape.extent(2)];
        IntFunction<double[]> rows = (from == shape.extent(2) && !image.hasAlpha())
                ? stored
                : y -> convert(stored.apply(y), from, image.hasAlpha(), shape.extent(2), form.white(), converted);
        return Reading.byLibrary(
                "picture",
                () -> Tensor.build(DType.FLOAT32, shape, out -> {
                    if (height == shape.extent(0) && width == shape.extent(1)) {
                        float[] values = ((FloatBuffer) out).array();
                        for (int y = 0; y < height; y++) {
                            narrow(rows.apply(y), values, y);
                        }
                    } else {
                        new Resampling(Shape.of(height, width, shape.extent(2)), shape.extent(0), shape.extent(1), 1)
                                .apply(rows, out, 0);
                    }
                }));
    }

    static void requirePictures(InputForm form) {
        Shape shape = form.shape();
        require(
                shape.rank() == 3 && (shape.extent(2) == 1 || shape.extent(2) == 3),
                "pictures do not fit training samples of %s, which are not grey or colour images",
                shape);
        require(
                form.white() > 0,
                "the training images had negative values, so the scale for a picture is unknown; prepare it in the same way, as an array");
    }

    private static void narrow(double[] row, float[] values, int y) {
        for (int at = 0; at < row.length; at++) {
            values[y * row.length + at] = (float) row[at];
        }
    }

    private static double[] convert(double[] row, int from, boolean alpha, int to, double white, double[] out) {
        int bands = from + (alpha ? 1 : 0);

        for (int channel = 0; channel < to; channel++) {
            int band = channel % from;
            for (int at = 0, next = channel; at < row.length; at += bands, next += to) {
                double opacity = alpha ? row[at + from] / white : 1;
                double value =
                        from <= to ? row[at + band] : LUMA[0] * row[at] + LUMA[1] * row[at + 1] + LUMA[2] * row[at + 2];
                out[next] = value * opacity + white * (1 - opacity);
            }
        }
        return out;
    }
}
