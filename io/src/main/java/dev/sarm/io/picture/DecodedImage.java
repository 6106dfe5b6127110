package dev.sarm.io.picture;

import dev.sarm.io.SampleType;
import dev.sarm.tensor.Shape;
import java.awt.Rectangle;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferUShort;
import java.awt.image.IndexColorModel;
import java.awt.image.PixelInterleavedSampleModel;
import java.awt.image.Raster;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** One page's pixels, turned upright, as rows of grey or of red, green and blue, then any further bands, then any alpha. */
public final class DecodedImage {
    /** Looking a byte's value up is quicker than converting it. */
    private static final double[] LEVELS =
            IntStream.range(0, 256).asDoubleStream().toArray();

    private final BufferedImage image;
    private final Page page;
    private final Orientation orientation;
    private final int colours;

    DecodedImage(BufferedImage image, Page page) {
        this.image = image;
        this.page = page;
        orientation = page.metadata().orientation();
        colours = colours(image.getColorModel());
        if (image.isAlphaPremultiplied()) {
            image.coerceData(false);
        }
    }

    public static int colours(ColorModel model) {
        boolean grey = model instanceof IndexColorModel palette
                ? IntStream.range(0, palette.getMapSize())
                        .allMatch(index -> palette.getRed(index) == palette.getGreen(index)
                                && palette.getRed(index) == palette.getBlue(index))
                : model.getColorSpace().getNumComponents() == 1;
        return grey ? 1 : 3;
    }

    /** 1 or 3. */
    public int colours() {
        return colours;
    }

    /** The bands that are neither colour nor alpha, such as infrared. */
    int extraBands() {
        return isDirect() ? image.getRaster().getNumBands() - colours - (hasAlpha() ? 1 : 0) : 0;
    }

    /** (height, width, channels), with the further bands but without alpha. */
    public Shape shape() {
        return orientation.upright(image.getHeight(), image.getWidth(), colours + extraBands());
    }

    /** Further bands count only if they hold something. One that is the same everywhere is padding. */
    PictureKind kind() {
        Raster raster = image.getRaster();
        boolean padding = extraBands() > 0
                && IntStream.range(raster.getNumBands() - extraBands(), raster.getNumBands())
                        .allMatch(band -> IntStream.range(0, raster.getHeight())
                                .allMatch(y -> Arrays.stream(
                                                raster.getSamples(0, y, raster.getWidth(), 1, band, (double[]) null))
                                        .allMatch(value -> value == raster.getSampleDouble(0, 0, band))));
        return new PictureKind(
                padding ? orientation.upright(image.getHeight(), image.getWidth(), colours) : shape(),
                page.measured().isPresent());
    }

    public PictureMetadata metadata() {
        return page.metadata();
    }

    public PictureMetadata.Storage storage() {
        return new PictureMetadata.Storage(page.lossy(), extraBands());
    }

    /** This picture at an upright (height, width) if it can be resized from its bytes, and otherwise as it is. */
    DecodedImage towards(Shape size) {
        Shape stored = orientation.upright(size.extent(0), size.extent(1), colours);
        return (isDirect() && type() == SampleType.UINT8 && extraBands() == 0 && Interleaved.hasBytes(image))
                ? new DecodedImage(Interleaved.resize(image, stored.extent(0), stored.extent(1)), page)
                : this;
    }

    /** The stored samples, if they are already upright, opaque, in sRGB and of 16 bits, in this shape. */
    Optional<short[]> levelsIn(Shape shape) {
        boolean ready = shape.equals(shape())
                && shape.extent(2) == colours
                && isDirect()
                && !hasAlpha()
                && page.measured().isEmpty()
                && page.stretch() == 1
                && orientation.isUpright()
                && image.getColorModel().getPixelSize() == Short.SIZE * colours
                && ColourProfile.of(metadata(), colours).isEmpty();
        return (ready
                        && image.getSampleModel() instanceof PixelInterleavedSampleModel layout
                        && Arrays.equals(
                                layout.getBandOffsets(),
                                IntStream.range(0, colours).toArray())
                        && image.getRaster().getDataBuffer() instanceof DataBufferUShort levels
                        && levels.getData().length == shape.size())
                ? Optional.of(levels.getData())
                : Optional.empty();
    }

    public boolean hasAlpha() {
        return image.getColorModel().hasAlpha();
    }

    public SampleType type() {
        return page.measured()
                .orElse(
                        (isDirect() && image.getColorModel().getComponentSize(0) > Byte.SIZE)
                                ? SampleType.UINT16
                                : SampleType.UINT8);
    }

    /** Whether the samples are grey or RGB as they stand. Asking Java for a grey picture's colours would change its gamma. */
    private boolean isDirect() {
        ColorModel model = image.getColorModel();
        int space = model.getColorSpace().getType();
        return !(model instanceof IndexColorModel) && (space == ColorSpace.TYPE_GRAY || space == ColorSpace.TYPE_RGB);
    }

    /** The rows of the upright picture, scaled so that its type's white becomes this. Each row overwrites the last. */
    public IntFunction<double[]> rows(double white) {
        int height = shape().extent(0);
        int width = shape().extent(1);
        int bands = shape().extent(2) + (hasAlpha() ? 1 : 0);
        double[] factors = IntStream.range(0, bands)
                .mapToDouble(band -> white * page.stretch() / largest(band))
                .toArray();
        boolean inOrder = !orientation.flipsAcross() && !(hasAlpha() && extraBands() > 0);
        boolean oneRun = inOrder && Arrays.stream(factors).allMatch(factor -> factor == factors[0]);
        int[] whole = new int[width * bands];
        double[] row = new double[width * bands];
        double[] stored = oneRun ? row : new double[row.length];
        return y -> {
            int line = orientation.flipsDown() ? height - 1 - y : y;
            Rectangle area =
                    orientation.swapsAxes() ? new Rectangle(line, 0, 1, width) : new Rectangle(0, line, width, 1);
            read(area, oneRun ? factors[0] : 1, whole, stored);
            for (int band = 0; !oneRun && band < bands; band++) {
                arrange(stored, band, factors, row);
            }
            return row;
        };
    }

    private double largest(int band) {
        return (isDirect() && page.measured().isEmpty())
                ? (1 << image.getColorModel().getComponentSize(extraBands() > 0 ? 0 : band)) - 1
                : type().white();
    }

    /** Puts one stored band in its place in the upright row. A file has alpha straight after the colours. */
    private void arrange(double[] stored, int band, double[] factors, double[] row) {
        int bands = factors.length;
        int place = (band < colours || !hasAlpha()) ? band : band == colours ? bands - 1 : band - 1;
        int step = orientation.flipsAcross() ? -bands : bands;
        for (int at = band + (step < 0 ? row.length - bands : 0), to = place;
                to < row.length;
                at += step, to += bands) {
            row[to] = stored[at] * factors[band];
        }
    }

    private void read(Rectangle area, double factor, int[] whole, double[] out) {
        SampleType type = type();
        if (type.kind() == 'f') {
            image.getRaster().getPixels(area.x, area.y, area.width, area.height, out);
            Arrays.setAll(out, at -> out[at] * factor);
            return;
        }
        if (type == SampleType.UINT8
                && isDirect()
                && image.getRaster().getTransferType() == DataBuffer.TYPE_BYTE
                && image.getSampleModel() instanceof PixelInterleavedSampleModel) {
            scale(
                    (byte[]) image.getRaster().getDataElements(area.x, area.y, area.width, area.height, null),
                    factor,
                    out);
            return;
        }
        if (isDirect()) {
            image.getRaster().getPixels(area.x, area.y, area.width, area.height, whole);
        } else {
            convert(area, whole);
        }
        // Java has no raster for these two types.
        switch (type) {
            case INT8 -> Arrays.setAll(out, at -> (byte) whole[at] * factor);
            case UINT32 -> Arrays.setAll(out, at -> Integer.toUnsignedLong(whole[at]) * factor);
            default -> {
                for (int at = 0; at < out.length; at++) {
                    out[at] = whole[at] * factor;
                }
            }
        }
    }

    private static void scale(byte[] samples, double factor, double[] out) {
        for (int at = 0; at < out.length; at++) {
            out[at] = LEVELS[samples[at] & 0xFF] * factor;
        }
    }

    /** The colours and any alpha of a palette, or of another colour space. */
    private void convert(Rectangle area, int[] samples) {
        int[] argb = image.getRGB(area.x, area.y, area.width, area.height, null, 0, area.width);
        int bands = samples.length / argb.length;
        for (int x = 0; x < argb.length; x++) {
            for (int band = 0; band < bands; band++) {
                samples[bands * x + band] = (argb[x] >>> (band == colours ? 24 : 16 - 8 * band)) & 0xFF;
            }
        }
    }
}
