package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.tensor.Shape;
import java.io.File;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Reads samples and labels from any of the supported files and folders, which it tells apart by their contents. A reader
 * is immutable. A path of the form {@code FILE:NAME} picks one array of an .npz or MATLAB file.
 *
 * @param like what the samples are for: pictures are scaled to it, and columns are matched to it by name
 * @param labels a file of labels, or the name or number of a column, or the name of an array
 * @param ignored the names or numbers of a table's columns that are neither features nor labels
 * @param pictureSize the (height, width) that pictures get
 * @param layout how a MATLAB matrix holds its samples
 * @param threads the most that decode pictures
 */
public record DataReader(
        Optional<InputForm> like,
        Optional<String> labels,
        List<String> ignored,
        Optional<Shape> pictureSize,
        Optional<Layout> layout,
        int threads) {
    /** A reader that works everything out from the file. */
    public static final DataReader STANDARD = new DataReader(
            Optional.empty(), Optional.empty(), List.of(), Optional.empty(), Optional.empty(), ThreadBudget.CORES);

    /** Which axis of a matrix counts the samples. */
    public enum Layout {
        ROWS,
        COLUMNS
    }

    public DataReader {
        require(threads >= 1, "the number of threads must be at least 1, not %s", threads);
        ignored = List.copyOf(ignored);
    }

    public DataReader threads(int limit) {
        return new DataReader(like, labels, ignored, pictureSize, layout, limit);
    }

    public DataReader like(InputForm form) {
        return new DataReader(Optional.of(form), labels, ignored, pictureSize, layout, threads);
    }

    public DataReader labels(String fileOrName) {
        return new DataReader(like, Optional.of(fileOrName), ignored, pictureSize, layout, threads);
    }

    /**
     * This reader for other data of the same kind, to which a file of labels does not belong.
     *
     * @hidden
     */
    public DataReader withoutLabelsFile() {
        return new DataReader(like, labelsName(), ignored, pictureSize, layout, threads);
    }

    public DataReader ignoring(List<String> columns) {
        return new DataReader(like, labels, columns, pictureSize, layout, threads);
    }

    public DataReader pictureSize(int height, int width) {
        require(
                height >= 1 && width >= 1 && (long) height * width <= ArrayHeader.LARGEST_SAMPLE / 3,
                "pictures cannot be given a size of %s × %s",
                height,
                width);
        return new DataReader(like, labels, ignored, Optional.of(Shape.of(height, width)), layout, threads);
    }

    public DataReader samplesIn(Layout axis) {
        return new DataReader(like, labels, ignored, pictureSize, Optional.of(axis), threads);
    }

    public Samples readSamples(Path path) throws IOException {
        return requireAxes(readRows(path), path);
    }

    static Samples requireAxes(Samples samples, Object origin) {
        require(
                samples.shape().rank() >= 1,
                "%s: the array has one axis of %s values; samples need (count, features) or (count, height, width, channels)",
                origin,
                samples.count());
        return samples;
    }

    /** As {@link #readSamples}, but the rows of an array with one axis are single numbers and not an error. */
    public Samples readRows(Path path) throws IOException {
        return Reading.from(path.toString(), () -> open(Source.of(path), false).samples());
    }

    public Dataset readDataset(Path path) throws IOException {
        Optional<Path> separate = labelsFile();
        Contents contents = Reading.from(path.toString(), () -> open(Source.of(path), separate.isEmpty()));
        Samples samples = requireAxes(contents.samples(), path);
        Optional<Path> file =
                separate.isPresent() ? separate : labels.isEmpty() ? IdxFormat.labelsBeside(path) : Optional.empty();
        Labels found = file.isPresent()
                ? LabelFile.read(file.get(), samples.count())
                : Reading.from(path.toString(), contents.labels());
        return Reading.from(path + file.map(other -> " and " + other).orElse(""), () -> new Dataset(samples, found));
    }

    /**
     * The files that reading a path would open, as far as they are known by name.
     *
     * @hidden
     */
    public List<Path> filesOf(Path path) throws IOException {
        return Stream.of(
                        Optional.of(Source.of(path).file()),
                        labelsFile().map(file -> Source.of(file).file()),
                        IdxFormat.labelsBeside(path))
                .flatMap(Optional::stream)
                .toList();
    }

    private Optional<Path> labelsFile() {
        // Unlike a Path, a File takes any name that a column may have.
        Predicate<String> isFile = name -> new File(name).exists() && !new File(name).isDirectory();
        return labels.filter(name -> isFile.test(name) || isFile.test(name.replaceFirst(":[^:]*$", "")))
                .map(Path::of);
    }

    /** The column or array that was named as the labels. */
    Optional<String> labelsName() {
        return labelsFile().isPresent() ? Optional.empty() : labels;
    }

    private Contents open(Source source, boolean labelled) throws IOException {
        Path file = source.file();
        Format format = Format.of(file);
        require(
                source.array().isEmpty() || format == Format.ARCHIVE || format == Format.MATLAB,
                "only an .npz or MATLAB file has arrays to name after a colon");
        require(ignored.isEmpty() || format == Format.TABLE, "only a table has columns to ignore");
        require(pictureSize.isEmpty() || format == Format.PICTURES, "only picture files can be given a size");
        require(layout.isEmpty() || format == Format.MATLAB, "only a MATLAB file can have its samples in columns");
        if (labelsName().isPresent()
                && !EnumSet.of(Format.ARCHIVE, Format.MATLAB, Format.TABLE).contains(format)) {
            throw new NoSuchFileException(labelsName().get());
        }
        return switch (format) {
            case ARRAY, ARCHIVE -> ArrayFile.read(source, labelsName());
            case MATLAB -> MatlabFile.read(source, this);
            case CIFAR -> CifarFiles.read(file);
            case PICTURES -> PictureSet.read(file, this, labelled);
            case LIBSVM -> LibsvmFile.read(file, like);
            case TABLE -> TableFile.read(file, this, labelled);
        };
    }
}
