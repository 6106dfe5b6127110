package dev.sarm.io.array;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.ByteSink;
import dev.sarm.io.support.Contents;
import dev.sarm.io.support.Source;
import dev.sarm.learn.data.Labels;
import dev.sarm.tensor.Shape;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** CIFAR's binary files: records of a label, or of a coarse and a fine one, and three planes of 32 × 32 bytes. */
public final class CifarFiles {
    private static final Shape IMAGE = Shape.of(32, 32, 3);
    private static final int PIXELS = 32 * 32;
    private static final Pattern TRAINING_FILE =
            Pattern.compile("data_batch_\\d+\\.bin|train\\.bin", Pattern.CASE_INSENSITIVE);

    private CifarFiles() {}

    /** The format has no header, so it is known by the ending .bin and a whole number of records; or it is a folder of such. */
    public static boolean holds(Path path) throws IOException {
        if (Files.isDirectory(path)) {
            return !files(path).isEmpty();
        }
        return path.toString().toLowerCase(Locale.ROOT).endsWith(".bin")
                && Files.isRegularFile(path)
                && labelBytes(path) > 0;
    }

    private static int labelBytes(Path file) throws IOException {
        long size = Files.size(file);
        return IntStream.of(1, 2)
                .filter(labels -> size > 0 && size % (IMAGE.size() + labels) == 0)
                .findFirst()
                .orElse(0);
    }

    /** A folder stands for its training files. */
    private static List<Path> files(Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            return List.of(path);
        }
        try (Stream<Path> entries = Files.list(path)) {
            return entries.filter(file -> TRAINING_FILE
                            .matcher(String.valueOf(file.getFileName()))
                            .matches())
                    .sorted()
                    .toList();
        }
    }

    public static Contents read(Path path) throws IOException {
        List<String> labels = new ArrayList<>();
        try (ByteSink sink = new ByteSink()) {
            for (Path file : files(path)) {
                int labelBytes = labelBytes(file);
                require(labelBytes > 0, "%s is truncated: it is not a whole number of CIFAR records", file);
                List<String> names = classNames(file, labelBytes);
                try (InputStream in = new BufferedInputStream(Files.newInputStream(file), 1 << 16)) {
                    byte[] record = new byte[labelBytes + IMAGE.size()];
                    byte[] image = new byte[IMAGE.size()];
                    while (in.readNBytes(record, 0, record.length) == record.length) {
                        int label = record[labelBytes - 1] & 0xFF;
                        require(
                                label < names.size(),
                                "record %s has the label %s, but CIFAR has %s classes",
                                labels.size(),
                                label,
                                names.size());
                        labels.add(names.get(label));
                        for (int at = 0; at < image.length; at++) {
                            image[at] = record[labelBytes + at % 3 * PIXELS + at / 3];
                        }
                        sink.write(image);
                    }
                }
            }
            return new Contents(
                    StoredArray.of("u1", labels.size(), IMAGE, sink.finish()), "the records", () -> Labels.of(labels));
        }
    }

    /** From the list of names that comes with the files, or else numbers. */
    private static List<String> classNames(Path file, int labelBytes) throws IOException {
        Path list = file.resolveSibling(labelBytes == 1 ? "batches.meta.txt" : "fine_label_names.txt");
        return Files.isRegularFile(list)
                ? Source.start(list, 1 << 16)
                        .lines()
                        .map(String::strip)
                        .filter(name -> !name.isEmpty())
                        .toList()
                : IntStream.range(0, labelBytes == 1 ? 10 : 100)
                        .mapToObj(Integer::toString)
                        .toList();
    }
}
