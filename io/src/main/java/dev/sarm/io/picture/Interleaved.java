package dev.sarm.io.picture;

import dev.sarm.learn.flow.Resampling;
import dev.sarm.tensor.Shape;
import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.DataBufferUShort;
import java.awt.image.PixelInterleavedSampleModel;
import java.awt.image.Raster;
import java.util.stream.IntStream;

/** Opaque grey or RGB pictures that are one array of pixels, as photographs are. They are resized straight from their bytes. */
final class Interleaved {
    /** Each byte in 16 bits. Looking that up is quicker than converting it. */
    private static final double[] WIDENED =
            IntStream.range(0, 256).mapToDouble(level -> 257 * level).toArray();

    private Interleaved() {}

    /** From the bytes of (height, width, 1 or 3), with red first. */
    static BufferedImage of(byte[] pixels, Shape shape) {
        return of(
                new DataBufferByte(pixels, pixels.length),
                shape,
                IntStream.range(0, shape.extent(2)).toArray());
    }

    private static BufferedImage of(DataBuffer pixels, Shape shape, int[] bandOffsets) {
        int bands = bandOffsets.length;
        ColorSpace space = ColorSpace.getInstance(bands == 1 ? ColorSpace.CS_GRAY : ColorSpace.CS_sRGB);
        return new BufferedImage(
                new ComponentColorModel(space, false, false, Transparency.OPAQUE, pixels.getDataType()),
                Raster.createInterleavedRaster(
                        pixels, shape.extent(1), shape.extent(0), shape.extent(1) * bands, bands, bandOffsets, null),
                false,
                null);
    }

    /** Whether a picture is opaque, with a byte for each sample and none between them. */
    static boolean hasBytes(BufferedImage image) {
        return image.getColorModel() instanceof ComponentColorModel model
                && !model.hasAlpha()
                && model.getPixelSize() == Byte.SIZE * model.getNumComponents()
                && image.getSampleModel() instanceof PixelInterleavedSampleModel layout
                && layout.getPixelStride() == model.getNumComponents()
                && layout.getScanlineStride() == image.getWidth() * layout.getPixelStride()
                && image.getRaster().getDataBuffer() instanceof DataBufferByte
                && image.getRaster().getParent() == null;
    }

    /** A picture that {@link #hasBytes}, at another size and in 16 bits. */
    static BufferedImage resize(BufferedImage image, int height, int width) {
        PixelInterleavedSampleModel layout = (PixelInterleavedSampleModel) image.getSampleModel();
        int bands = layout.getNumBands();
        byte[] bytes = ((DataBufferByte) image.getRaster().getDataBuffer()).getData();
        Shape resized = Shape.of(height, width, bands);
        double[] row = new double[layout.getScanlineStride()];
        short[] levels = new short[resized.size()];
        new Resampling(Shape.of(image.getHeight(), image.getWidth(), bands), height, width, 1)
                .apply(y -> widen(bytes, y * row.length, row), (line, y) -> round(line, levels, y * line.length));
        return of(new DataBufferUShort(levels, levels.length), resized, layout.getBandOffsets());
    }

    private static double[] widen(byte[] bytes, int from, double[] row) {
        for (int at = 0; at < row.length; at++) {
            row[at] = WIDENED[bytes[from + at] & 0xFF];
        }
        return row;
    }

    /** Adding 2⁵² leaves the nearest whole number in the low bits, with none of a cast's checks. */
    private static void round(double[] line, short[] levels, int to) {
        for (int at = 0; at < line.length; at++) {
            levels[to + at] = (short) Double.doubleToRawLongBits(line[at] + 0x1p52);
        }
    }
}
