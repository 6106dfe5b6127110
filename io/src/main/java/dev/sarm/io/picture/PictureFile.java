package dev.sarm.io.picture;

import static dev.sarm.tensor.InvalidInputException.require;

import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import com.twelvemonkeys.imageio.stream.ByteArrayImageInputStream;
import dev.sarm.io.support.Reading;
import dev.sarm.io.support.Source;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.awt.image.WritableRaster;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import javax.imageio.IIOException;
import javax.imageio.ImageIO;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.stream.ImageInputStream;

/** The bytes of a picture file, which decode to one picture for each page. */
public final class PictureFile {
    static final int MOST_PIXELS = 1 << 28;

    /** No format but WebP packs more pixels than this into one byte of a real picture. */
    private static final long MOST_PIXELS_PER_BYTE = 1 << 14;

    private static final int JPEG_BLOCK = 8;

    private static final Pattern LOST_PIXELS = Pattern.compile("(?i)truncated|premature|bad huffman|nothing to decode");
    private static final Pattern UNSUPPORTED = Pattern.compile("(?i)unsupported|not supported|not implemented");

    private final PictureFormat format;
    private final byte[] bytes;
    private final List<Page> pages;
    private final Consumer<BufferedImage> repair;

    private PictureFile(PictureFormat format, byte[] bytes, List<Page> pages, Consumer<BufferedImage> repair) {
        this.format = format;
        this.bytes = bytes;
        this.pages = pages;
        this.repair = repair;
    }

    public static PictureFile read(Path file) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        Reading.requirePlainFile(attributes);
        int most = (int) Math.min(Shape.MAX_SIZE - 1, Runtime.getRuntime().maxMemory() / 4);
        String tooLarge = "the file takes more than a quarter of the heap, or 2 GB";
        require(attributes.size() <= most, tooLarge);
        byte[] bytes = Files.readAllBytes(file);
        if (Source.isGzipped(new ByteArrayInputStream(bytes))) {
            try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
                bytes = in.readNBytes(most / 2 + 1);
                require(bytes.length <= most / 2, tooLarge);
            }
        }
        return of(bytes);
    }

    static PictureFile of(byte[] file) {
        require(file.length > 0, "the file is empty");
        PictureFormat format = PictureFormat.of(file)
                .orElseThrow(() -> new InvalidInputException("this is not a " + PictureFormat.READ + " picture"));
        return Reading.byLibrary("picture", () -> switch (format) {
            case PNG -> single(format, file, PngChunks.read(file));
            case GIF -> single(format, file, PictureMetadata.NONE);
            case BMP -> single(format, file, bmpMetadata(file));
            case TIFF -> new PictureFile(format, file, TiffPages.of(file), image -> {});
            case JPEG -> {
                JpegSegments segments = new JpegSegments(file);
                segments.requireReadable();
                yield single(format, segments.withoutProfile(), segments.metadata());
            }
            case PNM -> {
                FullRangePnm plain = FullRangePnm.of(file);
                yield new PictureFile(
                        format,
                        plain.bytes(),
                        List.of(Page.only(PictureMetadata.NONE, plain.stretch(), false)),
                        image -> {});
            }
            case WEBP -> {
                WebpChunks chunks = new WebpChunks(file);
                yield new PictureFile(
                        format,
                        chunks.withoutProfile(),
                        List.of(Page.only(chunks.metadata(), 1, chunks.isLossy())),
                        chunks::readPlainAlpha);
            }
            default -> throw format.notRead();
        });
    }

    private static PictureFile single(PictureFormat format, byte[] file, PictureMetadata metadata) {
        return new PictureFile(
                format, file, List.of(Page.only(metadata, 1, format == PictureFormat.JPEG)), image -> {});
    }

    /** Only a header of version 5, which has 124 bytes from the file's 14th on, can point to a profile. */
    private static PictureMetadata bmpMetadata(byte[] file) {
        ByteBuffer header = ByteBuffer.wrap(file).slice(14, file.length - 14).order(ByteOrder.LITTLE_ENDIAN);
        boolean embedded = header.getInt(0) == 124 && header.getInt(56) == 0x4D424544;
        return embedded
                ? PictureMetadata.of(TiffDirectory.EMPTY.with(
                        TIFF.TAG_ICC_PROFILE,
                        TIFF.TYPE_UNDEFINED,
                        header.slice(header.getInt(112), header.getInt(116))))
                : PictureMetadata.NONE;
    }

    /** What each page would decode to, from its header unless it has further bands, which may be padding. */
    public List<PictureKind> kinds() {
        return plainJpeg()
                .map(stored -> List.of(new PictureKind(upright(stored), false)))
                .orElseGet(this::kindsByReader);
    }

    /** The stored shape of an ordinary JPEG. */
    private Optional<Shape> plainJpeg() {
        Optional<Shape> stored = format == PictureFormat.JPEG ? new JpegSegments(bytes).plainShape() : Optional.empty();
        stored.ifPresent(shape -> {
            requirePlausible(shape.extent(0), shape.extent(1));
            requireRoom(shape.extent(0), shape.extent(1), shape.extent(2));
        });
        return stored;
    }

    private Shape upright(Shape stored) {
        return pages.getFirst().metadata().orientation().upright(stored.extent(0), stored.extent(1), stored.extent(2));
    }

    private List<PictureKind> kindsByReader() {
        return eachPage((reader, page, type) -> {
            int colours = DecodedImage.colours(type.getColorModel());
            if (page.bands() > colours + (type.getColorModel().hasAlpha() ? 1 : 0)) {
                return new DecodedImage(decode(reader, page, type), page).kind();
            }
            Shape shape = page.metadata()
                    .orientation()
                    .upright(reader.getHeight(page.index()), reader.getWidth(page.index()), colours);
            return new PictureKind(shape, page.measured().isPresent());
        });
    }

    /** Decodes one page at a time. */
    public <T> List<T> map(Function<DecodedImage, T> use) {
        return eachPage((reader, page, type) -> use.apply(new DecodedImage(decode(reader, page, type), page)));
    }

    /**
     * As {@link #map}, for pictures that are to be resized to a (height, width), and so may come smaller than they are
     * stored. Java's decoder takes any JPEG that the quick one refuses, and names its fault.
     */
    <T> List<T> mapFor(Shape size, Function<DecodedImage, T> use) {
        return plainJpeg()
                .map(stored -> reduced(stored, size))
                .flatMap(shape -> TurboJpeg.INSTALLED
                        .flatMap(decoder -> decoder.decode(bytes, shape))
                        .map(pixels -> new DecodedImage(Interleaved.of(pixels, shape), pages.getFirst())))
                .map(image -> List.of(Reading.byLibrary("picture", () -> use.apply(image))))
                .orElseGet(() -> map(use));
    }

    /** A JPEG's sides over 8, 4 or 2, if that divides them and leaves twice the size, so that resizing still smooths. */
    private Shape reduced(Shape stored, Shape size) {
        Shape seen = upright(stored);
        int divisor = JPEG_BLOCK;
        for (int axis = 0; axis < 2; axis++) {
            while (divisor > 1
                    && (seen.extent(axis) % divisor != 0 || seen.extent(axis) / divisor / 2 < size.extent(axis))) {
                divisor /= 2;
            }
        }
        return Shape.of(stored.extent(0) / divisor, stored.extent(1) / divisor, stored.extent(2));
    }

    /** Refuses a file of several pages, with advice. */
    public PictureFile requireOnePage(String advice) {
        require(pages.size() == 1, "the file has %s pages; %s", pages.size(), advice);
        return this;
    }

    private BufferedImage decode(ImageReader reader, Page page, ImageTypeSpecifier type) throws IOException {
        List<String> warnings = new ArrayList<>();
        reader.removeAllIIOReadWarningListeners();
        reader.addIIOReadWarningListener((source, warning) -> warnings.add(warning));
        // As an image, floats would be cut to the range from 0 to 1.
        BufferedImage image = page.measured().isPresent()
                ? new BufferedImage(
                        type.getColorModel(),
                        (WritableRaster) reader.readRaster(page.index(), null),
                        type.getColorModel().isAlphaPremultiplied(),
                        null)
                : reader.read(page.index(), settings(reader, page, type));
        warnings.stream().filter(LOST_PIXELS.asPredicate()).findFirst().ifPresent(warning -> {
            throw new InvalidInputException("the picture is truncated or damaged (" + warning + ")");
        });
        repair.accept(image);
        return image;
    }

    /**
     * The JPEG decoder gives red first, and turning that into Java's usual order takes longer than decoding. It also takes
     * its colours for sRGB, and would convert them to a TIFF's profile.
     */
    private ImageReadParam settings(ImageReader reader, Page page, ImageTypeSpecifier type) throws IOException {
        ImageReadParam settings = reader.getDefaultReadParam();
        boolean tiffOfJpeg = format == PictureFormat.TIFF
                && page.lossy()
                && type.getNumBands() == 3
                && type.getColorModel().getColorSpace().getType() == ColorSpace.TYPE_RGB;
        if (tiffOfJpeg
                || (format == PictureFormat.JPEG && type.getBufferedImageType() == BufferedImage.TYPE_3BYTE_BGR)) {
            settings.setDestination(ImageTypeSpecifier.createInterleaved(
                            ColorSpace.getInstance(ColorSpace.CS_sRGB),
                            new int[] {0, 1, 2},
                            DataBuffer.TYPE_BYTE,
                            false,
                            false)
                    .createBufferedImage(reader.getWidth(page.index()), reader.getHeight(page.index())));
        } else if (format == PictureFormat.TIFF) {
            settings.setDestinationType(type);
        }
        return settings;
    }

    private interface PageUse<T> {
        T apply(ImageReader reader, Page page, ImageTypeSpecifier type) throws IOException;
    }

    private <T> List<T> eachPage(PageUse<T> use) {
        return Reading.byLibrary("picture", () -> {
            try (ImageInputStream in = new ByteArrayImageInputStream(bytes)) {
                Iterator<ImageReader> readers = ImageIO.getImageReaders(in);
                require(readers.hasNext(), "the picture's header is damaged");
                ImageReader reader = readers.next();
                try {
                    reader.setInput(in, false, true);
                    if (format == PictureFormat.GIF && reader.getNumImages(true) > 1) {
                        throw format.animated();
                    }
                    List<T> results = new ArrayList<>();
                    for (Page page : pages) {
                        results.add(use.apply(reader, page, checkedType(reader, page)));
                    }
                    return results;
                } catch (IIOException failure) {
                    if (UNSUPPORTED
                            .matcher(String.valueOf(failure.getMessage()))
                            .find()) {
                        throw PictureFormat.notRead(
                                "a kind of " + format.title() + " (" + Reading.causes(failure) + ")");
                    }
                    throw failure;
                } finally {
                    reader.dispose();
                }
            }
        });
    }

    private ImageTypeSpecifier checkedType(ImageReader reader, Page page) throws IOException {
        int width = reader.getWidth(page.index());
        int height = reader.getHeight(page.index());
        requirePlausible(height, width);
        ImageTypeSpecifier type = format == PictureFormat.TIFF
                ? reader.getRawImageType(page.index())
                : reader.getImageTypes(page.index()).next();
        if (page.bands() > 0 && page.bands() != type.getNumBands()) {
            throw PictureFormat.notRead("a TIFF with an unusual layout of " + page.bands() + " bands");
        }
        requireRoom(height, width, type.getNumBands() * Math.ceilDiv(type.getBitsPerBand(0), Byte.SIZE));
        return type;
    }

    private void requirePlausible(int height, int width) {
        long pixels = (long) width * height;
        require(
                width > 0 && pixels > 0 && pixels <= MOST_PIXELS,
                "a picture of %s × %s is empty, or above the limit of %s pixels",
                width,
                height,
                MOST_PIXELS);
        require(
                format == PictureFormat.WEBP
                        || pixels <= (format == PictureFormat.PNM ? Byte.SIZE : MOST_PIXELS_PER_BYTE) * bytes.length,
                "the header claims %s × %s pixels, which a file of %s bytes cannot hold",
                width,
                height,
                bytes.length);
    }

    private static void requireRoom(int height, int width, int pixelBytes) {
        long needed = (long) height * width * pixelBytes;
        require(
                needed <= Runtime.getRuntime().maxMemory() / 4,
                "a picture of %s × %s needs a heap of %s MB; raise it with JAVA_OPTS=-Xmx...",
                width,
                height,
                (4 * needed) >> 20);
    }
}
