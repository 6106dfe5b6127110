package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;

/** One picture file, or all those under a folder, decoded once into 16 bits a value. A class is a folder at the first level. */
final class PictureSet implements Samples {
    /** Labelled pictures are shrunk to this along their longer side, unless a size is given. */
    private static final int TRAINING_SIDE = 96;

    private static final int LEVELS = 65_535;
    private static final int BATCH_VALUES = 1 << 22;
    private static final Pattern HIDDEN = Pattern.compile("\\..*|__MACOSX|@eaDir", Pattern.DOTALL);

    /** A file with such a name is meant as a picture, so it is an error, and not a stray file, if it cannot be read. */
    private static final Pattern PICTURE_NAME =
            Pattern.compile("(?is).*\\.(png|jpe?g|p[bgpn]m|bmp|gif|tiff?|heic|heif|webp|avif)");

    private final Samples levels;
    private final InputForm form;
    private final List<String> names;

    private PictureSet(Samples levels, InputForm form, List<String> names) {
        this.levels = levels;
        this.form = form;
        this.names = names;
    }

    static Contents read(Path root, DataReader reader, boolean labelled) throws IOException {
        boolean folder = Files.isDirectory(root);
        List<Path> files = folder ? find(root) : List.of(root);
        require(!files.isEmpty(), "the folder holds no PNG, JPEG, PGM, BMP, GIF or TIFF picture");
        List<Path> relative = files.stream()
                .map(file -> folder ? root.relativize(file) : Objects.requireNonNull(file.getFileName()))
                .toList();
        Optional<Labels> labels = labelled ? Optional.of(labels(relative)) : Optional.empty();
        Batch batch = new Batch(files, folder ? relative : List.of());
        InputForm form = reader.like().isPresent()
                ? reader.like().get()
                : InputForm.of(commonShape(batch.map(0, files.size(), DecodedImage::header), reader, labelled));
        PictureFitting.requirePictures(form);
        InputForm wide = new InputForm(form.shape(), List.of(), LEVELS);
        int step = Math.max(ThreadBudget.CORES, BATCH_VALUES / form.shape().size());
        try (ByteSink sink = new ByteSink()) {
            for (int first = 0; first < files.size(); first += step) {
                batch.map(
                                first,
                                Math.min(step, files.size() - first),
                                file -> rounded(PictureFitting.decode(file, wide)))
                        .forEach(sink::write);
            }
            Samples levels = StoredArray.of(">u2", files.size(), form.shape(), sink.finish());
            return new Contents(
                    new PictureSet(
                            levels, form, relative.stream().map(Path::toString).toList()),
                    labels::orElseThrow);
        }
    }

    private static List<Path> find(Path root) throws IOException {
        List<Path> found = new ArrayList<>();
        Files.walkFileTree(
                root, EnumSet.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
                    @Override
                    public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                        return (!folder.equals(root) && matches(HIDDEN, folder))
                                ? FileVisitResult.SKIP_SUBTREE
                                : FileVisitResult.CONTINUE;
                    }

                    @Override
                    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                        if (!matches(HIDDEN, file) && (matches(PICTURE_NAME, file) || Picture.isPicture(file))) {
                            found.add(file);
                        }
                        return FileVisitResult.CONTINUE;
                    }
                });
        Collections.sort(found);
        return found;
    }

    private static boolean matches(Pattern pattern, Path file) {
        return pattern.matcher(String.valueOf(file.getFileName())).matches();
    }

    private static Labels labels(List<Path> relative) {
        for (Path file : relative) {
            require(
                    file.getNameCount() > 1,
                    "%s is in no class folder; labelled pictures need one folder for each class",
                    file);
            require(
                    file.getName(0).toString().indexOf('\uFFFD') < 0,
                    "the name of the folder %s cannot be decoded; use a UTF-8 locale, such as LC_ALL=C.UTF-8",
                    file.getName(0));
        }
        Labels labels = LabelNames.fromText(
                relative.stream().map(file -> file.getName(0).toString()).toList());
        require(
                labels.classes().stream().noneMatch(name -> name.matches("(?i)train(ing)?"))
                        || labels.classes().stream().noneMatch(name -> name.matches("(?i)test(ing)?|val(id|idation)?")),
                "its folders %s are parts of a data set, not classes; name one of them",
                labels.classes());
        return labels;
    }

    /** The median height and width, and colour if any picture has it. */
    private static Shape commonShape(List<DecodedImage.Header> headers, DataReader reader, boolean shrink) {
        ToIntFunction<ToIntFunction<DecodedImage.Header>> median =
                side -> headers.stream().mapToInt(side).sorted().toArray()[headers.size() / 2];
        int height = median.applyAsInt(DecodedImage.Header::height);
        int width = median.applyAsInt(DecodedImage.Header::width);
        double factor = shrink ? Math.min(1, (double) TRAINING_SIDE / Math.max(height, width)) : 1;
        Shape size = reader.pictureSize().orElse(Shape.of((int) Math.max(1, Math.round(height * factor)), (int)
                Math.max(1, Math.round(width * factor))));
        return Shape.of(
                size.extent(0),
                size.extent(1),
                headers.stream().mapToInt(DecodedImage.Header::channels).max().orElseThrow());
    }

    private static byte[] rounded(Tensor picture) {
        ByteBuffer bytes = ByteBuffer.allocate(
                Shape.of(Short.BYTES, picture.shape().size()).size());
        for (float value : picture.toFloatArray()) {
            bytes.putShort((short) Math.min(LEVELS, Math.round(value)));
        }
        return bytes.array();
    }

    private interface Decoder<T> {
        T apply(byte[] file) throws IOException;
    }

    /** @param names what messages call each file; none if the caller names the only one */
    private record Batch(List<Path> files, List<Path> names) {
        /** Decodes some of the files on all cores. */
        <T> List<T> map(int first, int count, Decoder<T> decoder) throws IOException {
            List<T> results = new ArrayList<>(Collections.nCopies(count, null));
            try {
                ThreadBudget.run(ThreadBudget.CORES, count, index -> {
                    Reading.Step<T> step = () -> decoder.apply(DecodedImage.bytes(files.get(first + index)));
                    try {
                        results.set(
                                index,
                                names.isEmpty()
                                        ? step.run()
                                        : Reading.from(names.get(first + index).toString(), step));
                    } catch (IOException failure) {
                        throw new UncheckedIOException(failure);
                    }
                });
            } catch (UncheckedIOException failure) {
                throw Objects.requireNonNull(failure.getCause());
            }
            return results;
        }
    }

    @Override
    public int count() {
        return levels.count();
    }

    @Override
    public Shape shape() {
        return form.shape();
    }

    @Override
    public InputForm form() {
        return form;
    }

    @Override
    public Optional<String> name(int position) {
        return Optional.of(names.get(position));
    }

    @Override
    public Tensor read(int[] positions) {
        float[] values = levels.read(positions).toFloatArray();
        float step = (float) (LEVELS / form.white());
        for (int at = 0; at < values.length; at++) {
            values[at] /= step;
        }
        return Tensor.of(values, shape().times(positions.length).extents());
    }
}
