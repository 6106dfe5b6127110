package dev.sarm.io;

import com.twelvemonkeys.imageio.metadata.Entry;
import com.twelvemonkeys.imageio.metadata.jpeg.JPEG;
import com.twelvemonkeys.imageio.metadata.jpeg.JPEGSegment;
import com.twelvemonkeys.imageio.metadata.jpeg.JPEGSegmentUtil;
import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import com.twelvemonkeys.imageio.metadata.tiff.TIFFReader;
import com.twelvemonkeys.imageio.stream.ByteArrayImageInputStream;
import java.io.IOException;
import java.util.List;
import javax.imageio.stream.ImageInputStream;

/** EXIF's orientation, from 1 for upright to 8. */
final class Orientation {
    private static final int UPRIGHT = 1;

    private Orientation() {}

    /** Of a JPEG or TIFF file. One whose tags cannot be read counts as upright, as it does in a viewer. */
    static int of(byte[] file) {
        try {
            ImageInputStream tags = new ByteArrayImageInputStream(file);
            if (file[0] == (byte) 0xFF) {
                List<JPEGSegment> exif = JPEGSegmentUtil.readSegments(tags, JPEG.APP1, "Exif");
                if (exif.isEmpty()) {
                    return UPRIGHT;
                }
                byte[] segment = exif.get(0).data().readAllBytes();
                tags = new ByteArrayImageInputStream(segment, 1, segment.length - 1); // After one byte of padding.
            } else if (file[0] != file[1]) {
                return UPRIGHT;
            }
            Entry entry = new TIFFReader().read(tags).getEntryById(TIFF.TAG_ORIENTATION);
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
