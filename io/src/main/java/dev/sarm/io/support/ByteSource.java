package dev.sarm.io.support;

import static dev.sarm.tensor.InvalidInputException.require;

import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The bytes of a stored array, readable from any position and any thread. Only small ones are held on the heap. */
public interface ByteSource {
    long HEAP_LIMIT = Runtime.getRuntime().maxMemory() / 6;

    void read(long position, byte[] target, int offset, int length);

    /** Copies the rest of a stream, to a temporary file if it is large. Memory grows with what arrives, not with what a header claims. */
    static ByteSource copied(InputStream in, long length) throws IOException {
        try (ByteSink sink = new ByteSink(length <= HEAP_LIMIT ? Long.MAX_VALUE : 0)) {
            byte[] buffer = new byte[(int) Math.min(1 << 18, length + 1)];
            for (int count = 1; sink.size() <= length && count > 0; ) {
                count = in.readNBytes(buffer, 0, buffer.length);
                sink.write(buffer, count);
            }
            requireLength(length, sink.size());
            return sink.finish();
        }
    }

    /** Reads from the end of a file as needed. The collector closes it. A channel would be closed for good by one interrupt. */
    static ByteSource inFile(Path path, long start, long length) throws IOException {
        requireLength(length, Files.size(path) - start);
        RandomAccessFile file = new RandomAccessFile(path.toFile(), "r");
        return (position, target, offset, count) -> {
            synchronized (file) {
                try {
                    file.seek(start + position);
                    file.readFully(target, offset, count);
                } catch (IOException failure) {
                    throw new UncheckedIOException(
                            new IOException(path + " changed or became unreadable while it was in use", failure));
                }
            }
        };
    }

    static void requireLength(long expected, long found) {
        require(
                found >= expected,
                "the file is truncated: its header promises %s bytes of values, but it has %s",
                expected,
                found);
        require(
                found == expected,
                "the file holds more than the %s bytes of values that its header promises",
                expected);
    }
}
