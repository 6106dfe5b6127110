package dev.sarm.io.picture;

import dev.sarm.learn.flow.Resampling;
import dev.sarm.ops.Pooling;
import java.awt.Transparency;
import java.awt.image.BufferedImage;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.DataBufferUShort;
import java.awt.image.PixelInterleavedSampleModel;
import java.awt.image.Raster;
import java.util.Arrays;
import java.util.List;

/** The first half of shrinking a photograph, straight from its bytes. Every later step then meets a few lines of thousands. */
final class LineAveraging {
    /** The weights of a window add up to this, so that a sum of bytes fits an int. */
    private static final int ONE = 1 << 23;

    /** From 8 bits to 16. */
    private static final double WIDENING = 257.0 / ONE;

    private LineAveraging() {}

    /** Whether a picture is opaque, with a byte for each sample. */
    static boolean takes(BufferedImage image) {
        return image.getColorModel() instanceof ComponentColorModel model
                && !model.hasAlpha()
                && model.getPixelSize() == Byte.SIZE * model.getNumComponents()
                && image.getSampleModel() instanceof PixelInterleavedSampleModel
                && image.getRaster().getDataBuffer() instanceof DataBufferByte
                && image.getRaster().getParent() == null;
    }

    /** The picture at a lower height, in 16 bits, as {@link Resampling} would make it. */
    static BufferedImage shrink(BufferedImage image, int height) {
        PixelInterleavedSampleModel layout = (PixelInterleavedSampleModel) image.getSampleModel();
        byte[] bytes = ((DataBufferByte) image.getRaster().getDataBuffer()).getData();
        int[] sums = new int[image.getWidth() * layout.getPixelStride()];
        short[] levels = new short[height * sums.length];
        List<Pooling.Window> windows = Resampling.windows(image.getHeight(), height);
        for (int y = 0; y < height; y++) {
            Pooling.Window window = windows.get(y);
            Arrays.fill(sums, 0);
            double share = 0;
            for (int line = window.start(), spent = 0; line < window.end(); line++) {
                share += window.weights().get(line - window.start());
                int weight = (int) Math.round(share * ONE) - spent;
                spent += weight;
                add(weight, bytes, line * layout.getScanlineStride(), sums);
            }
            widen(sums, levels, y * sums.length);
        }
        return new BufferedImage(
                new ComponentColorModel(
                        image.getColorModel().getColorSpace(),
                        false,
                        false,
                        Transparency.OPAQUE,
                        DataBuffer.TYPE_USHORT),
                Raster.createInterleavedRaster(
                        new DataBufferUShort(levels, levels.length),
                        image.getWidth(),
                        height,
                        sums.length,
                        layout.getPixelStride(),
                        layout.getBandOffsets(),
                        null),
                false,
                null);
    }

    private static void add(int weight, byte[] bytes, int from, int[] sums) {
        for (int at = 0; at < sums.length; at++) {
            sums[at] += weight * (bytes[from + at] & 0xFF);
        }
    }

    private static void widen(int[] sums, short[] levels, int to) {
        for (int at = 0; at < sums.length; at++) {
            levels[to + at] = (short) (int) (sums[at] * WIDENING + 0.5);
        }
    }
}
