package dev.sarm.io.picture;

import static dev.sarm.tensor.InvalidInputException.require;

import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import java.awt.image.BufferedImage;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/** The parts of a WebP file. Each has a name and a length of 4 bytes, and its data, padded to an even length. */
final class WebpChunks {
    private static final int FIRST = 12;
    private static final int FLAGS = 20;
    private static final int HAS_PROFILE = 0x20;

    private final byte[] file;
    private final Map<String, ByteBuffer> chunks = new HashMap<>();

    WebpChunks(byte[] file) {
        this.file = file;
        ByteBuffer bytes = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
        long end = Math.min(file.length, 8L + bytes.getInt(4));
        for (int at = FIRST, length; at + 8 <= end; at += 8 + length + length % 2) {
            length = bytes.getInt(at + 4);
            require(length >= 0 && length <= file.length - at - 8, "the picture is truncated");
            chunks.putIfAbsent(new String(file, at, 4, StandardCharsets.ISO_8859_1), bytes.slice(at + 8, length));
        }
        if (chunks.containsKey("ANIM")) {
            throw PictureFormat.WEBP.animated();
        }
        require(chunks.containsKey("VP8 ") || chunks.containsKey("VP8L"), "the picture is truncated or damaged");
    }

    private ByteBuffer chunk(String name) {
        return chunks.getOrDefault(name, ByteBuffer.allocate(0));
    }

    boolean isLossy() {
        return chunks.containsKey("VP8 ");
    }

    PictureMetadata metadata() {
        return PictureMetadata.of(TiffDirectory.ofExif(chunk("EXIF"))
                .with(TIFF.TAG_ICC_PROFILE, TIFF.TYPE_UNDEFINED, chunk("ICCP"))
                .with(TIFF.TAG_XMP, TIFF.TYPE_BYTE, chunk("XMP ")));
    }

    /** The file with its profile disowned, so that the decoder gives the stored colours. */
    byte[] withoutProfile() {
        if (!chunks.containsKey("VP8X")) {
            return file;
        }
        byte[] copy = file.clone();
        copy[FLAGS] = (byte) (copy[FLAGS] & ~HAS_PROFILE);
        return copy;
    }

    /** The decoder takes alpha that is not compressed for opaque. Each byte is the difference from a prediction. */
    void readPlainAlpha(BufferedImage image) {
        ByteBuffer stored = chunk("ALPH");
        if (!stored.hasRemaining() || (stored.get(0) & 3) != 0 || image.getAlphaRaster() == null) {
            return;
        }
        int filter = (stored.get(0) >> 2) & 3;
        int width = image.getWidth();
        int[] above = new int[width];
        for (int y = 0; y < image.getHeight(); y++) {
            int[] row = new int[width];
            for (int x = 0; x < width; x++) {
                int predicted;
                if (filter == 0) {
                    predicted = 0;
                } else if (x == 0 || (y > 0 && filter == 2)) {
                    predicted = above[x];
                } else if (y == 0 || filter == 1) {
                    predicted = row[x - 1];
                } else {
                    predicted = Math.max(0, Math.min(255, row[x - 1] + above[x] - above[x - 1]));
                }
                row[x] = (predicted + stored.get(1 + y * width + x)) & 0xFF;
            }
            image.getAlphaRaster().setSamples(0, y, width, 1, 0, row);
            above = row;
        }
    }
}
