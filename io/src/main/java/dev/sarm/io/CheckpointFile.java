package dev.sarm.io;

import dev.sarm.io.model.Bundle;
import dev.sarm.learn.dictionary.Checkpoint;
import dev.sarm.learn.support.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** A dictionary learner's {@link Checkpoint}, in the same kind of zip as a model. */
public final class CheckpointFile {
    private static final int VERSION = 1;

    private CheckpointFile() {}

    /** Writes atomically. */
    public static void save(Checkpoint checkpoint, Path file) throws IOException {
        new Bundle(new TreeMap<>(Map.of("fit", checkpoint.fit(), "rounds", checkpoint.rounds())), checkpoint.arrays())
                .save(file, "checkpoint", VERSION);
    }

    public static Checkpoint load(Path file) throws IOException {
        return Bundle.load(
                file,
                "checkpoint",
                VERSION,
                bundle -> Settings.read(
                        bundle.manifest(),
                        "the manifest",
                        settings -> new Checkpoint(
                                settings.text("fit"),
                                settings.integer("rounds", 0, Integer.MAX_VALUE),
                                bundle.arrays())));
    }
}
