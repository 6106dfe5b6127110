package dev.sarm.io.support;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;

/** A file, and perhaps the name of one array in it. */
public record Source(Path file, Optional<String> array) {
    /** Reads {@code FILE:NAME}, or {@code FILE#NAME}, which Windows allows in a path, unless a file of that whole name exists. */
    public static Source of(Path path) {
        String text = path.toString();
        return IntStream.of(text.lastIndexOf(':'), text.lastIndexOf('#'))
                .filter(mark ->
                        mark > 0 && !Files.exists(path) && Files.isRegularFile(Path.of(text.substring(0, mark))))
                .mapToObj(mark -> new Source(Path.of(text.substring(0, mark)), Optional.of(text.substring(mark + 1))))
                .findFirst()
                .orElse(new Source(path, Optional.empty()));
    }

    /** The bytes of a file, unpacked if it is gzipped. */
    public static InputStream open(Path file) throws IOException {
        InputStream in = new BufferedInputStream(Files.newInputStream(file), 1 << 16);
        try {
            return isGzipped(in) ? new GZIPInputStream(in, 1 << 16) : in;
        } catch (IOException damaged) {
            in.close();
            throw damaged;
        }
    }

    /** Looks at the start of a stream that supports marks, and leaves it unread. */
    public static boolean isGzipped(InputStream in) throws IOException {
        in.mark(2);
        boolean gzipped = in.read() == 0x1F && in.read() == 0x8B;
        in.reset();
        return gzipped;
    }

    /** Up to so many of a file's first bytes, one character each. */
    public static String start(Path file, int length) throws IOException {
        try (InputStream in = open(file)) {
            return new String(in.readNBytes(length), StandardCharsets.ISO_8859_1);
        }
    }
}
