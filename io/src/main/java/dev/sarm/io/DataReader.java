package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.array.ArrayFile;
import dev.sarm.io.array.ArrayHeader;
import dev.sarm.io.array.CifarFiles;
import dev.sarm.io.array.IdxFormat;
import dev.sarm.io.array.MatlabFile;
import dev.sarm.io.array.WavFile;
import dev.sarm.io.picture.PictureSet;
import dev.sarm.io.support.Contents;
import dev.sarm.io.support.LabelNames;
import dev.sarm.io.support.Notes;
import dev.sarm.io.support.Purpose;
import dev.sarm.io.support.Reading;
import dev.sarm.io.support.Source;
import dev.sarm.io.table.LibsvmFile;
import dev.sarm.io.table.TableFile;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Column;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.data.Series;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.tensor.Shape;
import java.io.File;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Reads samples and labels from any of the supported files and folders, which it tells apart by their contents. A reader
 * is immutable. A path of the form {@code FILE:NAME} picks one array of an .npz or MATLAB file.
 *
 * @param like what the samples are for: pictures are scaled to it, and columns are matched to it by name
 * @param labels a file of labels, or the name or number of a column, or the name of an array
 * @param ignored the names or numbers of a table's columns that are neither features nor labels
 * @param pictureSize the (height, width) that pictures get
 * @param shrinking the size that labelled pictures get from their median size, if none is given
 * @param layout how a MATLAB matrix holds its samples
 * @param threads the most that decode pictures
 * @param firstIndex the index of the first feature in a LIBSVM file
 * @param matchesByPosition whether a table's columns are matched to a model's by their order, whatever their names
 * @param readsSeries whether each sample is a time series, as {@link Series} describes
 * @param listener hears what was taken for the labels, and what was left out, coded or filled in
 */
public record DataReader(
        Optional<InputForm> like,
        Optional<String> labels,
        List<String> ignored,
        Optional<Shape> pictureSize,
        UnaryOperator<Shape> shrinking,
        Optional<Layout> layout,
        int threads,
        OptionalInt firstIndex,
        boolean matchesByPosition,
        boolean readsSeries,
        Consumer<Note> listener) {
    /** A reader that works everything out from the file. */
    public static final DataReader STANDARD = new Draft().reader();

    /**
     * Something that reading decided.
     *
     * @param topic "labels", "left out", "coded", "filled", "stretched", "series" or "unknown"
     */
    public record Note(String topic, String text) {}

    /** Which axis of a matrix counts the samples. */
    public enum Layout {
        ROWS,
        COLUMNS
    }

    public DataReader {
        require(threads >= 1, "the number of threads must be at least 1, not %s", threads);
        require(firstIndex.stream().allMatch(index -> index == 0 || index == 1), "the first index must be 0 or 1");
        ignored = List.copyOf(ignored);
    }

    /** The settings of a new reader, which start as the standard ones. */
    private static final class Draft {
        Optional<InputForm> like = Optional.empty();
        Optional<String> labels = Optional.empty();
        List<String> ignored = List.of();
        Optional<Shape> pictureSize = Optional.empty();
        UnaryOperator<Shape> shrinking = Recipe::defaultPictureSize;
        Optional<Layout> layout = Optional.empty();
        int threads = ThreadBudget.CORES;
        OptionalInt firstIndex = OptionalInt.empty();
        boolean matchesByPosition;
        boolean readsSeries;
        Consumer<Note> listener = note -> {};

        DataReader reader() {
            return new DataReader(
                    like,
                    labels,
                    ignored,
                    pictureSize,
                    shrinking,
                    layout,
                    threads,
                    firstIndex,
                    matchesByPosition,
                    readsSeries,
                    listener);
        }
    }

    private DataReader with(Consumer<Draft> change) {
        Draft draft = new Draft();
        draft.like = like;
        draft.labels = labels;
        draft.ignored = ignored;
        draft.pictureSize = pictureSize;
        draft.shrinking = shrinking;
        draft.layout = layout;
        draft.threads = threads;
        draft.firstIndex = firstIndex;
        draft.matchesByPosition = matchesByPosition;
        draft.readsSeries = readsSeries;
        draft.listener = listener;
        change.accept(draft);
        return draft.reader();
    }

    public DataReader threads(int limit) {
        return with(draft -> draft.threads = limit);
    }

    public DataReader like(InputForm form) {
        return with(draft -> {
            draft.like = Optional.of(form);
            draft.readsSeries = form.isSeries();
        });
    }

    /** A reader that takes each sample, or each row of a table, for a time series. */
    public DataReader series() {
        return with(draft -> draft.readsSeries = true);
    }

    public DataReader labels(String fileOrName) {
        return with(draft -> draft.labels = Optional.of(fileOrName));
    }

    public DataReader firstIndex(int index) {
        return with(draft -> draft.firstIndex = OptionalInt.of(index));
    }

    public DataReader byPosition() {
        return with(draft -> draft.matchesByPosition = true);
    }

    public DataReader listener(Consumer<Note> hearer) {
        return with(draft -> draft.listener = hearer);
    }

    /** A reader whose notes on labels say which file they are in. */
    private DataReader within(Path file) {
        return listener(note -> listener.accept(
                note.topic.equals("labels")
                        ? new Note(note.topic, Source.of(file).file() + ": " + note.text)
                        : note));
    }

    /**
     * The reader for test data, given the training data that this one has read. What named the training labels serves the
     * test data only as the name of a column, or of an array in another file that is laid out alike.
     *
     * @hidden
     */
    public DataReader forTestData(Path training, InputForm form, Path test) {
        boolean hasLabelColumn = form.table().stream().anyMatch(column -> column.role() == Column.Role.LABELS);
        Optional<String> name = labelsName()
                .filter(given ->
                        Source.of(training).array().equals(Source.of(test).array())
                                && !(hasLabelColumn && like.isEmpty()));
        return like(form).with(draft -> {
            draft.labels = name;
            draft.ignored = List.of();
            draft.pictureSize = Optional.empty();
        });
    }

    public DataReader ignoring(List<String> columns) {
        return with(draft -> draft.ignored = columns);
    }

    public DataReader pictureSize(int height, int width) {
        require(
                height >= 1 && width >= 1 && (long) height * width <= ArrayHeader.LARGEST_SAMPLE / 3,
                "pictures cannot be given a size of %s × %s",
                height,
                width);
        return with(draft -> draft.pictureSize = Optional.of(Shape.of(height, width)));
    }

    /** A reader that shrinks labelled pictures to the size that this recipe works at, unless a size is given, and reads series if it takes them. */
    public DataReader suiting(Recipe recipe) {
        return (recipe.takesSeries() ? series() : this).shrinking(recipe::pictureSize);
    }

    /** A reader that gives labelled pictures a (height, width) that follows from their median one, unless a size is given. */
    public DataReader shrinking(UnaryOperator<Shape> sizeForMedian) {
        return with(draft -> draft.shrinking = sizeForMedian);
    }

    public DataReader samplesIn(Layout axis) {
        return with(draft -> draft.layout = Optional.of(axis));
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
        return Reading.from(
                path.toString(), () -> open(Source.of(path), Purpose.SAMPLES).samples());
    }

    public Dataset readDataset(Path path) throws IOException {
        Optional<Path> file = labels.isEmpty() ? IdxFormat.labelsBeside(path) : labelsFile();
        Contents contents = Reading.from(
                path.toString(),
                () -> open(Source.of(path), file.isPresent() ? Purpose.LABELS_APART : Purpose.LABELS_WITHIN));
        requireAxes(contents.samples(), path);
        return Reading.from(path + file.map(other -> " and " + other).orElse(""), () -> {
            Dataset data = file.isPresent()
                    ? LabelFile.read(file.get(), contents, within(file.get()))
                    : within(path).labelled(contents);
            if (like.isEmpty()) {
                LabelNames.requireClasses(data.labels(), "the list of labels", false);
            }
            return data;
        });
    }

    private Dataset labelled(Contents contents) throws IOException {
        Contents.Found found = contents.labels().run();
        Notes.tell(this, "labels", found.place());
        return new Dataset(contents.samples(), found.labels());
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
    private Optional<String> labelsName() {
        return labelsFile().isPresent() ? Optional.empty() : labels;
    }

    private Contents open(Source source, Purpose purpose) throws IOException {
        Path file = source.file();
        Format format = Format.of(file);
        require(
                source.array().isEmpty() || format == Format.ARCHIVE || format == Format.MATLAB,
                "only an .npz or MATLAB file has arrays to name after a colon");
        require(ignored.isEmpty() || format == Format.TABLE, "only a table has columns to ignore");
        require(pictureSize.isEmpty() || format == Format.PICTURES, "only picture files can be given a size");
        require(layout.isEmpty() || format == Format.MATLAB, "only a MATLAB file can have its samples in columns");
        require(firstIndex.isEmpty() || format == Format.LIBSVM, "only a LIBSVM file has a first index");
        require(!readsSeries || format != Format.PICTURES, "pictures are not time series");
        if (labelsName().isPresent()
                && !EnumSet.of(Format.ARCHIVE, Format.MATLAB, Format.TABLE).contains(format)) {
            throw new NoSuchFileException(labelsName().get());
        }
        // To each format, the labels are a name within its own file or nothing.
        DataReader own = with(draft -> draft.labels = labelsName());
        Contents contents = switch (format) {
            case ARRAY, ARCHIVE -> ArrayFile.read(source, labelsName());
            case MATLAB -> MatlabFile.read(source, own);
            case CIFAR -> CifarFiles.read(file);
            case WAV -> ArrayFile.unlabelled(WavFile.read(file), labelsName());
            case PICTURES -> PictureSet.read(file, this, purpose);
            case LIBSVM -> LibsvmFile.read(file, this);
            case TABLE -> TableFile.read(file, own, purpose);
        };
        return readsSeries ? SeriesReading.of(contents, this, purpose) : contents;
    }
}
