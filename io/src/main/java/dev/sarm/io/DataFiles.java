package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Reads samples and labels from IDX and .npy files, gzipped or not, and from .npz files with arrays {@code x} and
 * {@code y}. The format is recognised by its contents. Values are never rescaled.
 */
public final class DataFiles {
    private DataFiles() {}

    public static Samples readSamples(Path file) throws IOException {
        return Reading.from(file, () -> array(file, "x").asSamples());
    }

    /** As {@link #readSamples}, but the rows of an array with one axis are single numbers and not an error. */
    public static Samples readRows(Path file) throws IOException {
        return Reading.from(file, () -> array(file, "x").asRows());
    }

    public static Labels readLabels(Path file) throws IOException {
        return Reading.from(file, () -> array(file, "y").toLabels());
    }

    /** The whole array of a file, in float32 if that holds its values and otherwise in float64. */
    public static Tensor readTensor(Path file) throws IOException {
        return Reading.from(file, () -> array(file, "x").toTensor());
    }

    /** An .npz file, or an IDX images file whose labels lie beside it under the standard name. */
    public static Dataset readDataset(Path file) throws IOException {
        Samples samples = readSamples(file);
        Optional<Path> labels = Archive.startsLikeZip(file) && hasLabels(file) ? Optional.of(file) : labelsBeside(file);
        return join(
                samples,
                file,
                labels.orElseThrow(
                        () -> new InvalidInputException(
                                file
                                        + ": no labels were found; name a file of labels, or use an .npz with 'x' and 'y', or keep the IDX labels file beside the images")));
    }

    public static Dataset readDataset(Path samples, Path labels) throws IOException {
        return join(readSamples(samples), samples, labels);
    }

    /** Samples and labels from two IDX or .npy streams, which are read to their ends and closed. */
    public static Dataset readDataset(InputStream samples, InputStream labels) throws IOException {
        return new Dataset(
                Reading.from(
                        "samples",
                        () -> StoredArray.read(samples, Optional.empty()).asSamples()),
                Reading.from(
                        "labels",
                        () -> StoredArray.read(labels, Optional.empty()).toLabels()));
    }

    /** The labels file that belongs to an IDX images file by its name, if there is one. */
    public static Optional<Path> labelsBeside(Path images) throws IOException {
        return IdxFormat.labelsBeside(images);
    }

    /** Writes a .npy file atomically. */
    public static void writeNpy(Tensor tensor, Path file) throws IOException {
        AtomicFile.write(file, out -> NpyFormat.write(out, tensor));
    }

    private static Dataset join(Samples samples, Path samplesFile, Path labelsFile) throws IOException {
        Labels labels = readLabels(labelsFile);
        return Reading.from(
                samplesFile.equals(labelsFile) ? samplesFile.toString() : samplesFile + " and " + labelsFile,
                () -> new Dataset(samples, labels));
    }

    private static boolean hasLabels(Path file) throws IOException {
        try (Archive archive = new Archive(file)) {
            return archive.arrayNames().size() > 1;
        }
    }

    /** The file's only array, or that of the given name in an archive of several. */
    private static StoredArray array(Path file, String name) throws IOException {
        if (!Archive.startsLikeZip(file)) {
            try (InputStream in = Files.newInputStream(file)) {
                return StoredArray.read(in, Optional.of(file));
            }
        }
        try (Archive archive = new Archive(file)) {
            List<String> names = archive.arrayNames();
            List<String> matches = names.size() == 1
                    ? names
                    : names.stream().filter(name::equalsIgnoreCase).toList();
            require(matches.size() == 1, "the archive needs one array named '%s', but its arrays are %s", name, names);
            return archive.array(matches.get(0));
        }
    }
}
