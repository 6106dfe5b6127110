package dev.sarm.io.picture;

import static dev.sarm.tensor.InvalidInputException.require;

import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import dev.sarm.io.SampleType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the pages of a TIFF, and refuses by name what its decoder cannot read, or would read wrongly. */
final class TiffPages {
    /** None, the three of fax, LZW, old and new JPEG, PackBits, and the three numbers of Deflate. */
    private static final Set<Integer> READ_COMPRESSIONS = Set.of(1, 2, 3, 4, 5, 6, 7, 32773, 8, 32946, 50013);

    private static final Set<Integer> JPEG = Set.of(6, 7);
    private static final Map<Integer, String> OTHER_COMPRESSIONS = Map.ofEntries(
            Map.entry(33003, "JPEG 2000"),
            Map.entry(33005, "JPEG 2000"),
            Map.entry(34661, "JBIG"),
            Map.entry(34676, "SGI LogLuv"),
            Map.entry(34712, "JPEG 2000"),
            Map.entry(34887, "LERC"),
            Map.entry(34925, "LZMA"),
            Map.entry(34926, "Zstandard (zstd)"),
            Map.entry(34933, "PNG"),
            Map.entry(34934, "JPEG XR"),
            Map.entry(50000, "Zstandard (zstd)"),
            Map.entry(50001, "WebP"),
            Map.entry(50002, "JPEG XL"),
            Map.entry(52546, "JPEG XL"));

    /** The photometric interpretations of a sensor's own values. */
    private static final Set<Integer> RAW = Set.of(32803, 34892);

    private static final int DNG_VERSION = 50706;
    private static final int IMAGE_DEPTH = 32997;
    private static final int THUMBNAIL_OR_MASK = 0b101;
    private static final Pattern IMAGEJ_COUNT = Pattern.compile("(?s)ImageJ=.*?\\nimages=(\\d{1,9})");

    private TiffPages() {}

    static List<Page> of(byte[] file) {
        List<TiffDirectory> all = TiffDirectory.all(file);
        require(!all.isEmpty(), "the TIFF has no pages");
        TiffDirectory first = all.get(0);
        if (first.has(DNG_VERSION)
                || all.stream().anyMatch(tags -> RAW.contains(tags.integer(TIFF.TAG_PHOTOMETRIC_INTERPRETATION, 1)))
                || (!isPage(first) && first.has(TIFF.TAG_SUB_IFD))) {
            throw PictureFormat.CAMERA_RAW.notRead();
        }
        Matcher stack =
                IMAGEJ_COUNT.matcher(first.text(TIFF.TAG_IMAGE_DESCRIPTION).orElse(""));
        if (stack.lookingAt() && Integer.parseInt(stack.group(1)) > all.size() && holdsSeveral(first, file.length)) {
            throw PictureFormat.notRead("an ImageJ stack of " + stack.group(1) + " pictures in one TIFF page");
        }
        boolean anyPage = all.stream().anyMatch(TiffPages::isPage);
        return IntStream.range(0, all.size())
                .filter(index -> !anyPage || isPage(all.get(index)))
                .mapToObj(index -> page(index, all.get(index)))
                .toList();
    }

    /** A page that was cut out of a stack often keeps the stack's description. */
    private static boolean holdsSeveral(TiffDirectory tags, int fileBytes) {
        return tags.number(TIFF.TAG_IMAGE_WIDTH, 0)
                        * tags.number(TIFF.TAG_IMAGE_HEIGHT, 0)
                        * tags.number(TIFF.TAG_SAMPLES_PER_PIXEL, 1)
                        * tags.number(TIFF.TAG_BITS_PER_SAMPLE, 1)
                        / Byte.SIZE
                <= fileBytes / 2.0;
    }

    private static boolean isPage(TiffDirectory tags) {
        return (tags.integer(TIFF.TAG_SUBFILE_TYPE, 0) & THUMBNAIL_OR_MASK) == 0
                && tags.integer(TIFF.TAG_OLD_SUBFILE_TYPE, 1) != 2;
    }

    private static Page page(int index, TiffDirectory tags) {
        int compression = tags.integer(TIFF.TAG_COMPRESSION, 1);
        if (!READ_COMPRESSIONS.contains(compression)) {
            throw PictureFormat.notRead(
                    "a TIFF compressed by " + OTHER_COMPRESSIONS.getOrDefault(compression, "method " + compression));
        }
        if (tags.integer(IMAGE_DEPTH, 1) > 1) {
            throw PictureFormat.notRead("a TIFF with a volume in one page");
        }
        requireInterleavedExtras(tags);
        return new Page(
                index,
                PictureMetadata.of(withoutStoredShape(tags)),
                measured(tags),
                tags.integer(TIFF.TAG_SAMPLES_PER_PIXEL, 1),
                1,
                JPEG.contains(compression));
    }

    private static boolean isPlanar(TiffDirectory tags) {
        return tags.integer(TIFF.TAG_PLANAR_CONFIGURATION, 1) == 2;
    }

    private static void requireInterleavedExtras(TiffDirectory tags) {
        int extras = tags.bytes(TIFF.TAG_EXTRA_SAMPLES)
                .map(values -> values.limit() / Short.BYTES)
                .orElse(0);
        require(
                !isPlanar(tags) || extras == 0 || (extras == 1 && tags.integer(TIFF.TAG_EXTRA_SAMPLES, 0) != 0),
                "this is a TIFF with further bands in separate planes, which sarm does not read; save it with the bands interleaved by pixel, or as .npy");
    }

    /** Python's tifffile describes the array as it is stored, and pages are written with their bands interleaved. */
    private static TiffDirectory withoutStoredShape(TiffDirectory tags) {
        boolean stale = isPlanar(tags)
                && tags.text(TIFF.TAG_IMAGE_DESCRIPTION).orElse("").startsWith("{\"shape\"");
        return stale ? tags.only(tag -> tag != TIFF.TAG_IMAGE_DESCRIPTION) : tags;
    }

    private static Optional<SampleType> measured(TiffDirectory tags) {
        int bits = tags.integer(TIFF.TAG_BITS_PER_SAMPLE, 1);
        int format = tags.integer(TIFF.TAG_SAMPLE_FORMAT, 1);
        if (format > 4) {
            throw PictureFormat.notRead("a TIFF of complex numbers");
        }
        char kind = format == 2 ? 'i' : format == 3 ? 'f' : 'u';
        if (kind == 'u' && bits <= Short.SIZE) {
            if (bits > Byte.SIZE && JPEG.contains(tags.integer(TIFF.TAG_COMPRESSION, 1))) {
                throw PictureFormat.notRead("a TIFF compressed by " + bits + "-bit JPEG");
            }
            return Optional.empty();
        }
        SampleType type = SampleType.of(kind, bits)
                .filter(known -> kind == 'f' || bits < Long.SIZE)
                .orElseThrow(() ->
                        PictureFormat.notRead("a TIFF of " + bits + "-bit " + (kind == 'f' ? "floats" : "integers")));
        if (!Set.of(1, 2).contains(tags.integer(TIFF.TAG_PHOTOMETRIC_INTERPRETATION, 1))) {
            throw PictureFormat.notRead(
                    "a TIFF of " + type.description() + " samples that are neither plain grey nor RGB");
        }
        return Optional.of(type);
    }
}
