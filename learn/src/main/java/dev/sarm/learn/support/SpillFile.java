package dev.sarm.learn.support;

import java.io.File;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
/**
 * A temporary file in {@code java.io.tmpdir}. Its name is removed as soon as the system allows, on Unix at once, so even
 * a killed process leaves nothing. Many threads may use it. A channel would be closed for good by one interrupt, so they
 * take turns on a plain file.
 */
public final class SpillFile implements AutoCloseable {
    private final File name;
    private final RandomAccessFile file;
    private long size;

    public SpillFile() {
        try {
            name = Files.createTempFile("sarm-", ".spill").toFile();
            file = new RandomAccessFile(name, "rw");
        } catch (IOException failure) {
            throw failed(failure);
        }
        if (!name.delete()) {
            name.deleteOnExit();
        }
    }

    /** Writes all of a heap buffer, and returns where it begins. */
    public synchronized long append(ByteBuffer bytes) {
        try {
            file.seek(size);
            file.write(bytes.array(), 0, bytes.limit());
        } catch (IOException failure) {
            throw failed(failure);
        }
        size += bytes.limit();
        return size - bytes.limit();
    }

    public synchronized void read(long position, byte[] target, int offset, int length) {
        try {
            file.seek(position);
            file.readFully(target, offset, length);
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    private static UncheckedIOException failed(IOException cause) {
        return new UncheckedIOException(new IOException(
                "cannot keep temporary data in " + System.getProperty("java.io.tmpdir") + " (" + cause.getMessage() + "); choose another folder with -Djava.io.tmpdir", cause));
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException failure) {
            throw failed(failure);
        }
        name.delete();
    }
}
