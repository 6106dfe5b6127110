package dev.sarm.io.array;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.ByteSource;
import dev.sarm.io.support.Reading;
import dev.sarm.io.support.Source;
import dev.sarm.learn.data.Concatenation;
import dev.sarm.learn.data.Samples;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The rows of many .npy and safetensors files as one set of samples. The values stay in the files until they are used. */
public final class ArraySeries {
    /** Smaller files are read at once, which spares their descriptors, until they add up to the heap's share. */
    private static final long SMALL_BYTES = 1 << 22;

    private ArraySeries() {}

    /** The file itself, or a folder's arrays in order. */
    public static List<Path> filesOf(Path path) throws IOException {
        return Files.isDirectory(path)
                ? entries(path).stream().filter(ArraySeries::isArrayName).toList()
                : List.of(path);
    }

    /** Those that are not hidden. A shorter name comes first, so that part-2 is before part-10. */
    public static List<Path> entries(Path folder) throws IOException {
        try (Stream<Path> all = Files.list(folder)) {
            return all.filter(entry -> !String.valueOf(entry.getFileName()).startsWith("."))
                    .sorted(Comparator.<Path>comparingInt(
                                    entry -> entry.toString().length())
                            .thenComparing(Comparator.naturalOrder()))
                    .toList();
        }
    }

    private static boolean isArrayName(Path file) {
        return file.toString().toLowerCase(Locale.ROOT).matches("(?s).*\\.(npy|safetensors)");
    }

    /** Each path is a file, {@code FILE:NAME} or a folder. */
    public static Samples read(List<Path> paths) throws IOException {
        List<Samples> parts = new ArrayList<>();
        long room = ByteSource.HEAP_LIMIT;
        for (Path path : paths) {
            List<Path> files = filesOf(path);
            require(!files.isEmpty(), "%s: the folder holds no .npy or .safetensors file", path);
            for (Path file : files) {
                long heapBytes = Math.min(SMALL_BYTES, room);
                StoredArray array = Reading.from(file.toString(), () -> open(Source.of(file), heapBytes));
                require(
                        parts.isEmpty() || array.shape().equals(parts.get(0).shape()),
                        "%s: each sample is %s, but those of the files before it are %s",
                        file,
                        array.shape(),
                        parts.isEmpty() ? "" : parts.get(0).shape());
                long bytes = (long) array.count()
                        * array.shape().size()
                        * array.type().bytes();
                room -= bytes <= heapBytes ? bytes : 0;
                parts.add(Reading.from(file.toString(), array::asRows));
            }
        }
        return Concatenation.of(parts);
    }

    private static StoredArray open(Source source, long heapBytes) throws IOException {
        Reading.requirePlainFile(source.file());
        if (Safetensors.holds(source.file())) {
            Safetensors arrays = new Safetensors(source.file());
            return arrays.array(ArrayFile.pick(arrays, source.array(), false), heapBytes);
        }
        require(
                isArrayName(source.file()) && source.array().isEmpty(),
                "only .npy and safetensors files can be joined into one set of samples");
        try (InputStream in = Files.newInputStream(source.file())) {
            return StoredArray.read(in, Optional.of(source.file()), heapBytes);
        }
    }
}
