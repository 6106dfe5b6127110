package dev.sarm.io.picture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/** A PNG's metadata. Each chunk has a length, a name, its data and a checksum, of which all but the data take 4 bytes. */
final class PngChunks {
    private static final int SIGNATURE_BYTES = 8;
    private static final int FRAME_BYTES = 12;
    private static final int HEADER_END = 33;
    private static final String XMP = "XML:com.adobe.xmp";
    private static final double INCH_IN_METRES = 0.0254;

    /** Each by its chunk's name, or a text by its keyword, as one character for each byte. */
    private final Map<String, String> blocks = new LinkedHashMap<>();

    private final Map<String, String> texts = new LinkedHashMap<>();
    private final Map<String, ByteBuffer> colourChunks = new LinkedHashMap<>();
    private int inflatable = 1 << 24;

    private PngChunks() {}

    static PictureMetadata read(byte[] file) {
        PngChunks found = new PngChunks();
        ByteBuffer chunks = ByteBuffer.wrap(file);
        for (int at = SIGNATURE_BYTES, length; at <= file.length - FRAME_BYTES; at += FRAME_BYTES + length) {
            length = chunks.getInt(at);
            String name = new String(file, at + 4, 4, ISO_8859_1);
            if (length < 0 || length > file.length - at - FRAME_BYTES || name.equals("IEND")) {
                break;
            }
            if (name.equals("acTL") && chunks.getInt(at + 8) > 1) {
                throw PictureFormat.PNG.animated();
            }
            try {
                if (Character.isLowerCase(name.charAt(0))) {
                    found.add(name, new String(file, at + 8, length, ISO_8859_1));
                }
            } catch (IOException | IndexOutOfBoundsException damaged) {
                // The pixels do not depend on such a chunk, so viewers pass over it too.
            }
        }
        return found.metadata();
    }

    private void add(String name, String data) throws IOException {
        int end = data.indexOf(0);
        switch (name) {
            case "eXIf", "pHYs" -> blocks.put(name, data);
            case "gAMA", "cHRM", "sRGB", "cICP" -> colourChunks.put(name, ISO_8859_1.encode(data));
            case "iCCP" -> blocks.put(name, inflated(data.substring(end + 2)));
            case "tEXt" -> texts.put(data.substring(0, end), data.substring(end + 1));
            case "zTXt" -> texts.put(data.substring(0, end), inflated(data.substring(end + 2)));
            case "iTXt" -> {
                // Two bytes on compression, a language and a translated keyword come first.
                String stored = data.substring(data.indexOf(0, data.indexOf(0, end + 3) + 1) + 1);
                String bytes = data.charAt(end + 1) == 0 ? stored : inflated(stored);
                texts.put(data.substring(0, end), new String(bytes.getBytes(ISO_8859_1), UTF_8));
            }
            default -> {}
        }
    }

    private String inflated(String packed) throws IOException {
        try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(packed.getBytes(ISO_8859_1)))) {
            byte[] bytes = in.readNBytes(inflatable);
            inflatable -= bytes.length;
            return new String(bytes, ISO_8859_1);
        }
    }

    private ByteBuffer block(String name) {
        return ISO_8859_1.encode(blocks.getOrDefault(name, ""));
    }

    private PictureMetadata metadata() {
        TiffDirectory tags = TiffDirectory.ofExif(block("eXIf"))
                .with(TIFF.TAG_ICC_PROFILE, TIFF.TYPE_UNDEFINED, block("iCCP"))
                .with(TIFF.TAG_XMP, TIFF.TYPE_BYTE, UTF_8.encode(texts.getOrDefault(XMP, "")));
        texts.remove(XMP);
        ByteBuffer density = block("pHYs");
        if (density.limit() == 9 && density.get(8) == 1) {
            tags = PictureMetadata.withResolution(
                    tags, density.getInt(0) * INCH_IN_METRES, density.getInt(4) * INCH_IN_METRES);
        }
        return new PictureMetadata(tags, texts, colourChunks);
    }

    /** Copies a PNG that has no metadata, and adds these. */
    static void write(byte[] plain, PictureMetadata metadata, OutputStream file) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        metadata.colourChunks.forEach((name, data) -> chunk(out, name, "", data));
        if (metadata.profile().isPresent()) {
            chunk(out, "iCCP", "ICC profile\0\0", deflated(metadata.profile().get()));
        }
        metadata.exif().ifPresent(exif -> chunk(out, "eXIf", "", exif));
        metadata.tags.bytes(TIFF.TAG_XMP).ifPresent(xmp -> chunk(out, "iTXt", XMP + "\0\0\0\0\0", xmp));
        metadata.texts.forEach((keyword, text) -> {
            if (ISO_8859_1.newEncoder().canEncode(text)) {
                chunk(out, "tEXt", keyword + "\0", ISO_8859_1.encode(text));
            } else {
                chunk(out, "iTXt", keyword + "\0\0\0\0\0", UTF_8.encode(text));
            }
        });
        double[] dots = metadata.dotsPerInch();
        if (dots.length > 0) {
            ByteBuffer density = ByteBuffer.allocate(9)
                    .putInt((int) Math.round(dots[0] / INCH_IN_METRES))
                    .putInt((int) Math.round(dots[1] / INCH_IN_METRES));
            chunk(out, "pHYs", "", density.put((byte) 1).flip());
        }
        file.write(plain, 0, HEADER_END);
        out.writeTo(file);
        file.write(plain, HEADER_END, plain.length - HEADER_END);
    }

    private static ByteBuffer deflated(ByteBuffer data) throws IOException {
        byte[] bytes = new byte[data.remaining()];
        data.get(bytes);
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new DeflaterOutputStream(packed)) {
            out.write(bytes);
        }
        return ByteBuffer.wrap(packed.toByteArray());
    }

    private static void chunk(ByteArrayOutputStream out, String name, String prefix, ByteBuffer data) {
        int length = prefix.length() + data.remaining();
        ByteBuffer chunk = ByteBuffer.allocate(FRAME_BYTES + length)
                .putInt(length)
                .put((name + prefix).getBytes(ISO_8859_1))
                .put(data.duplicate());
        CRC32 checksum = new CRC32();
        checksum.update(chunk.array(), 4, 4 + length);
        out.writeBytes(chunk.putInt((int) checksum.getValue()).array());
    }
}
