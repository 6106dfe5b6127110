package dev.sarm.io;

import dev.sarm.io.array.ArrayFile;
import dev.sarm.io.array.ArraySeries;
import dev.sarm.io.array.MatlabFile;
import dev.sarm.io.array.NpyFormat;
import dev.sarm.io.array.StoredArray;
import dev.sarm.io.support.AtomicFile;
import dev.sarm.io.support.Reading;
import dev.sarm.io.support.Source;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Reads data as {@link DataReader#STANDARD} does, and reads and writes single arrays. */
public final class DataFiles {
    private DataFiles() {}

    public static Samples readSamples(Path path) throws IOException {
        return DataReader.STANDARD.readSamples(path);
    }

    /** The rows of many .npy and safetensors files, or folders of them, as one set that is read as it is used. */
    public static Samples readSamples(List<Path> paths) throws IOException {
        return DataReader.requireAxes(ArraySeries.read(paths), paths.get(0));
    }

    /** The samples in the form that a model takes. */
    public static Samples readSamples(Path path, Classifier model) throws IOException {
        return DataReader.STANDARD.like(model.input()).readSamples(path);
    }

    public static Dataset readDataset(Path path) throws IOException {
        return DataReader.STANDARD.readDataset(path);
    }

    /** The samples in the form that a model takes, with their labels. */
    public static Dataset readDataset(Path path, Classifier model) throws IOException {
        return DataReader.STANDARD.like(model.input()).readDataset(path);
    }

    public static Dataset readDataset(Path samples, Path labels) throws IOException {
        if (Files.notExists(Source.of(labels).file())) {
            throw new NoSuchFileException(labels.toString());
        }
        return DataReader.STANDARD.labels(labels.toString()).readDataset(samples);
    }

    /** Samples and labels from two IDX or .npy streams, which are read to their ends and closed. */
    public static Dataset readDataset(InputStream samples, InputStream labels) throws IOException {
        return new Dataset(
                DataReader.requireAxes(
                        Reading.from(
                                "samples",
                                () -> StoredArray.read(samples, Optional.empty())
                                        .asRows()),
                        "samples"),
                Reading.from(
                        "labels",
                        () -> StoredArray.read(labels, Optional.empty()).toLabels()));
    }

    /**
     * The whole array of an IDX, .npy, .npz, safetensors or MATLAB file, in float32 if its type fits that and otherwise in float64. A
     * path of the form {@code FILE:NAME} picks one of several.
     */
    public static Tensor readTensor(Path file) throws IOException {
        return Reading.from(file.toString(), () -> {
            Source source = Source.of(file);
            Reading.requirePlainFile(source.file());
            Samples rows = Format.of(source.file()) == Format.MATLAB
                    ? MatlabFile.read(source, DataReader.STANDARD.samplesIn(DataReader.Layout.ROWS))
                            .samples()
                    : ArrayFile.read(source, Optional.empty()).samples();
            return rows.read(IntStream.range(0, rows.count()).toArray());
        });
    }

    /**
     * The file of a path that may have the form {@code FILE:NAME}.
     *
     * @hidden
     */
    public static Path fileOf(Path path) {
        return Source.of(path).file();
    }

    /** Writes a .npy file atomically. */
    public static void writeNpy(Tensor tensor, Path file) throws IOException {
        AtomicFile.write(file, out -> NpyFormat.write(out, tensor));
    }
}
