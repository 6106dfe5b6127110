package dev.sarm.io.picture;

import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a picture's file holds beside its pixels: a colour profile, EXIF, XMP, the resolution and text. Immutable. */
public final class PictureMetadata {
    /** The tags that describe a picture. The others say how it is stored, or hold copies of its old pixels. */
    private static final Set<Integer> DESCRIPTIVE = Set.of(
            269, 270, 271, 272, 274, 282, 283, 285, 286, 287, 296, 297, 305, 306, 315, 316, 318, 319, 33432, // TIFF 6
            700, 33723, 34377, 34675, // XMP, IPTC, Photoshop and ICC
            33550, 33922, 34264, 34735, 34736, 34737, 42112, 42113, // GeoTIFF and GDAL
            18246, 40091, 40092, 40093, 40094, 40095, // Windows
            50838, 50839); // ImageJ

    private static final Set<Integer> RESOLUTION =
            Set.of(TIFF.TAG_X_RESOLUTION, TIFF.TAG_Y_RESOLUTION, TIFF.TAG_RESOLUTION_UNIT);

    /** Formats other than TIFF keep these outside EXIF. */
    private static final Set<Integer> BLOCKS = Set.of(TIFF.TAG_XMP, TIFF.TAG_ICC_PROFILE, TIFF.TAG_PHOTOSHOP);

    private static final int EXIF_WIDTH = 0xA002;
    private static final int EXIF_HEIGHT = 0xA003;
    private static final int INCH = 2;
    private static final int CENTIMETRE = 3;
    private static final Pattern XMP_ORIENTATION = Pattern.compile("(tiff:Orientation(?:=[\"']|>))[2-8]");

    public static final PictureMetadata NONE = of(TiffDirectory.EMPTY);

    /** TIFF has a tag for nearly everything, so every format's metadata are kept as tags. */
    final TiffDirectory tags;

    /** PNG's keywords with their texts. JPEG's comment is under "Comment". */
    final Map<String, String> texts;

    /** PNG's other ways to state a colour space, by chunk. */
    final Map<String, ByteBuffer> colourChunks;

    public final Storage storage;

    /**
     * How the pixels were stored.
     *
     * @param lossy whether compression changed their values
     * @param extraBands how many of the last channels are not colours
     */
    public record Storage(boolean lossy, int extraBands) {}

    public PictureMetadata(TiffDirectory tags, Map<String, String> texts, Map<String, ByteBuffer> colourChunks) {
        this(tags, texts, colourChunks, new Storage(false, 0));
    }

    private PictureMetadata(
            TiffDirectory tags, Map<String, String> texts, Map<String, ByteBuffer> colourChunks, Storage storage) {
        this.tags = tags.only(DESCRIPTIVE::contains);
        this.texts = texts;
        this.colourChunks = colourChunks;
        this.storage = storage;
    }

    public PictureMetadata storedAs(Storage stored) {
        return new PictureMetadata(tags, texts, colourChunks, stored);
    }

    static PictureMetadata of(TiffDirectory tags) {
        return new PictureMetadata(tags, Map.of(), Map.of());
    }

    /** With a resolution in dots for each inch, unless the tags have one. */
    public static TiffDirectory withResolution(TiffDirectory tags, double across, double down) {
        return tags.has(TIFF.TAG_X_RESOLUTION)
                ? tags
                : tags.with(TIFF.TAG_X_RESOLUTION, TIFF.TYPE_RATIONAL, Math.round(across * 100), 100)
                        .with(TIFF.TAG_Y_RESOLUTION, TIFF.TYPE_RATIONAL, Math.round(down * 100), 100)
                        .with(TIFF.TAG_RESOLUTION_UNIT, TIFF.TYPE_SHORT, INCH);
    }

    /** Across and down, or nothing. */
    double[] dotsPerInch() {
        int unit = tags.integer(TIFF.TAG_RESOLUTION_UNIT, INCH);
        double factor = unit == INCH ? 1 : unit == CENTIMETRE ? 2.54 : 0;
        double across = factor * tags.number(TIFF.TAG_X_RESOLUTION, 0);
        double down = factor * tags.number(TIFF.TAG_Y_RESOLUTION, 0);
        return (across > 0 && down > 0) ? new double[] {across, down} : new double[0];
    }

    Orientation orientation() {
        return new Orientation(tags.integer(TIFF.TAG_ORIENTATION, 1));
    }

    Optional<ByteBuffer> profile() {
        return tags.bytes(TIFF.TAG_ICC_PROFILE);
    }

    /** For the pixels once they are upright, so that no viewer turns them again. */
    public PictureMetadata upright() {
        TiffDirectory turned = orientation().swapsAxes()
                ? tags.withSwapped(TIFF.TAG_X_RESOLUTION, TIFF.TAG_Y_RESOLUTION)
                        .withChildren(exif -> exif.withSwapped(EXIF_WIDTH, EXIF_HEIGHT))
                : tags;
        if (tags.has(TIFF.TAG_ORIENTATION)) {
            String xmp =
                    XMP_ORIENTATION.matcher(tags.text(TIFF.TAG_XMP).orElse("")).replaceAll("$1\\1");
            turned = turned.with(TIFF.TAG_ORIENTATION, TIFF.TYPE_SHORT, 1)
                    .with(TIFF.TAG_XMP, TIFF.TYPE_BYTE, StandardCharsets.ISO_8859_1.encode(xmp));
        }
        return new PictureMetadata(turned, texts, colourChunks, storage);
    }

    /** Without a profile that is not of such colours, such as the one for inks of a picture that is now RGB. */
    public PictureMetadata forColours(int count) {
        return profile().filter(bytes -> ColourProfile.colours(bytes) != count).isPresent()
                ? new PictureMetadata(tags.only(tag -> tag != TIFF.TAG_ICC_PROFILE), texts, colourChunks, storage)
                : this;
    }

    /** The block that PNG and JPEG embed, unless it would hold only the resolution, for which they have a place. */
    Optional<ByteBuffer> exif() {
        TiffDirectory exif = tags.only(tag -> !BLOCKS.contains(tag));
        if (exif.children().isEmpty() && RESOLUTION.containsAll(exif.fields().keySet())) {
            return Optional.empty();
        }
        return Optional.of(ByteBuffer.allocate(TiffDirectory.HEADER_BYTES + exif.length())
                .put(exif.header())
                .put(exif.encoded(TiffDirectory.HEADER_BYTES, 0))
                .flip());
    }

    /** All the texts as one in UTF-8, for the formats that have no keywords. */
    ByteBuffer comment(String terminator) {
        return StandardCharsets.UTF_8.encode(texts.entrySet().stream()
                .map(text -> (text.getKey().equals("Comment") ? "" : text.getKey() + ": ") + text.getValue())
                .collect(Collectors.joining("\n", "", terminator)));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PictureMetadata that
                && tags.fields().equals(that.tags.fields())
                && tags.children().equals(that.tags.children())
                && texts.equals(that.texts)
                && colourChunks.equals(that.colourChunks);
    }

    @Override
    public int hashCode() {
        return Objects.hash(tags.fields(), texts);
    }
}
