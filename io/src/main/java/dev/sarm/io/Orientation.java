package dev.sarm.io;

import com.twelvemonkeys.imageio.metadata.Entry;
import com.twelvemonkeys.imageio.metadata.jpeg.JPEG;
import com.twelvemonkeys.imageio.metadata.jpeg.JPEGSegment;
import com.twelvemonkeys.imageio.metadata.jpeg.JPEGSegmentUtil;
import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import com.twelvemonkeys.imageio.metadata.tiff.TIFFReader;
import com.twelvemonkeys.imageio.stream.ByteArrayImageInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** EXIF's orientation, from 1 for upright to 8. */
final class Orientation {
    private static final int UPRIGHT = 1;

    private Orientation() {}

    /** Of a JPEG, PNG or TIFF file. One whose tags cannot be read counts as upright, as it does in a viewer. */
    static int of(byte[] file) {
        try {
            byte[] tags = file[0] == (byte) 0xFF
                    ? inJpeg(file)
                    : file[0] == (byte) 0x89 ? inPng(file) : file[0] == file[1] ? file : new byte[0];
            if (tags.length == 0) {
                return UPRIGHT;
            }
            Entry entry =
                    new TIFFReader().read(new ByteArrayImageInputStream(tags)).getEntryById(TIFF.TAG_ORIENTATION);
            return (entry != null
                            && entry.getValue() instanceof Number number
                            && number.intValue() >= 1
                            && number.intValue() <= 8)
                    ? number.intValue()
                    : UPRIGHT;
        } catch (IOException | RuntimeException unreadable) {
            return UPRIGHT;
        }
    }

    private static byte[] inJpeg(byte[] file) throws IOException {
        List<JPEGSegment> exif = JPEGSegmentUtil.readSegments(new ByteArrayImageInputStream(file), JPEG.APP1, "Exif");
        if (exif.isEmpty()) {
            return new byte[0];
        }
        InputStream segment = exif.get(0).data();
        segment.skipNBytes(1); // Padding.
        return segment.readAllBytes();
    }

    /** After the signature, each chunk has a length, a name, its data and a checksum, of which all but the data take 4 bytes. */
    private static byte[] inPng(byte[] file) {
        ByteBuffer chunks = ByteBuffer.wrap(file);
        for (long at = 8; at + 12 <= file.length; at += 12 + Integer.toUnsignedLong(chunks.getInt((int) at))) {
            if (new String(file, (int) at + 4, 4, StandardCharsets.US_ASCII).equals("eXIf")) {
                return Arrays.copyOfRange(file, (int) at + 8, file.length);
            }
        }
        return new byte[0];
    }

    /** Whether the upright picture's rows are the stored columns. */
    static boolean swapsAxes(int orientation) {
        return orientation >= 5;
    }

    /** Whether its first row is the last stored line. */
    static boolean flipsDown(int orientation) {
        return orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
    }

    /** Whether each row runs against its stored line. */
    static boolean flipsAcross(int orientation) {
        return orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
    }
}
