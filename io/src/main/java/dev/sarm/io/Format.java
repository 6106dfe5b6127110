package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** The kinds of data, and how each is recognised. */
enum Format {
    ARRAY,
    ARCHIVE,
    MATLAB,
    CIFAR,
    PICTURES,
    LIBSVM,
    TABLE;

    private static final int SNIFFED = 1 << 12;
    private static final Pattern SPARSE_ROW =
            Pattern.compile("(?m)^[^\\s,;#]{1,80}[ \\t]{1,9}(qid|\\d{1,10}):[-+.\\d]");

    static Format of(Path file) throws IOException {
        if (CifarFiles.holds(file)) {
            return CIFAR;
        }
        if (Files.isDirectory(file)) {
            return PICTURES;
        }
        Reading.requirePlainFile(file);
        String start = Source.start(file, SNIFFED);
        require(!start.isEmpty(), "the file is empty");
        if (PictureFormat.of(start).isPresent()) {
            return PICTURES;
        }
        if (start.startsWith("PK\3\4") || start.startsWith("PK\5\6")) {
            return ARCHIVE;
        }
        if (start.startsWith("\0\0") || start.startsWith("\u0093NUM")) {
            return ARRAY;
        }
        if (start.startsWith("MATLAB 5.0 MAT") || start.startsWith("MATLAB 7.3 MAT")) {
            return MATLAB;
        }
        boolean wide = start.startsWith("\u00FF\u00FE") || start.startsWith("\u00FE\u00FF");
        require(
                wide || start.chars().noneMatch(letter -> letter < '\t'),
                "this is not an IDX, .npy, .npz, MATLAB or whole CIFAR file, a picture, or text in UTF-8");
        return SPARSE_ROW.matcher(start).find() ? LIBSVM : TABLE;
    }
}
