package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import com.twelvemonkeys.imageio.stream.ByteArrayImageInputStream;
import dev.sarm.spi.Counts;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import java.awt.Rectangle;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.stream.ImageInputStream;

/** A picture file's pixels, turned upright by its EXIF orientation, as rows of grey or of red, green and blue, and perhaps alpha. */
final class DecodedImage {
    static final int MOST_PIXELS = 1 << 28;

    /** No format packs more pixels than this into one byte of a real picture. */
    private static final long MOST_PIXELS_PER_BYTE = 1 << 14;

    private static final Pattern SIGNATURE = Pattern.compile(
            "\u0089PNG|\u00FF\u00D8\u00FF|GIF8[79]a|II[*+]\0|MM\0[*+]|BM....\0\0\0\0|P[1-7]\\s+[#\\dW]",
            Pattern.DOTALL);
    private static final Pattern LOST_PIXELS = Pattern.compile("(?i)truncated|premature|bad huffman");

    private final BufferedImage image;
    private final int orientation;
    private final double stretch;

    private DecodedImage(BufferedImage image, int orientation, double stretch) {
        this.image = image;
        this.orientation = orientation;
        this.stretch = stretch;
        int type = image.getSampleModel().getDataType();
        require(
                type == DataBuffer.TYPE_BYTE
                        || type == DataBuffer.TYPE_USHORT
                        || (type == DataBuffer.TYPE_INT && image.getColorModel().getComponentSize(0) <= 16),
                "its samples are signed, floating-point or of more than 16 bits; save them as .npy");
        if (image.isAlphaPremultiplied()) {
            image.coerceData(false);
        }
    }

    /** Whether a file that starts with these bytes is a picture. */
    static boolean isPicture(String start) {
        return SIGNATURE.matcher(start).lookingAt();
    }

    /** The {@link #shape} that a file would have, from its header alone. */
    static Shape shapeOf(byte[] file) throws IOException {
        return withReader(file, reader -> {
            boolean turned = Orientation.swapsAxes(Orientation.of(file));
            int channels = channels(reader.getImageTypes(0).next().getColorModel());
            return Shape.of(
                    turned ? reader.getWidth(0) : reader.getHeight(0),
                    turned ? reader.getHeight(0) : reader.getWidth(0),
                    channels);
        });
    }

    static DecodedImage of(byte[] file) throws IOException {
        FullRangePnm plain = FullRangePnm.of(file);
        return withReader(plain.bytes(), reader -> {
            List<String> losses = new ArrayList<>();
            reader.addIIOReadWarningListener((source, warning) -> losses.add(warning));
            BufferedImage image = reader.read(0, settings(reader));
            losses.stream().filter(LOST_PIXELS.asPredicate()).findFirst().ifPresent(warning -> {
                throw new InvalidInputException("the picture is truncated or damaged (" + warning + ")");
            });
            return new DecodedImage(image, Orientation.of(file), plain.stretch());
        });
    }

    /** The JPEG decoder gives red first, and turning that into Java's usual order takes longer than decoding. */
    private static ImageReadParam settings(ImageReader reader) throws IOException {
        ImageReadParam settings = reader.getDefaultReadParam();
        if (reader.getFormatName().equalsIgnoreCase("jpeg")
                && reader.getImageTypes(0).next().getBufferedImageType() == BufferedImage.TYPE_3BYTE_BGR) {
            settings.setDestination(ImageTypeSpecifier.createInterleaved(
                            ColorSpace.getInstance(ColorSpace.CS_sRGB),
                            new int[] {0, 1, 2},
                            DataBuffer.TYPE_BYTE,
                            false,
                            false)
                    .createBufferedImage(reader.getWidth(0), reader.getHeight(0)));
        }
        return settings;
    }

    /** The bytes of a picture file. */
    static byte[] bytes(Path file) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        Reading.requirePlainFile(attributes);
        require(
                attributes.size()
                        <= Math.min(Shape.MAX_SIZE, Runtime.getRuntime().maxMemory() / 4),
                "the file takes more than a quarter of the heap, or 2 GB");
        return Files.readAllBytes(file);
    }

    private interface Use<T> {
        T apply(ImageReader reader) throws IOException;
    }

    private static <T> T withReader(byte[] file, Use<T> use) throws IOException {
        require(
                isPicture(new String(file, 0, Math.min(file.length, 64), StandardCharsets.ISO_8859_1)),
                "this is not a PNG, JPEG, PGM, BMP, GIF or TIFF picture");
        return Reading.byLibrary("picture", () -> {
            try (ImageInputStream in = new ByteArrayImageInputStream(file)) {
                Iterator<ImageReader> readers = ImageIO.getImageReaders(in);
                require(readers.hasNext(), "the picture's header is damaged");
                ImageReader reader = readers.next();
                try {
                    reader.setInput(in, false, true);
                    requireFits(reader, file.length);
                    return use.apply(reader);
                } finally {
                    reader.dispose();
                }
            }
        });
    }

    private static void requireFits(ImageReader reader, int fileBytes) throws IOException {
        long pixels = (long) reader.getWidth(0) * reader.getHeight(0);
        String size = reader.getWidth(0) + " × " + reader.getHeight(0);
        require(
                reader.getWidth(0) > 0 && pixels > 0 && pixels <= MOST_PIXELS,
                "a picture of %s is empty, or above the limit of %s pixels",
                size,
                MOST_PIXELS);
        long perByte = reader.getFormatName().equalsIgnoreCase("pnm") ? Byte.SIZE : MOST_PIXELS_PER_BYTE;
        require(
                pixels <= perByte * fileBytes,
                "the header claims %s pixels, which a file of %s bytes cannot hold",
                size,
                fileBytes);
        long bytes = pixels
                * Counts.pieces(reader.getImageTypes(0).next().getColorModel().getPixelSize(), Byte.SIZE);
        require(
                bytes <= Runtime.getRuntime().maxMemory() / 4,
                "a picture of %s needs a heap of %s MB; raise -Xmx",
                size,
                (4 * bytes) >> 20);
    }

    private static int channels(ColorModel model) {
        boolean grey = model instanceof IndexColorModel palette
                ? IntStream.range(0, palette.getMapSize())
                        .allMatch(index -> palette.getRed(index) == palette.getGreen(index)
                                && palette.getRed(index) == palette.getBlue(index))
                : model.getNumColorComponents() == 1;
        return grey ? 1 : 3;
    }

    /** (height, width, channels), without alpha. */
    Shape shape() {
        boolean turned = Orientation.swapsAxes(orientation);
        return Shape.of(
                turned ? image.getWidth() : image.getHeight(),
                turned ? image.getHeight() : image.getWidth(),
                channels(image.getColorModel()));
    }

    /** A picture that resamples to this (height, width) as this one does, and with less work if it is far larger. */
    DecodedImage towards(Shape size) {
        int lines = size.extent(Orientation.swapsAxes(orientation) ? 1 : 0);
        return (2 * lines <= image.getHeight() && isDirect() && LineAveraging.takes(image))
                ? new DecodedImage(LineAveraging.shrink(image, lines), orientation, stretch)
                : this;
    }

    boolean hasAlpha() {
        return image.getColorModel().hasAlpha();
    }

    /** 8 or 16. */
    int bits() {
        return (isDirect() && image.getColorModel().getComponentSize(0) > Byte.SIZE) ? Short.SIZE : Byte.SIZE;
    }

    /** Whether the samples are grey or RGB as they stand. Asking Java for a grey picture's colours would change its gamma. */
    private boolean isDirect() {
        ColorModel model = image.getColorModel();
        int space = model.getColorSpace().getType();
        return !(model instanceof IndexColorModel) && (space == ColorSpace.TYPE_GRAY || space == ColorSpace.TYPE_RGB);
    }

    /** The rows of the upright picture, from 0 to white. Each pixel has its channels and then any alpha. Each row overwrites the last. */
    IntFunction<double[]> rows(double white) {
        Shape shape = shape();
        int width = shape.extent(1);
        int channels = shape.extent(2);
        int kept = channels + (hasAlpha() ? 1 : 0);
        boolean turned = Orientation.swapsAxes(orientation);
        boolean direct = isDirect();
        int bands = direct ? image.getRaster().getNumBands() : 4;
        double[] factors = IntStream.range(0, kept)
                .mapToDouble(band -> direct
                        ? white * stretch / ((1 << image.getColorModel().getComponentSize(band)) - 1)
                        : white / 255)
                .toArray();
        boolean mirrored = Orientation.flipsAcross(orientation);
        boolean oneRun = !mirrored && bands == kept && Arrays.stream(factors).allMatch(factor -> factor == factors[0]);
        int[] stored = new int[width * bands];
        double[] row = new double[width * kept];
        return y -> {
            int line = Orientation.flipsDown(orientation) ? shape.extent(0) - 1 - y : y;
            Rectangle area = turned ? new Rectangle(line, 0, 1, width) : new Rectangle(0, line, width, 1);
            int[] samples = direct
                    ? image.getRaster().getPixels(area.x, area.y, area.width, area.height, stored)
                    : converted(area, channels);
            if (oneRun) {
                for (int at = 0; at < row.length; at++) {
                    row[at] = samples[at] * factors[0];
                }
                return row;
            }
            for (int band = 0; band < kept; band++) {
                scale(
                        samples,
                        band + (mirrored ? (width - 1) * bands : 0),
                        mirrored ? -bands : bands,
                        factors[band],
                        row,
                        band,
                        kept);
            }
            return row;
        };
    }

    private static void scale(int[] samples, int from, int step, double factor, double[] row, int to, int rowStep) {
        for (int at = from, next = to; next < row.length; at += step, next += rowStep) {
            row[next] = samples[at] * factor;
        }
    }

    /** Four samples for each pixel of a palette or of another colour space: its channels, and then alpha. */
    private int[] converted(Rectangle area, int channels) {
        int[] colours = image.getRGB(area.x, area.y, area.width, area.height, null, 0, area.width);
        int[] samples = new int[4 * colours.length];
        for (int x = 0; x < colours.length; x++) {
            for (int band = 0; band <= channels; band++) {
                samples[4 * x + band] = (colours[x] >>> (band == channels ? 24 : 16 - 8 * band)) & 0xFF;
            }
        }
        return samples;
    }
}
