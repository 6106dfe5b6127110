package dev.sarm.io.array;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.Reading;
import dev.sarm.tensor.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** A zip file whose entries are checked against their CRCs, which {@link ZipFile} does not do. */
public final class Archive implements NamedArrays {
    private final ZipFile zip;

    public Archive(Path path) throws IOException {
        zip = new ZipFile(path.toFile());
    }

    public static boolean startsLikeZip(Path path) throws IOException {
        try (InputStream in = Files.newInputStream(path)) {
            return in.read() == 'P' && in.read() == 'K';
        }
    }

    public List<String> names() {
        return zip.stream().map(ZipEntry::getName).toList();
    }

    /** The names of the .npy entries, without that ending. */
    @Override
    public List<String> arrayNames() {
        return names().stream()
                .filter(name -> name.endsWith(".npy"))
                .map(name -> name.substring(0, name.length() - 4))
                .toList();
    }

    @Override
    public StoredArray array(String name) throws IOException {
        return read(name + ".npy", in -> StoredArray.read(in, Optional.empty()));
    }

    @Override
    public Optional<ArrayHeader> header(String name) throws IOException {
        try (InputStream in = zip.getInputStream(zip.getEntry(name + ".npy"))) {
            return Optional.of(ArrayHeader.read(in));
        } catch (InvalidInputException unusable) {
            return Optional.empty();
        }
    }

    public byte[] bytes(String name, int limit) throws IOException {
        return read(name, in -> {
            byte[] bytes = in.readNBytes(limit);
            require(in.read() < 0, "it is larger than the limit of %s bytes", limit);
            return bytes;
        });
    }

    private interface Reader<T> {
        T readToEnd(InputStream in) throws IOException;
    }

    private <T> T read(String name, Reader<T> reader) throws IOException {
        return Reading.from(name, () -> {
            ZipEntry entry = zip.getEntry(name);
            try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
                T value = reader.readToEnd(in);
                require(in.getChecksum().getValue() == entry.getCrc(), "it is damaged: its checksum is wrong");
                return value;
            }
        });
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
