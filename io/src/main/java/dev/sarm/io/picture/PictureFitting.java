package dev.sarm.io.picture;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.SampleType;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.flow.Resampling;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.function.IntFunction;

/** Turns picture files into samples of one shape: upright, in sRGB, laid over white, stretched to size, and grey or in colour. */
public final class PictureFitting {
    /** ITU-R BT.601. */
    private static final double[] LUMA = {0.299, 0.587, 0.114};

    private PictureFitting() {}

    /** One sample in the form that a model takes, from the bytes of a picture file. */
    public static Tensor decode(byte[] file, InputForm form) throws IOException {
        requireImages(form);
        return PictureFile.of(file)
                .requireOnePage("save each as a file of its own")
                .mapFor(form.shape(), image -> fit(image, form))
                .get(0);
    }

    /** The width over the height of the upright picture in a file. */
    public static double aspectRatio(byte[] file) {
        return PictureFile.of(file).kinds().get(0).aspectRatio();
    }

    static Tensor fit(DecodedImage decoded, InputForm form) {
        Shape shape = form.shape();
        DecodedImage image = decoded.towards(shape);
        int height = image.shape().extent(0);
        int width = image.shape().extent(1);
        IntFunction<double[]> rows = inChannels(image, form);
        Tensor sample = Tensor.build(DType.FLOAT32, shape, out -> {
            float[] values = ((FloatBuffer) out).array();
            if (height == shape.extent(0) && width == shape.extent(1)) {
                for (int y = 0; y < height; y++) {
                    narrow(rows.apply(y), values, y);
                }
            } else {
                new Resampling(Shape.of(height, width, shape.extent(2)), shape.extent(0), shape.extent(1), 1)
                        .apply(rows, (row, y) -> narrow(row, values, y));
            }
        });
        require(image.type().isBrightness() || sample.firstNonFinite() < 0, "the picture holds NaN or infinity");
        return sample;
    }

    static void requireImages(InputForm form) {
        require(
                form.shape().rank() == 3,
                "pictures do not fit training samples of %s, which are not images",
                form.shape());
    }

    /** Measurements have no white, and keep their values. */
    private static double scale(DecodedImage image, InputForm form) {
        return form.white() > 0 ? form.white() : image.type().white();
    }

    private static IntFunction<double[]> onScale(DecodedImage image, InputForm form) {
        SampleType type = image.type();
        IntFunction<double[]> rows = image.rows(scale(image, form));
        if (form.white() == 0) {
            require(
                    !type.isBrightness(),
                    "the training images were measurements with no white, so the scale for an ordinary picture is unknown; prepare it in the same way, as an array");
            return rows;
        }
        IntFunction<double[]> bounded =
                type.isBrightness() ? rows : y -> requireBrightness(rows.apply(y), type, form.white());
        int bands = image.shape().extent(2) + (image.hasAlpha() ? 1 : 0);
        return ColourProfile.of(image.metadata(), image.colours())
                .<IntFunction<double[]>>map(profile -> y -> profile.toSrgb(bounded.apply(y), bands, form.white()))
                .orElse(bounded);
    }

    private static double[] requireBrightness(double[] row, SampleType type, double white) {
        require(
                type.kind() == 'f' && Arrays.stream(row).allMatch(value -> value >= 0 && value <= white),
                "its %s samples have no white to match that of the other images; save it with 8 or 16 bits, or as floats from 0 to 1",
                type.description());
        return row;
    }

    private static IntFunction<double[]> inChannels(DecodedImage image, InputForm form) {
        int to = form.shape().extent(2);
        int stored = image.shape().extent(2);
        int used = image.kind().shape().extent(2);
        boolean onlyColours = used == image.colours() && (to == 1 || to == 3);
        require(
                onlyColours || stored == to,
                "the picture's bands number %s, not counting alpha, and those of the other images %s; give all the same bands",
                stored,
                to);
        IntFunction<double[]> rows = onScale(image, form);
        if (stored == to && !image.hasAlpha() && (!onlyColours || used == to)) {
            return rows;
        }
        Channels channels =
                new Channels(stored + (image.hasAlpha() ? 1 : 0), onlyColours ? used : stored, to, image.hasAlpha());
        double[] converted = new double[image.shape().extent(1) * to];
        return y -> channels.convert(rows.apply(y), scale(image, form), form.white(), converted);
    }

    private static void narrow(double[] row, float[] values, int y) {
        for (int at = 0; at < row.length; at++) {
            values[y * row.length + at] = (float) row[at];
        }
    }

    /** Takes the first {@code from} of a pixel's bands to another number of channels. Any alpha is the last band. */
    private record Channels(int bands, int from, int to, boolean alpha) {
        double[] convert(double[] row, double opaque, double background, double[] out) {
            for (int channel = 0; channel < to; channel++) {
                int band = channel % from;
                for (int at = 0, next = channel; at < row.length; at += bands, next += to) {
                    double opacity = alpha ? row[at + bands - 1] / opaque : 1;
                    double value = from <= to
                            ? row[at + band]
                            : LUMA[0] * row[at] + LUMA[1] * row[at + 1] + LUMA[2] * row[at + 2];
                    out[next] = value * opacity + background * (1 - opacity);
                }
            }
            return out;
        }
    }
}
