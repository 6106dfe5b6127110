package dev.sarm.io.array;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.Contents;
import dev.sarm.io.support.Source;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** IDX and .npy files, safetensors files, .npz archives of named arrays or of one sparse matrix, and folders of arrays. */
public final class ArrayFile {
    private ArrayFile() {}

    public static Contents read(Source source, Optional<String> labelsName) throws IOException {
        if (Files.isDirectory(source.file())) {
            return unlabelled(ArraySeries.read(List.of(source.file())), labelsName);
        }
        if (!NamedArrays.areIn(source.file())) {
            return unlabelled(plain(source.file()).asRows(), labelsName);
        }
        try (NamedArrays archive = NamedArrays.open(source.file())) {
            if (archive instanceof Archive zip
                    && ScipyMatrix.isIn(zip)
                    && source.array().isEmpty()) {
                return unlabelled(ScipyMatrix.read(zip), labelsName);
            }
            String name = pick(archive, source.array(), false);
            Samples samples = archive.array(name).asRows();
            return archive.arrayNames().size() == 1
                    ? unlabelled(samples, labelsName)
                    : new Contents(
                            samples,
                            () -> labels(new Source(
                                    source.file(),
                                    Optional.of(
                                            labelsName.isPresent()
                                                    ? labelsName.get()
                                                    : labelsOf(source.file(), name, samples.count())))));
        }
    }

    public static Contents unlabelled(Samples samples, Optional<String> labelsName) throws IOException {
        if (labelsName.isPresent()) {
            throw new NoSuchFileException(labelsName.get());
        }
        return new Contents(samples, () -> {
            throw new InvalidInputException(
                    "no labels were found; name a file of labels with --labels, or for --test with --test-labels");
        });
    }

    private static String labelsOf(Path file, String samples, int count) throws IOException {
        List<String> fitting = new ArrayList<>();
        List<String> rivals = new ArrayList<>();
        try (NamedArrays archive = NamedArrays.open(file)) {
            for (String name : archive.arrayNames()) {
                Optional<ArrayHeader> header = archive.header(name).filter(found -> !name.equals(samples));
                if (header.isPresent() && ArrayNames.suggestsLabels(name)) {
                    fitting.add(name);
                } else if (header.isPresent()
                        && header.get().rows() == count
                        && header.get().rowShape().size() > 1) {
                    rivals.add(name);
                }
            }
        }
        return ArrayNames.labelsOf(samples, fitting, rivals);
    }

    /** The array that the source names, or else the file's only one, or else that of a usual name. */
    public static Contents.Found labels(Source source) throws IOException {
        if (!NamedArrays.areIn(source.file())) {
            return new Contents.Found(plain(source.file()).toLabels(), "the array");
        }
        try (NamedArrays archive = NamedArrays.open(source.file())) {
            String name = pick(archive, source.array(), true);
            return new Contents.Found(archive.array(name).toLabels(), "the array '" + name + "'");
        }
    }

    /** The array that the source names, or else the file's only one, or else that of a usual name for samples. */
    public static StoredArray array(Source source) throws IOException {
        if (!NamedArrays.areIn(source.file())) {
            return plain(source.file());
        }
        try (NamedArrays archive = NamedArrays.open(source.file())) {
            return archive.array(pick(archive, source.array(), false));
        }
    }

    private static StoredArray plain(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return StoredArray.read(in, Optional.of(file));
        }
    }

    static String pick(NamedArrays archive, Optional<String> requested, boolean labels) {
        List<String> names = archive.arrayNames();
        require(
                !names.isEmpty(),
                archive instanceof Archive
                        ? "this zip file holds no NumPy array; unpack a folder of pictures, and save a spreadsheet as CSV"
                        : "the file holds no array");
        Optional<String> found = requested.isPresent()
                ? requested
                        .filter(names::contains)
                        .or(() -> names.stream()
                                .filter(requested.get()::equalsIgnoreCase)
                                .findFirst())
                : ArrayNames.usual(names, labels);
        require(
                found.isPresent(),
                "the archive needs one array named '%s', but its arrays are %s; pick one as FILE:NAME",
                requested.orElse(labels ? "y" : "x"),
                names);
        return found.orElseThrow();
    }
}
