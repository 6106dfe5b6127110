package dev.sarm.io.picture;

import static dev.sarm.tensor.InvalidInputException.require;

import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import dev.sarm.io.Picture;
import dev.sarm.io.SampleType;
import dev.sarm.tensor.InvalidInputException;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** The formats that pictures are written in, and what each can hold. */
public enum PictureWriter {
    PNG("a?png"),
    TIFF_FILE("tiff?"),
    JPEG("jpe?g|jpe|jfif"),
    BMP("bmp"),
    PNM("p[gpn]m"),
    NPY("npy");

    private static final float JPEG_QUALITY = 0.95f;
    private static final long LARGEST_TIFF = 1L << 32;

    private final String endings;

    PictureWriter(String endings) {
        this.endings = endings;
    }

    static Optional<PictureWriter> named(Path file) {
        String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
        return Arrays.stream(values())
                .filter(writer -> name.matches("(?s).*\\.(" + writer.endings + ")"))
                .findFirst();
    }

    /** The format of a name's ending, which must hold the pages. */
    public static PictureWriter of(Path file, List<Picture> pages) {
        PictureWriter writer = named(file)
                .orElseThrow(() -> new InvalidInputException(
                        "cannot write " + file + ": its name must end in .png, .tif, .jpg, .bmp, .pgm, .ppm or .npy"));
        writer.loss(pages).ifPresent(lost -> {
            throw new InvalidInputException("cannot write " + file + ": that format would lose the picture's " + lost
                    + "; use " + (PNG.loss(pages).isEmpty() ? ".png or .tif" : ".tif"));
        });
        return writer;
    }

    /** What of the pages this format has no place for. */
    Optional<String> loss(List<Picture> pages) {
        Picture first = pages.get(0);
        if (this == TIFF_FILE) {
            return Optional.empty();
        }
        if (this != PNG && pages.stream().anyMatch(page -> page.alpha().isPresent())) {
            return Optional.of("transparency");
        }
        if (this == NPY) {
            return pages.stream()
                            .allMatch(page -> page.type() == first.type()
                                    && page.pixels()
                                            .shape()
                                            .equals(first.pixels().shape()))
                    ? Optional.empty()
                    : Optional.of("pages of different shapes or types");
        }
        if (pages.size() > 1) {
            return Optional.of(pages.size() + " pages");
        }
        if (!first.type().isBrightness()) {
            return Optional.of(first.type().description() + " samples");
        }
        if (new Bands(first).channels() != new Bands(first).colours()) {
            return Optional.of(new Bands(first).channels() + " bands");
        }
        return (first.type() == SampleType.UINT16 && this != PNG && this != PNM)
                ? Optional.of("16 bits")
                : Optional.empty();
    }

    /** Of .npy, this writes only the values. */
    void write(List<Picture> pages, OutputStream out) throws IOException {
        Picture first = pages.get(0);
        PictureMetadata metadata = first.metadata().forColours(new Bands(first).colours());
        switch (this) {
            case PNG -> PngChunks.write(encoded(toImage(first, Optional.empty()), "png"), metadata, out);
            case JPEG -> JpegSegments.write(encoded(toImage(first, Optional.empty()), "jpeg"), metadata, out);
            // These have no place for a profile, so the colours go to the sRGB that viewers then assume.
            case BMP, PNM ->
                out.write(encoded(toImage(first, ColourProfile.of(metadata, new Bands(first).colours())), name()));
            case TIFF_FILE -> writeTiff(pages, out);
            case NPY -> {
                for (Picture page : pages) {
                    writeSamples(page, ByteOrder.LITTLE_ENDIAN, out);
                }
            }
        }
    }

    /** Each page is its directory and then one strip, uncompressed. The libraries' encoders lack most types and tags. */
    private static void writeTiff(List<Picture> pages, OutputStream out) throws IOException {
        TiffDirectory opening = pages.get(0).metadata().tags;
        out.write(opening.header());
        long at = TiffDirectory.HEADER_BYTES;
        for (int index = 0; index < pages.size(); index++) {
            Picture page = pages.get(index);
            long bytes = (long) page.pixels().shape().size()
                    / new Bands(page).channels()
                    * new Bands(page).count()
                    * page.bits()
                    / Byte.SIZE;
            TiffDirectory tags = layout(page, opening.order())
                    .with(TIFF.TAG_STRIP_BYTE_COUNTS, TIFF.TYPE_LONG, bytes)
                    .with(TIFF.TAG_STRIP_OFFSETS, TIFF.TYPE_LONG, 0);
            long strip = at + tags.length();
            long end = strip + bytes + bytes % 2;
            require(end < LARGEST_TIFF, "a TIFF holds at most 4 GB; write a .npy file");
            out.write(tags.with(TIFF.TAG_STRIP_OFFSETS, TIFF.TYPE_LONG, strip)
                    .encoded(at, index + 1 < pages.size() ? end : 0));
            writeSamples(page, opening.order(), out);
            out.write(new byte[(int) (bytes % 2)]);
            at = end;
        }
    }

    private static TiffDirectory layout(Picture page, ByteOrder order) {
        PictureMetadata metadata = page.metadata().forColours(new Bands(page).colours());
        // A file has one byte order, which the tags of pages from other files may not share.
        TiffDirectory tags =
                metadata.tags.order().equals(order) ? metadata.tags : new TiffDirectory(order, Map.of(), Map.of());
        long[] extras = new long[new Bands(page).count() - new Bands(page).colours()];
        if (page.alpha().isPresent()) {
            extras[0] = 2; // Not premultiplied.
        }
        int height = page.pixels().shape().extent(0);
        if (!tags.has(TIFF.TAG_IMAGE_DESCRIPTION) && !metadata.texts.isEmpty()) {
            tags = tags.with(TIFF.TAG_IMAGE_DESCRIPTION, TIFF.TYPE_ASCII, metadata.comment("\0"));
        }
        return tags.with(
                        TIFF.TAG_IMAGE_WIDTH,
                        TIFF.TYPE_LONG,
                        page.pixels().shape().extent(1))
                .with(TIFF.TAG_IMAGE_HEIGHT, TIFF.TYPE_LONG, height)
                .with(TIFF.TAG_ROWS_PER_STRIP, TIFF.TYPE_LONG, height)
                .with(TIFF.TAG_COMPRESSION, TIFF.TYPE_SHORT, 1)
                .with(TIFF.TAG_PHOTOMETRIC_INTERPRETATION, TIFF.TYPE_SHORT, new Bands(page).colours() == 1 ? 1 : 2)
                .with(TIFF.TAG_SAMPLES_PER_PIXEL, TIFF.TYPE_SHORT, new Bands(page).count())
                .with(TIFF.TAG_PLANAR_CONFIGURATION, TIFF.TYPE_SHORT, 1)
                .with(TIFF.TAG_BITS_PER_SAMPLE, TIFF.TYPE_SHORT, repeated(page.bits(), new Bands(page).count()))
                .with(
                        TIFF.TAG_SAMPLE_FORMAT,
                        TIFF.TYPE_SHORT,
                        repeated(1 + "uif".indexOf(page.type().kind()), new Bands(page).count()))
                .with(TIFF.TAG_EXTRA_SAMPLES, TIFF.TYPE_SHORT, extras);
    }

    private static long[] repeated(int value, int count) {
        long[] values = new long[count];
        Arrays.fill(values, value);
        return values;
    }

    private static void writeSamples(Picture page, ByteOrder order, OutputStream out) throws IOException {
        for (int y = 0; y < page.pixels().shape().extent(0); y++) {
            double[] row = new Bands(page).row(y, new Bands(page).colours());
            ByteBuffer bytes =
                    ByteBuffer.allocate(row.length * (page.bits() / Byte.SIZE)).order(order);
            for (double value : row) {
                page.type().put(bytes, value);
            }
            out.write(bytes.array());
        }
    }

    private static byte[] encoded(BufferedImage image, String format) throws IOException {
        ImageWriter writer = ImageIO.getImageWritersByFormatName(format).next();
        ImageWriteParam settings = writer.getDefaultWriteParam();
        if (format.equals("jpeg")) {
            settings.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
            settings.setCompressionQuality(JPEG_QUALITY);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (MemoryCacheImageOutputStream stream = new MemoryCacheImageOutputStream(bytes)) {
            writer.setOutput(stream);
            writer.write(null, new IIOImage(image, null, null), settings);
        } finally {
            writer.dispose();
        }
        return bytes.toByteArray();
    }

    /** Of a grey or RGB picture of 8 or 16 bits. */
    public static BufferedImage toImage(Picture picture, Optional<ColourProfile> conversion) {
        int width = picture.pixels().shape().extent(1);
        SampleType type = picture.type();
        BufferedImage image = ImageTypeSpecifier.createInterleaved(
                        ColorSpace.getInstance(
                                new Bands(picture).channels() == 1 ? ColorSpace.CS_GRAY : ColorSpace.CS_sRGB),
                        IntStream.range(0, new Bands(picture).count()).toArray(),
                        type == SampleType.UINT8 ? DataBuffer.TYPE_BYTE : DataBuffer.TYPE_USHORT,
                        picture.alpha().isPresent(),
                        false)
                .createBufferedImage(width, picture.pixels().shape().extent(0));
        int[] samples = new int[width * new Bands(picture).count()];
        for (int y = 0; y < image.getHeight(); y++) {
            double[] row = new Bands(picture).row(y);
            conversion.ifPresent(profile -> profile.toSrgb(row, new Bands(picture).count(), type.white()));
            Arrays.setAll(samples, at -> (int) type.rounded(row[at]));
            image.getRaster().setPixels(0, y, width, 1, samples);
        }
        return image;
    }
}
