package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataFiles;
import dev.sarm.io.DataReader;
import dev.sarm.io.DictionaryFile;
import dev.sarm.io.Picture;
import dev.sarm.io.array.ArraySeries;
import dev.sarm.io.support.AtomicFile;
import dev.sarm.io.support.Destination;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks on the files that a command is given, made before any long work. */
final class Inputs {
    static final String DICTIONARY_HELP = "An array with one atom in each row, or safetensors with W_dec and b_dec.";

    private Inputs() {}

    /** The samples of a file. An array that has the shape of one sample of the model is that one sample. */
    static Samples samplesFor(Classifier model, DataReader reader, Path file) throws IOException {
        Samples samples = reader.like(model.input()).readSamples(file);
        Shape input = model.inputShape();
        boolean isOneImage = input.rank() == 3
                && samples.count() == input.extent(0)
                && (samples.shape().equals(input.rowShape())
                        || (input.extent(2) == 1 && samples.shape().equals(Shape.of(input.extent(1)))));
        return isOneImage ? asOneSample(samples) : samples;
    }

    /** Signals to code. An array of one axis is one signal. */
    static Samples signals(DataReader reader, Path file) throws IOException {
        Samples rows = reader.readRows(file);
        return rows.shape().rank() == 0 ? asOneSample(rows) : rows;
    }

    /** Images to code by convolution. An array with the axes of one image is that one image. */
    static Samples images(DataReader reader, Path file, Dictionary filters) throws IOException {
        Samples rows = reader.readSamples(file);
        Shape filter = filters.atoms().shape().rowShape();
        boolean oneColourImage = rows.shape().rank() == 2
                && filter.rank() == 3
                && filter.extent(2) > 1
                && rows.shape().extent(1) == filter.extent(2);
        return rows.shape().rank() == 1 || oneColourImage ? asOneSample(rows) : rows;
    }

    static Samples asOneSample(Samples rows) {
        Tensor whole = rows.read(IntStream.range(0, rows.count()).toArray());
        return Samples.of(whole.reshape(whole.shape().times(1).extents()));
    }

    static Dictionary dictionary(Path file) throws IOException {
        return DictionaryFile.read(file).dictionary();
    }

    /** What complaints call some files. */
    static Path nameOf(List<Path> files) {
        return files.size() == 1 ? files.get(0) : Path.of(files.get(0) + " and " + (files.size() - 1) + " more");
    }

    /** Names the file in any complaint about its contents. */
    static <T> T naming(Path file, Supplier<T> work) {
        try {
            return work.get();
        } catch (InvalidInputException invalid) {
            throw new InvalidInputException(file + ": " + invalid.getMessage(), invalid);
        }
    }

    static void check(Path file, Runnable check) {
        naming(file, () -> {
            check.run();
            return file;
        });
    }

    /** Refuses an output that cannot be written, or that would replace one of the inputs. */
    static void requireOutput(Path output, @Nullable Path... inputs) throws IOException {
        AtomicFile.requireWritable(output);
        for (Path input : inputs) {
            require(
                    input == null || !isSameFile(output, DataFiles.fileOf(input)),
                    "cannot write %s: it is also an input",
                    output);
        }
    }

    /** As {@link #requireOutput}, for everything that reading some data opens. */
    static void requireApart(Path output, DataReader reader, Path data) throws IOException {
        requireOutput(output, reader.filesOf(data).toArray(Path[]::new));
        require(
                !Files.isDirectory(data)
                        || !Files.isRegularFile(output)
                        || !output.toRealPath().startsWith(data.toRealPath())
                        || !Picture.isPicture(output),
                "cannot write %s: it is one of the pictures in %s",
                output,
                data);
    }

    static void requireApart(Path output, DataReader reader, List<Path> data) throws IOException {
        for (Path path : data) {
            requireApart(output, reader, path);
            if (Files.isDirectory(path)) {
                requireOutput(output, ArraySeries.filesOf(path).toArray(Path[]::new));
            }
        }
    }

    /** A device or a pipe loses nothing by being named twice. */
    private static boolean isSameFile(Path a, Path b) throws IOException {
        return (Files.exists(a) && Files.exists(b))
                ? Files.isRegularFile(a) && Files.isSameFile(a, b)
                : Destination.of(a).equals(Destination.of(b));
    }
}
