package dev.sarm.io.support;

import static dev.sarm.tensor.InvalidInputException.require;

import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * Where the bytes for an output's name end up.
 *
 * @param path with every link followed, also to a file that does not exist yet, but not past a descriptor such as /dev/fd/1
 */
public record Destination(Path path) {
    public static final Path STANDARD_OUTPUT = Path.of("/dev/fd/1");

    private static final Path STANDARD_ERROR = Path.of("/dev/fd/2");
    private static final Path NOWHERE = Path.of("/dev/null");
    private static final Pattern DESCRIPTOR = Pattern.compile("/(dev|proc/\\d+(/task/\\d+)?)/fd/\\d+");
    private static final int MOST_LINKS = 40;
    private static final int FILE_TYPE_BITS = 0xF000;
    private static final int CHARACTER_DEVICE = 0x2000;

    public static Destination of(Path name) throws IOException {
        Path path = name.toAbsolutePath();
        for (int links = 0; ; links++) {
            require(links <= MOST_LINKS, "cannot write %s: its links form a loop", name);
            Path folder = path.getParent();
            if (folder != null && Files.isDirectory(folder)) {
                path = folder.toRealPath().resolve(Objects.requireNonNull(path.getFileName()));
            }
            Destination reached = new Destination(path);
            if (reached.isDescriptor() || !Files.isSymbolicLink(path)) {
                return reached;
            }
            path = path.resolveSibling(Files.readSymbolicLink(path));
        }
    }

    private boolean isDescriptor() {
        return DESCRIPTOR.matcher(path.toString()).matches();
    }

    /** Whether this is a descriptor, a pipe or a device, which must be written to and not replaced. */
    public boolean isStream() {
        return isDescriptor() || (Files.exists(path) && !Files.isRegularFile(path) && !Files.isDirectory(path));
    }

    /** Whether anything else that is printed would land among this output's bytes. */
    public boolean isStandardOutput() throws IOException {
        return isStream() && isSameAs(STANDARD_OUTPUT) && !isSameAs(NOWHERE);
    }

    /** Java has no isatty, so every character device but the null device counts. */
    public boolean isTerminal() throws IOException {
        return Files.exists(path)
                && path.getFileSystem().supportedFileAttributeViews().contains("unix")
                && ((int) Files.getAttribute(path, "unix:mode") & FILE_TYPE_BITS) == CHARACTER_DEVICE
                && !isSameAs(NOWHERE);
    }

    private boolean isSameAs(Path other) throws IOException {
        return Files.exists(path) && Files.exists(other) && Files.isSameFile(path, other);
    }

    /** A descriptor that the caller did not open for writing may be one of the JVM's own files. */
    boolean isWritable() throws IOException {
        return isDescriptor()
                ? Files.exists(path)
                        && Files.getPosixFilePermissions(path, LinkOption.NOFOLLOW_LINKS)
                                .contains(PosixFilePermission.OWNER_WRITE)
                : !Files.exists(path) || Files.isWritable(path);
    }

    /** Writes after whatever the stream has already had. */
    void append(AtomicFile.Content content) throws IOException {
        AtomicFile.Content shown = isTerminal() ? out -> writeHarmless(content, out) : content;
        // Opening these again would give a second position in their file, and fails for a socket.
        if (isDescriptor() && (isSameAs(STANDARD_OUTPUT) || isSameAs(STANDARD_ERROR))) {
            shown.writeTo(new FileOutputStream(isSameAs(STANDARD_OUTPUT) ? FileDescriptor.out : FileDescriptor.err));
        } else {
            try (OutputStream out = Files.newOutputStream(path, StandardOpenOption.APPEND)) {
                shown.writeTo(out);
            }
        }
    }

    private static void writeHarmless(AtomicFile.Content content, OutputStream terminal) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        content.writeTo(bytes);
        Writer text = new TerminalText(new OutputStreamWriter(terminal, StandardCharsets.UTF_8));
        text.write(bytes.toString(StandardCharsets.UTF_8));
        text.flush();
    }
}
