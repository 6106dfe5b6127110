package dev.sarm.io.support;

import static dev.sarm.tensor.InvalidInputException.require;

import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Objects;
import java.util.Random;

/**
 * Writes a file completely or not at all: an earlier file of the name stays intact until the new one is on disk.
 * A link stays a link, and a descriptor, pipe or device is appended to.
 */
public final class AtomicFile {
    private AtomicFile() {}

    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    /** Refuses a path that could not be written, so that no long work is lost to a typing mistake. */
    public static void requireWritable(Path file) throws IOException {
        require(!Files.isDirectory(file), "cannot write %s: it is a folder", file);
        Destination destination = Destination.of(file);
        require(destination.isWritable(), "cannot write %s: it is read-only, or not open", file);
        if (!destination.isStream()) {
            Path folder = Objects.requireNonNull(destination.path().getParent());
            require(Files.isDirectory(folder), "cannot write %s: the folder %s does not exist", file, folder);
            require(Files.isWritable(folder), "cannot write %s: the folder %s is read-only", file, folder);
        }
    }

    /** Writes text as UTF-8. */
    public static void writeText(Path file, String text) throws IOException {
        write(file, out -> out.write(text.getBytes(StandardCharsets.UTF_8)));
    }

    public static void write(Path file, Content content) throws IOException {
        requireWritable(file);
        Destination destination = Destination.of(file);
        Content buffered = plain -> {
            OutputStream out = new BufferedOutputStream(plain, 1 << 16);
            content.writeTo(new Unclosable(out));
            out.flush();
        };
        try {
            if (destination.isStream()) {
                destination.append(buffered);
            } else {
                replace(destination.path(), buffered);
            }
        } catch (FileSystemException named) {
            throw named;
        } catch (IOException failure) {
            throw new IOException("cannot write " + file + ": " + failure.getMessage(), failure);
        } catch (UncheckedIOException failure) {
            throw new IOException(
                    "cannot write " + file + ": "
                            + Objects.requireNonNull(failure.getCause()).getMessage(),
                    failure);
        }
    }

    private static void replace(Path target, Content content) throws IOException {
        Path draft = target.resolveSibling(".sarm-" + Long.toHexString(new Random().nextLong()) + ".tmp");
        Thread cleanup = new Thread(() -> draft.toFile().delete());
        try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            onShutdown(() -> Runtime.getRuntime().addShutdownHook(cleanup));
            if (Files.exists(target) && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
                Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
            }
            content.writeTo(Channels.newOutputStream(channel));
            channel.force(true);
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
            onShutdown(() -> Runtime.getRuntime().removeShutdownHook(cleanup));
        }
    }

    private static void onShutdown(Runnable changeHooks) {
        try {
            changeHooks.run();
        } catch (IllegalStateException shuttingDown) {
            // Hooks are fixed by now, and a program may well save its model from one.
        }
    }

    /** Lets the content close its own writers while the file stays open to be forced to disk. */
    private static final class Unclosable extends FilterOutputStream {
        Unclosable(OutputStream out) {
            super(out);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            out.write(bytes, offset, length);
        }

        @Override
        public void close() {}
    }
}
