package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.Classifier;
import dev.sarm.learn.support.Json;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** A model as a zip of {@code manifest.json} and .npy arrays, which NumPy can open. It names no class to instantiate. */
public final class ModelFile {
    /** The format that this release writes. It reads this and every earlier one. */
    public static final int VERSION = 1;

    private static final String MANIFEST = "manifest.json";
    private static final String FORMAT = "sarm-model";
    private static final int LARGEST_MANIFEST = 1 << 24;

    /** A fixed time, so that equal models are equal files. */
    private static final LocalDateTime ENTRY_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

    private ModelFile() {}

    /** Writes atomically. */
    public static void save(Classifier model, Path file) throws IOException {
        Map<String, Object> manifest = new LinkedHashMap<>();
        manifest.put("format", FORMAT);
        manifest.put("version", VERSION);
        manifest.putAll(model.manifest());
        byte[] text = Json.indented(manifest).getBytes(StandardCharsets.UTF_8);
        require(
                text.length <= LARGEST_MANIFEST,
                "the class names take more than the %s bytes that a model file allows",
                LARGEST_MANIFEST);
        AtomicFile.write(file, out -> {
            try (ZipOutputStream zip = new ZipOutputStream(out)) {
                zip.setLevel(Deflater.NO_COMPRESSION); // Weights hardly compress.
                zip.putNextEntry(entry(MANIFEST));
                zip.write(text);
                for (Map.Entry<String, Tensor> array : model.arrays().entrySet()) {
                    zip.putNextEntry(entry(array.getKey() + ".npy"));
                    NpyFormat.write(zip, array.getValue());
                }
            }
        });
    }

    private static ZipEntry entry(String name) {
        ZipEntry entry = new ZipEntry(name);
        entry.setTimeLocal(ENTRY_TIME);
        return entry;
    }

    public static Classifier load(Path file) throws IOException {
        return Reading.from(file, () -> {
            require(Archive.startsLikeZip(file), "this is not a model file, or it is damaged: it is not a zip archive");
            return Reading.from("cannot load the model", () -> {
                try (Archive archive = new Archive(file)) {
                    return load(archive);
                }
            });
        });
    }

    private static Classifier load(Archive archive) throws IOException {
        require(archive.names().contains(MANIFEST), "it has no %s", MANIFEST);
        Map<String, Object> manifest = Json.parse(archive.bytes(MANIFEST, LARGEST_MANIFEST), MANIFEST);
        require(FORMAT.equals(manifest.remove("format")), "its format is not '%s'", FORMAT);
        Object version = manifest.remove("version");
        require(
                Objects.equals(version, VERSION),
                "its format version is %s, but this release reads only up to version %s",
                String.valueOf(version),
                VERSION);
        Map<String, Tensor> arrays = new HashMap<>();
        for (String name : archive.arrayNames()) {
            arrays.put(name, archive.array(name).toTensor());
        }
        return Classifier.restore(manifest, arrays);
    }
}
