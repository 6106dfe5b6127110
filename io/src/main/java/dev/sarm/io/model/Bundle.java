package dev.sarm.io.model;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.array.Archive;
import dev.sarm.io.array.NpyFormat;
import dev.sarm.io.support.AtomicFile;
import dev.sarm.io.support.Reading;
import dev.sarm.learn.support.Json;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * A zip of {@code manifest.json} and .npy arrays, which NumPy can open. It names no class to instantiate.
 *
 * @param manifest JSON values, without the format's name and version
 */
public record Bundle(Map<String, Object> manifest, Map<String, Tensor> arrays) {
    public static final String MANIFEST = "manifest.json";

    private static final int LARGEST_MANIFEST = 1 << 26;

    /** A fixed time, so that equal contents give equal files. */
    private static final LocalDateTime ENTRY_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

    /** Writes atomically, as the format {@code sarm-KIND}. */
    public void save(Path file, String kind, int version) throws IOException {
        Map<String, Object> whole = new LinkedHashMap<>();
        whole.put("format", "sarm-" + kind);
        whole.put("version", version);
        whole.putAll(manifest);
        byte[] text = Json.indented(whole).getBytes(StandardCharsets.UTF_8);
        require(
                text.length <= LARGEST_MANIFEST,
                "the manifest takes more than the %s bytes that a %s file allows",
                LARGEST_MANIFEST,
                kind);
        AtomicFile.write(file, out -> {
            try (ZipOutputStream zip = uncompressed(out)) {
                zip.putNextEntry(entry(MANIFEST));
                zip.write(text);
                for (Map.Entry<String, Tensor> array : arrays.entrySet()) {
                    zip.putNextEntry(entry(array.getKey() + ".npy"));
                    NpyFormat.write(zip, array.getValue());
                }
            }
        });
    }

    /** Floating-point values hardly compress. */
    public static ZipOutputStream uncompressed(OutputStream out) {
        ZipOutputStream zip = new ZipOutputStream(out);
        zip.setLevel(Deflater.NO_COMPRESSION);
        return zip;
    }

    public static ZipEntry entry(String name) {
        ZipEntry entry = new ZipEntry(name);
        entry.setTimeLocal(ENTRY_TIME);
        return entry;
    }

    /** Reads a file of one kind, up to a version, and builds a value from it. Any complaint names the file. */
    public static <T> T load(Path file, String kind, int version, Function<Bundle, T> build) throws IOException {
        return Reading.from(file, () -> {
            require(
                    Archive.startsLikeZip(file),
                    "this is not a %s file, or it is damaged: it is not a zip archive",
                    kind);
            return Reading.from("cannot load the " + kind, () -> {
                try (Archive archive = new Archive(file)) {
                    return build.apply(read(archive, kind, version));
                }
            });
        });
    }

    private static Bundle read(Archive archive, String kind, int version) throws IOException {
        require(archive.names().contains(MANIFEST), "it has no %s", MANIFEST);
        Map<String, Object> manifest = Json.parse(archive.bytes(MANIFEST, LARGEST_MANIFEST), MANIFEST);
        require(("sarm-" + kind).equals(manifest.remove("format")), "its format is not 'sarm-%s'", kind);
        Object found = manifest.remove("version");
        require(
                found instanceof Integer number && number >= 1 && number <= version,
                "its format version is %s, but this release reads only up to version %s",
                String.valueOf(found),
                version);
        Map<String, Tensor> arrays = new HashMap<>();
        for (String name : archive.arrayNames()) {
            arrays.put(name, archive.array(name).toTensor());
        }
        return new Bundle(manifest, arrays);
    }
}
