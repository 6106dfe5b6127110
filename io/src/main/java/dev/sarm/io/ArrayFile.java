package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** IDX and .npy files, and .npz archives with samples in {@code x} and labels in {@code y}. */
final class ArrayFile {
    private static final Pattern LONE_X = Pattern.compile("(?i)(?<![a-z])x(?![a-z])");

    private ArrayFile() {}

    static Contents read(Source source, Optional<String> labelsName) throws IOException {
        if (labelsName.isPresent() && !hasSeveral(source.file())) {
            throw new NoSuchFileException(labelsName.get());
        }
        String samples = source.array().orElse("x");
        String labels = labelsName.orElse(
                LONE_X.matcher(samples).find() ? LONE_X.matcher(samples).replaceFirst("y") : "y");
        return new Contents(array(source, "x").asRows(), () -> {
            require(
                    hasSeveral(source.file()),
                    "no labels were found; name a file of labels, or use an .npz with 'x' and 'y', or keep the IDX labels file beside the images");
            return array(new Source(source.file(), Optional.of(labels)), labels).toLabels();
        });
    }

    private static boolean hasSeveral(Path file) throws IOException {
        if (!Archive.startsLikeZip(file)) {
            return false;
        }
        try (Archive archive = new Archive(file)) {
            return archive.arrayNames().size() > 1;
        }
    }

    /** The array that the source names, or else the file's only one, or else that of the usual name. */
    static StoredArray array(Source source, String usual) throws IOException {
        Path file = source.file();
        Reading.requirePlainFile(file);
        if (!Archive.startsLikeZip(file)) {
            try (InputStream in = Files.newInputStream(file)) {
                return StoredArray.read(in, Optional.of(file));
            }
        }
        try (Archive archive = new Archive(file)) {
            List<String> names = archive.arrayNames();
            require(
                    !names.isEmpty(),
                    "this zip file holds no NumPy array; unpack a folder of pictures, and save a spreadsheet as CSV");
            String name = source.array().orElse(usual);
            List<String> matches = names.size() == 1 && source.array().isEmpty()
                    ? names
                    : names.stream().filter(name::equalsIgnoreCase).toList();
            require(
                    matches.size() == 1,
                    "the archive needs one array named '%s', but its arrays are %s; pick one as FILE:NAME",
                    name,
                    names);
            return archive.array(matches.get(0));
        }
    }
}
