package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.Picture;
import dev.sarm.io.picture.PictureStack;
import dev.sarm.learn.Options;
import dev.sarm.learn.restore.Inpainter;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "inpaint",
        description = "Fill in a picture's missing pixels, scratches or overlaid text.",
        footer = {"%nExample:", "  sarm inpaint scratched.png --mask scratches.png -o whole.png"})
final class InpaintCommand extends RestoreCommand {
    @Option(
            names = "--mask",
            paramLabel = "IMAGE",
            description =
                    "A picture or array of the same size that is not zero where a pixel is missing, or a folder with one "
                            + "for each picture (default: the transparent pixels, and NaN).")
    @Nullable
    Path mask;

    private long filled;

    /** A folder's masks, by their paths below it with no ending. */
    private final Map<String, List<Path>> masksByStem = new HashMap<>();

    @Override
    List<Path> inputs() {
        return mask == null ? List.of(input) : List.of(input, mask);
    }

    @Override
    List<Picture> restore(Path file, List<Picture> pages, Options options) throws IOException {
        Path origin = mask == null ? file : maskFor(file, mask);
        List<Picture> masks = mask == null ? pages : PictureStack.read(origin).pages();
        require(
                masks.size() == 1 || masks.size() == pages.size(),
                "%s: the mask has %s pages, but %s has %s",
                origin,
                masks.size(),
                file,
                pages.size());
        List<Picture> whole = new ArrayList<>();
        for (Picture page : pages) {
            Picture marks = masks.get(whole.size() % masks.size());
            whole.add(Inputs.naming(origin, () -> fill(page, mask == null ? marks.holes() : marks.asMask(), options)));
        }
        // Some of a folder's pictures may well be whole.
        require(
                filled > 0 || Files.isDirectory(input),
                mask == null
                        ? "%s has no transparent pixel and no NaN; mark the missing pixels with --mask"
                        : "%s: the mask marks no pixel; it must be white, or not zero, where one is missing",
                origin);
        return whole;
    }

    private Picture fill(Picture page, Tensor missing, Options options) {
        int count = missing.nonZeros();
        filled += count;
        return count == 0
                ? page
                : page.filled(stopwatch.time(() -> Inpainter.inpaint(page.pixels(), missing, options)), missing);
    }

    private Path maskFor(Path file, Path given) throws IOException {
        if (!Files.isDirectory(given)) {
            return given;
        }
        require(Files.isDirectory(input), "%s: one picture needs one mask, not a folder", given);
        if (masksByStem.isEmpty()) {
            masksByStem.putAll(
                    PictureStack.filesUnder(given).stream().collect(Collectors.groupingBy(each -> stem(given, each))));
        }
        List<Path> found = masksByStem.getOrDefault(stem(input, file), List.of());
        require(
                found.size() == 1,
                "%s needs one mask called %s.* in %s, not %s",
                file,
                stem(input, file),
                given,
                found.size());
        return found.get(0);
    }

    private static String stem(Path folder, Path file) {
        return folder.relativize(file).toString().replaceFirst("\\.\\w+$", "");
    }

    @Override
    void summarize() {
        report("missing", filled, "filled    " + filled + " pixels");
    }
}
