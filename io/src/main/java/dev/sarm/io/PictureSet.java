package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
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
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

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
        PictureFiles pictures = new PictureFiles(files, folder ? relative : List.of(), reader.threads());
        Function<List<Shape>, InputForm> formFor =
                shapes -> reader.like().orElseGet(() -> InputForm.of(commonShape(shapes, reader, labelled)));
        InputForm expected = formFor.apply(reader.like().isPresent() ? List.of() : pictures.likelyShapes());
        List<Shape> shapes = new ArrayList<>();
        Samples levels = decode(pictures, expected, shapes::add);
        InputForm form = formFor.apply(shapes);
        return new Contents(
                new PictureSet(
                        form.shape().equals(expected.shape()) ? levels : decode(pictures, form, shape -> {}),
                        form,
                        relative.stream().map(Path::toString).toList()),
                labels::orElseThrow);
    }

    private static Samples decode(PictureFiles pictures, InputForm form, Consumer<Shape> ownShapes) throws IOException {
        PictureFitting.requirePictures(form);
        InputForm wide = new InputForm(form.shape(), List.of(), LEVELS);
        int count = pictures.files().size();
        int step = Math.max(ThreadBudget.CORES, BATCH_VALUES / form.shape().size());
        try (ByteSink sink = new ByteSink()) {
            for (int first = 0; first < count; first += step) {
                pictures.map(
                                IntStream.range(first, Math.min(count, first + step))
                                        .toArray(),
                                file -> {
                                    DecodedImage image = DecodedImage.of(file);
                                    return Map.entry(image.shape(), rounded(PictureFitting.fit(image, wide)));
                                })
                        .forEach(decoded -> {
                            ownShapes.accept(decoded.getKey());
                            sink.write(decoded.getValue());
                        });
            }
            return StoredArray.of("<u2", count, form.shape(), sink.finish());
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
    private static Shape commonShape(List<Shape> shapes, DataReader reader, boolean shrink) {
        IntFunction<int[]> sorted = axis ->
                shapes.stream().mapToInt(shape -> shape.extent(axis)).sorted().toArray();
        int height = sorted.apply(0)[shapes.size() / 2];
        int width = sorted.apply(1)[shapes.size() / 2];
        double factor = shrink ? Math.min(1, (double) TRAINING_SIDE / Math.max(height, width)) : 1;
        Shape size = reader.pictureSize().orElse(Shape.of((int) Math.max(1, Math.round(height * factor)), (int)
                Math.max(1, Math.round(width * factor))));
        return Shape.of(size.extent(0), size.extent(1), sorted.apply(2)[shapes.size() - 1]);
    }

    private static byte[] rounded(Tensor picture) {
        float[] values = picture.toFloatArray();
        byte[] bytes = new byte[Shape.of(Short.BYTES, values.length).size()];
        for (int at = 0; at < values.length; at++) {
            int level = Math.min(LEVELS, (int) (values[at] + 0.5));
            bytes[2 * at] = (byte) level;
            bytes[2 * at + 1] = (byte) (level >> Byte.SIZE);
        }
        return bytes;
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
