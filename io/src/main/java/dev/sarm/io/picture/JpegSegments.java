package dev.sarm.io.picture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.twelvemonkeys.imageio.metadata.jpeg.JPEG;
import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import dev.sarm.io.SampleType;
import dev.sarm.tensor.Shape;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What comes before a JPEG's pixels. Each segment has a marker and a length of 2 bytes, and many then a name. */
final class JpegSegments {
    private static final String JFIF = "JFIF\0";
    private static final String EXIF = "Exif\0\0";
    private static final String XMP = "http://ns.adobe.com/xap/1.0/\0";
    private static final String ICC = "ICC_PROFILE\0";
    private static final String PHOTOSHOP = "Photoshop 3.0\0";
    private static final int JPEG_LS = 0xFFF7;
    private static final int LONGEST = 65_533;

    /** The encoder starts with a JFIF segment that ends here, and has its unit and densities at this place. */
    private static final int JFIF_END = 20;

    private static final int JFIF_UNIT = 13;

    private final byte[] file;
    private final List<Segment> segments = new ArrayList<>();

    private record Segment(int marker, int start, int length) {}

    JpegSegments(byte[] file) {
        this.file = file;
        ByteBuffer bytes = ByteBuffer.wrap(file);
        for (int at = 2; at + 4 <= file.length; ) {
            int marker = Short.toUnsignedInt(bytes.getShort(at));
            int length = Short.toUnsignedInt(bytes.getShort(at + 2)) - 2;
            if (marker < JPEG.SOF0 || marker == 0xFFFF || length < 0) {
                at++; // Padding.
            } else if (marker == JPEG.SOS || at + 4 + length > file.length) {
                break;
            } else {
                segments.add(new Segment(marker, at + 4, length));
                at += 4 + length;
            }
        }
    }

    private Stream<Segment> named(int marker, String name) {
        return segments.stream()
                .filter(segment -> segment.marker == marker
                        && segment.length > name.length()
                        && new String(file, segment.start, name.length(), ISO_8859_1).equals(name))
                .map(segment -> new Segment(marker, segment.start + name.length(), segment.length - name.length()));
    }

    private ByteBuffer first(int marker, String name) {
        return named(marker, name)
                .findFirst()
                .map(segment ->
                        ByteBuffer.wrap(file, segment.start, segment.length).slice())
                .orElse(ByteBuffer.allocate(0));
    }

    /** The header of the frame: the bits of a sample, the height and width, and the number of components. */
    private Optional<Segment> frame() {
        return segments.stream()
                .filter(segment -> segment.length >= 6
                        && (segment.marker == JPEG_LS
                                || (segment.marker <= JPEG.SOF15
                                        && (segment.marker == JPEG.SOF0 || segment.marker % 4 != 0))))
                .findFirst();
    }

    /** The stored (height, width, channels) of an ordinary JPEG: lossy, of 8 bits, and grey or in three components. */
    Optional<Shape> plainShape() {
        ByteBuffer bytes = ByteBuffer.wrap(file);
        return frame().filter(frame -> frame.marker <= JPEG.SOF2 && file[frame.start] == Byte.SIZE)
                .map(frame ->
                        new int[] {bytes.getChar(frame.start + 1), bytes.getChar(frame.start + 3), file[frame.start + 5]
                        })
                .filter(sides -> sides[0] > 0 && sides[1] > 0 && (sides[2] == 1 || sides[2] == 3))
                .filter(sides -> (long) sides[0] * sides[1] <= PictureFile.MOST_PIXELS)
                .map(Shape::of);
    }

    void requireReadable() {
        frame().ifPresent(frame -> {
            if (frame.marker == JPEG_LS) {
                throw PictureFormat.notRead("a JPEG-LS picture");
            }
            if (frame.marker > JPEG.SOF3) {
                throw PictureFormat.notRead(
                        frame.marker >= JPEG.SOF9 ? "a JPEG with arithmetic coding" : "a hierarchical JPEG");
            }
            if (frame.marker != JPEG.SOF3 && file[frame.start] == 12) {
                throw PictureFormat.notRead("a 12-bit JPEG");
            }
        });
    }

    /** The file with its profile's name spoilt, so that the decoder gives the stored colours. Inks are left for it to convert. */
    byte[] withoutProfile() {
        List<Segment> parts = named(JPEG.APP2, ICC).toList();
        if (parts.isEmpty()
                || frame().filter(frame -> file[frame.start + 5] == 4).isPresent()) {
            return file;
        }
        byte[] copy = file.clone();
        parts.forEach(part -> copy[part.start - ICC.length()] = '_');
        return copy;
    }

    PictureMetadata metadata() {
        // A profile comes in parts, each after its number and their count.
        ByteArrayOutputStream profile = new ByteArrayOutputStream();
        named(JPEG.APP2, ICC)
                .filter(part -> part.length > 2)
                .sorted(Comparator.comparingInt(part -> Byte.toUnsignedInt(file[part.start])))
                .forEach(part -> profile.write(file, part.start + 2, part.length - 2));
        TiffDirectory tags = TiffDirectory.ofExif(first(JPEG.APP1, EXIF))
                .with(TIFF.TAG_ICC_PROFILE, TIFF.TYPE_UNDEFINED, ByteBuffer.wrap(profile.toByteArray()))
                .with(TIFF.TAG_XMP, TIFF.TYPE_BYTE, first(JPEG.APP1, XMP))
                .with(TIFF.TAG_PHOTOSHOP, TIFF.TYPE_BYTE, first(JPEG.APP13, PHOTOSHOP));
        ByteBuffer jfif = first(JPEG.APP0, JFIF);
        if (jfif.limit() >= 7 && jfif.get(2) != 0) {
            double factor = jfif.get(2) == 1 ? 1 : 2.54;
            tags = PictureMetadata.withResolution(tags, factor * jfif.getChar(3), factor * jfif.getChar(5));
        }
        String unicode = StandardCharsets.UTF_8.decode(first(JPEG.COM, "")).toString();
        String comment = (unicode.contains("\uFFFD")
                        ? ISO_8859_1.decode(first(JPEG.COM, "")).toString()
                        : unicode)
                .replace("\0", "");
        return new PictureMetadata(tags, comment.isEmpty() ? Map.of() : Map.of("Comment", comment), Map.of());
    }

    /** Copies a JPEG that has no metadata, and adds these. */
    static void write(byte[] plain, PictureMetadata metadata, OutputStream file) throws IOException {
        ByteBuffer start = ByteBuffer.allocate(JFIF_END).put(plain, 0, JFIF_END).position(JFIF_UNIT);
        double[] dots = metadata.dotsPerInch();
        if (dots.length > 0) {
            SampleType.UINT16.put(start.put((byte) 1), dots[0]);
            SampleType.UINT16.put(start, dots[1]);
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.writeBytes(start.array());
        metadata.exif().ifPresent(exif -> segment(out, JPEG.APP1, EXIF, exif));
        metadata.tags.bytes(TIFF.TAG_XMP).ifPresent(xmp -> segment(out, JPEG.APP1, XMP, xmp));
        metadata.profile().ifPresent(profile -> {
            int most = LONGEST - ICC.length() - 2;
            int parts = (profile.limit() + most - 1) / most;
            for (int part = 0; part < parts; part++) {
                ByteBuffer bytes = profile.slice(part * most, Math.min(most, profile.limit() - part * most));
                segment(out, JPEG.APP2, ICC + (char) (part + 1) + (char) parts, bytes);
            }
        });
        metadata.tags.bytes(TIFF.TAG_PHOTOSHOP).ifPresent(block -> segment(out, JPEG.APP13, PHOTOSHOP, block));
        segment(out, JPEG.COM, "", metadata.comment(""));
        out.writeTo(file);
        file.write(plain, JFIF_END, plain.length - JFIF_END);
    }

    /** Writes nothing of a block that is empty, or too long for the format. */
    private static void segment(ByteArrayOutputStream out, int marker, String name, ByteBuffer data) {
        int length = name.length() + data.remaining();
        if (data.hasRemaining() && length <= LONGEST) {
            out.writeBytes(ByteBuffer.allocate(4 + length)
                    .putShort((short) marker)
                    .putShort((short) (2 + length))
                    .put(name.getBytes(ISO_8859_1))
                    .put(data)
                    .array());
        }
    }
}
