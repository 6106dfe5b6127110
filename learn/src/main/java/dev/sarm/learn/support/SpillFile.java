package dev.sarm.learn.support;

import static dev.sarm.tensor.InvalidInputException.require;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A temporary file in {@code java.io.tmpdir}. Its name is removed as soon as the system allows, on Unix at once, so even
 * a killed process leaves nothing. Many threads may use it. A channel would be closed for good by one interrupt, so they
 * take turns on a plain file.
 */
public final class SpillFile implements AutoCloseable {
    private static final AtomicLong WRITTEN = new AtomicLong();
    private static final AtomicLong READ = new AtomicLong();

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

    /** The bytes that one job may take: half of what is free. */
    public static long room() {
        return new File(System.getProperty("java.io.tmpdir")).getUsableSpace() / 2;
    }

    /** The bytes that this process has written to such files. */
    public static long bytesWritten() {
        return WRITTEN.get();
    }

    /** The bytes that it has read back, whether from the disk or from the system's cache. */
    public static long bytesRead() {
        return READ.get();
    }

    /** Writes all of a heap buffer, and returns where it begins. */
    public synchronized long append(ByteBuffer bytes) {
        try {
            file.seek(size);
            file.write(bytes.array(), bytes.arrayOffset(), bytes.limit());
        } catch (IOException failure) {
            throw failed(failure);
        }
        size += bytes.limit();
        WRITTEN.addAndGet(bytes.limit());
        return size - bytes.limit();
    }

    /** Zeroed room at the end of the file, which the system pages in and out. It outlives the file's closing. */
    public synchronized ByteBuffer map(int length) {
        try {
            require(
                    length <= room(),
                    "there is no room for %s MB of temporary data in %s",
                    length >> 20,
                    name.getParent());
            size += length;
            WRITTEN.addAndGet(length);
            return file.getChannel().map(FileChannel.MapMode.READ_WRITE, size - length, length);
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    public ByteBuffer read(long position, int length) {
        byte[] bytes = new byte[length];
        read(position, bytes, 0, length);
        return ByteBuffer.wrap(bytes);
    }

    public synchronized void read(long position, byte[] target, int offset, int length) {
        READ.addAndGet(length);
        try {
            file.seek(position);
            file.readFully(target, offset, length);
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    private static UncheckedIOException failed(IOException cause) {
        return new UncheckedIOException(new IOException(
                "cannot keep temporary data in " + System.getProperty("java.io.tmpdir") + " (" + cause.getMessage()
                        + "); choose another folder with -Djava.io.tmpdir",
                cause));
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
