package dev.sarm.io;

import dev.sarm.io.array.Archive;
import dev.sarm.io.model.Bundle;
import dev.sarm.io.support.Reading;
import dev.sarm.learn.Classifier;
import java.io.IOException;
import java.nio.file.Path;

/** A model as a zip of {@code manifest.json} and .npy arrays, which NumPy can open. */
public final class ModelFile {
    /** The format that this release writes. It reads this and every earlier one. */
    private static final int VERSION = 3;

    private ModelFile() {}

    /** Writes atomically. */
    public static void save(Classifier model, Path file) throws IOException {
        new Bundle(model.manifest(), model.arrays()).save(file, "model", VERSION);
    }

    public static Classifier load(Path file) throws IOException {
        return Bundle.load(file, "model", VERSION, bundle -> Classifier.restore(bundle.manifest(), bundle.arrays()));
    }

    /**
     * Whether a file is a zip with a manifest, as a model is and a data file is not.
     *
     * @hidden
     */
    public static boolean hasManifest(Path file) throws IOException {
        return Reading.from(file, () -> {
            if (!Archive.startsLikeZip(file)) {
                return false;
            }
            try (Archive archive = new Archive(file)) {
                return archive.names().contains(Bundle.MANIFEST);
            }
        });
    }
}
