package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The bytes of a stored array, readable from any position and any thread. Only small ones are held on the heap. */
interface ByteSource {
    long HEAP_LIMIT = Runtime.getRuntime().maxMemory() / 6;

    void read(long position, byte[] target, int offset, int length);

    /** Reads the rest of a stream onto the heap. Memory grows with what arrives, not with what a header claims. */
    static ByteSource onHeap(InputStream in, long length) throws IOException {
        int chunkSize = 1 << 18;
        List<byte[]> chunks = new ArrayList<>();
        long found = 0;
        while (found < length) {
            byte[] chunk = new byte[(int) Math.min(chunkSize, length - found)];
            int count = in.readNBytes(chunk, 0, chunk.length);
            found += count;
            if (count < chunk.length) {
                break;
            }
            chunks.add(chunk);
        }
        requireLength(length, found + (in.read() < 0 ? 0 : 1));
        return (position, target, offset, count) -> {
            for (int done = 0, step; done < count; done += step) {
                int within = (int) ((position + done) % chunkSize);
                step = Math.min(count - done, chunkSize - within);
                System.arraycopy(
                        chunks.get((int) ((position + done) / chunkSize)), within, target, offset + done, step);
            }
        };
    }

    /** Reads from the end of a file as needed. The collector closes the file. */
    static ByteSource inFile(Path path, long start, long length) throws IOException {
        requireLength(length, Files.size(path) - start);
        return over(new RandomAccessFile(path.toFile(), "r"), start, path.toString());
    }

    /** Copies the rest of a stream to a temporary file, whose name is removed as soon as the system allows. */
    static ByteSource spilled(InputStream in, long length) throws IOException {
        File name = Files.createTempFile("sarm-", ".bytes").toFile();
        RandomAccessFile file = new RandomAccessFile(name, "rw");
        if (!name.delete()) {
            name.deleteOnExit();
        }
        try {
            byte[] buffer = new byte[1 << 20];
            long found = 0;
            for (int count; found <= length && (count = in.readNBytes(buffer, 0, buffer.length)) > 0; found += count) {
                file.write(buffer, 0, count);
            }
            requireLength(length, found);
        } catch (IOException | RuntimeException failure) {
            file.close();
            throw failure;
        }
        return over(file, 0, name.toString());
    }

    /** A channel would be closed for good by one interrupt, so this takes turns on a plain file. */
    private static ByteSource over(RandomAccessFile file, long start, String name) {
        return (position, target, offset, count) -> {
            synchronized (file) {
                try {
                    file.seek(start + position);
                    file.readFully(target, offset, count);
                } catch (IOException failure) {
                    throw new UncheckedIOException(
                            new IOException(name + " changed or became unreadable while it was in use", failure));
                }
            }
        };
    }

    private static void requireLength(long expected, long found) {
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
