package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Resampling;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.DoubleBuffer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Turns picture files into samples of one shape: upright, laid over white, stretched to size, and grey or in colour. */
public final class PictureFitting {
    /** ITU-R BT.601. */
    private static final double[] LUMA = {0.299, 0.587, 0.114};

    private PictureFitting() {}

    /** One sample in the form that a model takes, from the bytes of a picture file. */
    public static Tensor decode(byte[] file, InputForm form) throws IOException {
        Shape shape = form.shape();
        requirePictures(form);
        DecodedImage image = DecodedImage.of(file);
        int height = image.shape().extent(0);
        int width = image.shape().extent(1);
        int from = image.shape().extent(2);
        IntFunction<double[]> stored = image.rows();
        IntFunction<double[]> rows =
                y -> convert(stored.apply(y), from, image.hasAlpha(), shape.extent(2), form.white());
        return Reading.byLibrary(
                "picture",
                () -> Tensor.build(DType.FLOAT32, shape, out -> {
                    if (height == shape.extent(0) && width == shape.extent(1)) {
                        int length = shape.rowShape().size();
                        IntStream.range(0, height)
                                .forEach(y ->
                                        Buffers.copy(DoubleBuffer.wrap(rows.apply(y)), 0, out, y * length, length));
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

    private static double[] convert(double[] row, int from, boolean alpha, int to, double white) {
        int bands = from + (alpha ? 1 : 0);
        double[] out = new double[row.length / bands * to];
        for (int at = 0, next = 0; at < row.length; at += bands) {
            double opacity = alpha ? row[at + from] : 1;
            for (int channel = 0; channel < to; channel++) {
                double value = from <= to
                        ? row[at + channel % from]
                        : LUMA[0] * row[at] + LUMA[1] * row[at + 1] + LUMA[2] * row[at + 2];
                out[next++] = white * (value * opacity + (1 - opacity));
            }
        }
        return out;
    }
}
