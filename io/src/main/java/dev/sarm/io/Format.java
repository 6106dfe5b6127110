package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.array.ArraySeries;
import dev.sarm.io.array.CifarFiles;
import dev.sarm.io.array.Safetensors;
import dev.sarm.io.array.WavFile;
import dev.sarm.io.picture.PictureFormat;
import dev.sarm.io.support.Reading;
import dev.sarm.io.support.Source;
import dev.sarm.io.table.LibsvmFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;

/** The kinds of data, and how each is recognised. */
enum Format {
    ARRAY,
    ARCHIVE,
    MATLAB,
    CIFAR,
    WAV,
    PICTURES,
    LIBSVM,
    TABLE;

    private static final int SNIFFED = 1 << 12;
    /** How other files of data begin, and what to do about each. */
    private static final Map<Pattern, String> NOT_READ = Map.of(
            Pattern.compile(
                            "(?s).\0{3}.{8}[\0\1]\0{3}[\2-@]\0{3}[A-Za-z]|\0\0[\3\4].{9}\0{3}[\0\1]\0{3}[\2-@][A-Za-z]"),
                    "a MATLAB file of version 4; save it again with save(..., '-v7')",
            Pattern.compile("# Created by Octave"), "Octave's own text format; save it again with save('-v7', ...)",
            Pattern.compile("\u0089HDF"), "an HDF5 file; save its arrays as .npz",
            Pattern.compile("PAR1[\0-\u001F]|ARROW1\0"), "a Parquet or Arrow file; save the table as CSV",
            Pattern.compile("\u00D0\u00CF\u0011\u00E0"), "an Excel or other Office file; save the table as CSV",
            Pattern.compile("\u0080[\2-\5]"), "a Python pickle; save its arrays as .npz",
            Pattern.compile("%%MatrixMarket"), "a Matrix Market file; save it with scipy.sparse.save_npz");

    /** Whether a folder has arrays, and neither pictures nor other folders. */
    private static boolean holdsArrays(Path folder) throws IOException {
        if (ArraySeries.filesOf(folder).isEmpty()) {
            return false;
        }
        for (Path entry : ArraySeries.entries(folder)) {
            if (Files.isDirectory(entry) || Picture.isPicture(entry)) {
                return false;
            }
        }
        return true;
    }

    static Format of(Path file) throws IOException {
        if (Safetensors.holds(file)) {
            return ARCHIVE;
        }
        if (CifarFiles.holds(file)) {
            return CIFAR;
        }
        if (Files.isDirectory(file)) {
            return holdsArrays(file) ? ARRAY : PICTURES;
        }
        Reading.requirePlainFile(file);
        String start = Source.start(file, SNIFFED);
        require(!start.isBlank() || start.length() == SNIFFED, "the file is empty");
        if (PictureFormat.of(start).isPresent()) {
            return PICTURES;
        }
        if (WavFile.startsLike(start)) {
            return WAV;
        }
        NOT_READ.forEach((signature, what) -> require(!signature.matcher(start).lookingAt(), "this is %s", what));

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
                "this is not an IDX, .npy, .npz, safetensors, MATLAB or whole CIFAR file, a picture, or text in UTF-8");
        return LibsvmFile.startsLike(start) ? LIBSVM : TABLE;
    }
}
