package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.FloatBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/**
 * A picture in its file's own units, upright.
 *
 * @param pixels (height, width, 1 or 3), from 0 to 2^bits − 1
 * @param alpha (height, width, 1), in the same units
 * @param bits 8 or 16; a file of fewer, or with a palette, has 8
 */
public record Picture(Tensor pixels, Optional<Tensor> alpha, int bits) {
    private static final float JPEG_QUALITY = 0.95f;

    public Picture {
        Shape shape = pixels.shape();
        require(
                shape.rank() == 3 && shape.size() > 0 && (shape.extent(2) == 1 || shape.extent(2) == 3),
                "a picture needs (height, width, 1 or 3), not %s",
                shape);
        require(
                alpha.stream().allMatch(plane -> plane.shape().equals(Shape.of(shape.extent(0), shape.extent(1), 1))),
                "the alpha does not fit a picture of %s",
                shape);
        require(bits == Byte.SIZE || bits == Short.SIZE, "a picture has 8 or 16 bits, not %s", bits);
    }

    /** Whether a file starts as a picture does. */
    public static boolean isPicture(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(file)) {
            return DecodedImage.isPicture(new String(in.readNBytes(64), StandardCharsets.ISO_8859_1));
        }
    }

    /** Reads PNG, JPEG, PGM, PPM, BMP, GIF or TIFF. */
    public static Picture read(Path file) throws IOException {
        return Reading.from(file, () -> {
            DecodedImage image = DecodedImage.of(DecodedImage.bytes(file));
            int channels = image.shape().extent(2);
            long bytes = 4L * image.shape().size() * Float.BYTES;
            require(
                    bytes <= Runtime.getRuntime().maxMemory(),
                    "a picture of %s needs a heap of %s MB; raise -Xmx",
                    image.shape(),
                    bytes >> 20);
            return Reading.byLibrary(
                    "picture",
                    () -> new Picture(
                            bands(image, 0, channels),
                            image.hasAlpha() ? Optional.of(bands(image, channels, 1)) : Optional.empty(),
                            image.bits()));
        });
    }

    private static Tensor bands(DecodedImage image, int first, int count) {
        int height = image.shape().extent(0);
        int width = image.shape().extent(1);
        IntFunction<double[]> rows = image.rows((1 << image.bits()) - 1);
        return Tensor.build(DType.FLOAT32, Shape.of(height, width, count), values -> {
            FloatBuffer out = (FloatBuffer) values;
            for (int y = 0; y < height; y++) {
                double[] row = rows.apply(y);
                for (int at = first, step = row.length / width; at < row.length; at += step) {
                    for (int band = 0; band < count; band++) {
                        out.put((float) row[at + band]);
                    }
                }
            }
        });
    }

    /** The same kind of picture with other pixels. */
    public Picture with(Tensor newPixels) {
        return new Picture(newPixels, alpha, bits);
    }

    /** (height, width): 1 where the picture is nearer to white than to black and not transparent, and 0 elsewhere. */
    public Tensor asMask() {
        int channels = pixels.shape().extent(2);
        float half = (1 << bits) / 2f;
        float[] values = pixels.toFloatArray();
        Optional<float[]> opacity = alpha.map(Tensor::toFloatArray);
        float[] mask = new float[values.length / channels];
        for (int at = 0; at < mask.length; at++) {
            float brightest = Math.max(
                    values[at * channels],
                    Math.max(values[at * channels + channels / 2], values[(at + 1) * channels - 1]));
            mask[at] = (brightest >= half && (opacity.isEmpty() || opacity.get()[at] >= half)) ? 1 : 0;
        }
        return Tensor.of(mask, pixels.shape().extent(0), pixels.shape().extent(1));
    }

    /** Refuses a name whose ending is no format, or one that cannot hold this picture's depth or alpha. */
    public void requireWritableAs(Path file) {
        writerFor(file).dispose();
    }

    private ImageWriter writerFor(Path file) {
        String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
        String ending = name.substring(name.lastIndexOf('.') + 1);
        require(
                Set.of("png", "tif", "tiff", "jpg", "jpeg", "bmp", "pgm", "ppm").contains(ending),
                "cannot write %s: its name must end in .png, .tif, .jpg, .bmp, .pgm or .ppm",
                file);
        boolean holdsAll = ending.equals("png") || ending.startsWith("tif");
        require(
                holdsAll || alpha.isEmpty(),
                "cannot write %s: that format would lose the picture's transparency; use .png or .tif",
                file);
        require(
                holdsAll || bits == Byte.SIZE || ending.startsWith("p"),
                "cannot write %s: that format would lose the picture's 16 bits; use .png or .tif",
                file);
        // The JDK's own writer comes last, and unlike the plug-in it takes TIFF in 16-bit colour.
        List<ImageWriter> writers = new ArrayList<>();
        ImageIO.getImageWritersBySuffix(ending).forEachRemaining(writers::add);
        return writers.get(writers.size() - 1);
    }

    /** Writes atomically, in the format of the name's ending. Values are rounded, and cut to the range. */
    public void write(Path file) throws IOException {
        ImageWriter writer = writerFor(file);
        ImageWriteParam settings = writer.getDefaultWriteParam();
        if (Arrays.asList(writer.getOriginatingProvider().getFormatNames()).contains("jpeg")) {
            settings.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
            settings.setCompressionQuality(JPEG_QUALITY);
        }
        BufferedImage image = toImage();
        try {
            AtomicFile.write(file, out -> {
                try (MemoryCacheImageOutputStream stream = new MemoryCacheImageOutputStream(out)) {
                    writer.setOutput(stream);
                    writer.write(null, new IIOImage(image, null, null), settings);
                }
            });
        } finally {
            writer.dispose();
        }
    }

    BufferedImage toImage() {
        int height = pixels.shape().extent(0);
        int width = pixels.shape().extent(1);
        int channels = pixels.shape().extent(2);
        int bands = channels + (alpha.isPresent() ? 1 : 0);
        BufferedImage image = ImageTypeSpecifier.createInterleaved(
                        ColorSpace.getInstance(channels == 1 ? ColorSpace.CS_GRAY : ColorSpace.CS_sRGB),
                        IntStream.range(0, bands).toArray(),
                        bits == Byte.SIZE ? DataBuffer.TYPE_BYTE : DataBuffer.TYPE_USHORT,
                        alpha.isPresent(),
                        false)
                .createBufferedImage(width, height);
        int[] samples = new int[width * bands];
        for (int y = 0; y < height; y++) {
            float[] colours = pixels.rows(y, 1).toFloatArray();
            float[] opacity = alpha.isPresent() ? alpha.get().rows(y, 1).toFloatArray() : colours;
            for (int x = 0; x < width; x++) {
                for (int band = 0; band < bands; band++) {
                    samples[x * bands + band] = Math.max(
                            0,
                            Math.min(
                                    (1 << bits) - 1,
                                    Math.round(band < channels ? colours[x * channels + band] : opacity[x])));
                }
            }
            image.getRaster().setPixels(0, y, width, 1, samples);
        }
        return image;
    }
}
