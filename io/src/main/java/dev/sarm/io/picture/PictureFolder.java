package dev.sarm.io.picture;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.Picture;
import dev.sarm.tensor.InvalidInputException;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the files under a folder that are meant as pictures, by their names or first bytes, whether they can be read or not. */
final class PictureFolder extends SimpleFileVisitor<Path> {
    private static final Pattern HIDDEN = Pattern.compile("\\..*|__MACOSX|@eaDir", Pattern.DOTALL);
    private static final Pattern NUMBER = Pattern.compile("0*(\\d+)");

    private final Path root;
    private final Predicate<String> alsoNamed;
    private final List<Path> found = new ArrayList<>();

    private PictureFolder(Path root, Predicate<String> alsoNamed) {
        this.root = root;
        this.alsoNamed = alsoNamed;
    }

    /** In natural order, in which 2 comes before 10. */
    static List<Path> find(Path root, Predicate<String> alsoNamed) throws IOException {
        PictureFolder walk = new PictureFolder(root, alsoNamed);
        Files.walkFileTree(root, EnumSet.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, walk);
        require(!walk.found.isEmpty(), "the folder holds no %s picture", PictureFormat.READ);
        return walk.found.stream()
                .map(file -> Map.entry(sortKey(file), file))
                .sorted(Map.Entry.<String, Path>comparingByKey().thenComparing(Map.Entry.comparingByValue()))
                .map(Map.Entry::getValue)
                .toList();
    }

    /** Each number is led by its length, and a folder's contents stay together. */
    private static String sortKey(Path file) {
        return NUMBER.matcher(file.toString().replace(File.separatorChar, '\0'))
                .replaceAll(digits ->
                        Matcher.quoteReplacement("0" + (char) digits.group(1).length() + digits.group(1)));
    }

    private boolean isHidden(Path path) {
        return !path.equals(root)
                && HIDDEN.matcher(String.valueOf(path.getFileName())).matches();
    }

    @Override
    public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) throws IOException {
        if (isHidden(folder)) {
            return FileVisitResult.SKIP_SUBTREE;
        }
        // The walk would notice a link to above the root only after taking in the root's neighbours.
        if (!folder.equals(root)
                && Files.isSymbolicLink(folder)
                && Objects.requireNonNull(folder.getParent()).toRealPath().startsWith(folder.toRealPath())) {
            throw loop(folder);
        }
        return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
        String name = String.valueOf(file.getFileName());
        // A link that leads nowhere, and has no ending, may have been a whole class.
        boolean lost = attributes.isSymbolicLink() && !name.contains(".");
        if (!isHidden(file)
                && (PictureFormat.isPictureName(name) || alsoNamed.test(name) || lost || Picture.isPicture(file))) {
            found.add(file);
        }
        return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
        if (isHidden(file)) {
            return FileVisitResult.CONTINUE;
        }
        if (failure instanceof FileSystemLoopException) {
            throw loop(file);
        }
        throw failure;
    }

    private InvalidInputException loop(Path link) {
        return new InvalidInputException(
                root.relativize(link) + " leads back to a folder that holds it, in a loop; remove that link");
    }
}
