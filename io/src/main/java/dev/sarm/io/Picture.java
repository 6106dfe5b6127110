package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.picture.DecodedImage;
import dev.sarm.io.picture.Masks;
import dev.sarm.io.picture.PictureFile;
import dev.sarm.io.picture.PictureFormat;
import dev.sarm.io.picture.PictureMetadata;
import dev.sarm.io.picture.PictureStack;
import dev.sarm.io.picture.PictureWriter;
import dev.sarm.io.support.Reading;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;

/**
 * A picture in its file's own units and colours, upright.
 *
 * @param pixels (height, width, channels): grey or RGB, and then any further bands
 * @param alpha (height, width, 1), which is opaque at the type's white
 * @param type a file of fewer than 8 bits, or with a palette, has {@code UINT8}
 */
public record Picture(Tensor pixels, Optional<Tensor> alpha, SampleType type, PictureMetadata metadata) {
    public Picture {
        Shape shape = pixels.shape();
        require(shape.rank() == 3 && shape.size() > 0, "a picture needs (height, width, channels), not %s", shape);
        require(
                alpha.stream().allMatch(plane -> plane.shape().equals(Shape.of(shape.extent(0), shape.extent(1), 1))),
                "the alpha does not fit a picture of %s",
                shape);
    }

    /** A picture of 8 or 16 bits, from 0 to 2^bits − 1, with no metadata. */
    public Picture(Tensor pixels, Optional<Tensor> alpha, int bits) {
        this(pixels, alpha, unsigned(bits), PictureMetadata.NONE);
    }

    private static SampleType unsigned(int bits) {
        require(bits == Byte.SIZE || bits == Short.SIZE, "a picture has 8 or 16 bits, not %s", bits);
        return bits == Byte.SIZE ? SampleType.UINT8 : SampleType.UINT16;
    }

    public int bits() {
        return type.bits();
    }

    /** Whether a file starts as a picture does, of a format that is read or not. */
    public static boolean isPicture(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(file)) {
            return PictureFormat.of(in.readNBytes(PictureFormat.START)).isPresent();
        }
    }

    /** Reads PNG, JPEG, WebP, TIFF, GIF, BMP, PGM or PPM. A file of several pages is refused. */
    public static Picture read(Path file) throws IOException {
        return Reading.from(
                file,
                () -> pagesOf(PictureFile.read(file).requireOnePage("read them with Picture.readPages"))
                        .get(0));
    }

    /** Reads every page of a file. Thumbnails are not pages. */
    public static List<Picture> readPages(Path file) throws IOException {
        return Reading.from(file, () -> pagesOf(PictureFile.read(file)));
    }

    private static List<Picture> pagesOf(PictureFile file) {
        // Restoring holds every page before and after, and two more copies of the one in hand.
        List<Long> sizes =
                file.kinds().stream().map(kind -> (long) kind.shape().size()).toList();
        long bytes = 2L * Float.BYTES * (sizes.stream().mapToLong(size -> size).sum() + sizes.get(0));
        require(
                bytes <= Runtime.getRuntime().maxMemory(),
                "its pixels need a heap of %s MB; raise it with JAVA_OPTS=-Xmx...",
                bytes >> 20);
        return file.map(image -> {
            int channels = image.shape().extent(2);
            return new Picture(
                    bands(image, 0, channels),
                    image.hasAlpha() ? Optional.of(bands(image, channels, 1)) : Optional.empty(),
                    image.type(),
                    image.metadata().forColours(image.colours()).upright().storedAs(image.storage()));
        });
    }

    private static Tensor bands(DecodedImage image, int first, int count) {
        int height = image.shape().extent(0);
        int width = image.shape().extent(1);
        IntFunction<double[]> rows = image.rows(image.type().white());
        double[] chosen = new double[width * count];
        return Tensor.build(image.type().precision(), Shape.of(height, width, count), values -> {
            for (int y = 0; y < height; y++) {
                double[] row = rows.apply(y);
                for (int x = 0, step = row.length / width; x < width; x++) {
                    for (int band = 0; band < count; band++) {
                        chosen[x * count + band] = row[x * step + first + band];
                    }
                }
                Buffers.copy(DoubleBuffer.wrap(chosen), 0, values, y * chosen.length, chosen.length);
            }
        });
    }

    /** The same kind of picture with other pixels. */
    public Picture with(Tensor newPixels) {
        return new Picture(newPixels, alpha, type, metadata);
    }

    /**
     * This picture with some pixels taken from another and made opaque. The rest stay the same to the bit.
     *
     * @param missing (height, width), not zero at the pixels to take
     */
    public Picture filled(Tensor whole, Tensor missing) {
        Shape shape = pixels.shape();
        require(
                whole.shape().equals(shape) && missing.shape().size() == shape.size() / shape.extent(2),
                "pixels of %s and a mask of %s do not fit a picture of %s",
                whole.shape(),
                missing.shape(),
                shape);
        float[] marks = missing.toFloatArray();
        DoubleBuffer opaque = DoubleBuffer.wrap(new double[] {type.white()});
        int channels = shape.extent(2);
        Buffer fill = whole.values();
        return new Picture(
                replaced(pixels, marks, (out, at) -> Buffers.copy(fill, at * channels, out, at * channels, channels)),
                alpha.map(plane -> replaced(plane, marks, (out, at) -> Buffers.copy(opaque, 0, out, at, 1))),
                type,
                metadata);
    }

    private static Tensor replaced(Tensor old, float[] marks, ObjIntConsumer<Buffer> replacePixel) {
        return Tensor.build(old.dtype(), old.shape(), out -> {
            Buffers.copy(old.values(), 0, out, 0, old.shape().size());
            for (int at = 0; at < marks.length; at++) {
                if (marks[at] != 0) {
                    replacePixel.accept(out, at);
                }
            }
        });
    }

    /**
     * (height, width): 1 where the picture is not zero and not transparent, and 0 elsewhere. The faint ripples of lossy
     * compression count as zero, and black strokes on a transparent layer do not.
     */
    public Tensor asMask() {
        return Masks.marks(this);
    }

    /** (height, width): 1 where the picture is not opaque or holds NaN, and 0 elsewhere. */
    public Tensor holes() {
        return Masks.holes(this);
    }

    /** Refuses a name whose ending is no format, or one that cannot hold this picture's type, bands or alpha. */
    public void requireWritableAs(Path file) {
        PictureWriter.of(file, List.of(this));
    }

    /** Writes atomically, in the format of the name's ending. Whole-number types are rounded, and cut to their range. */
    public void write(Path file) throws IOException {
        writePages(List.of(this), file);
    }

    /** As {@link #write}. Several pages need a name that ends in .tif or .npy. */
    public static void writePages(List<Picture> pages, Path file) throws IOException {
        PictureStack.of(pages).write(file);
    }
}
