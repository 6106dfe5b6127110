package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.Picture;
import dev.sarm.io.picture.PictureStack;
import dev.sarm.io.support.Destination;
import dev.sarm.learn.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that turns pictures into others of the same kind. */
abstract class RestoreCommand extends ComputingCommand {
    @Parameters(
            paramLabel = "IMAGE",
            description = "A picture of one page or more, a .npy array, or a folder of these.")
    Path input;

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "IMAGE",
            description = "The file to write, in the format of its ending, or the folder for a folder's results.")
    Path output;

    /** Restores the pages of one file. */
    abstract List<Picture> restore(Path file, List<Picture> pages, Options options) throws IOException;

    /** Reports on all the files together. */
    abstract void summarize();

    /** The files and folders that must not be written to. */
    List<Path> inputs() {
        return List.of(input);
    }

    @Override
    final void run(Options options) throws IOException {
        if (Files.isDirectory(input)) {
            restoreFolder(options);
        } else {
            Inputs.requireOutput(output, inputs().toArray(Path[]::new));
            PictureStack stack = PictureStack.read(input);
            stack.requireWritableAs(output);
            stack.with(restore(input, stack.pages(), options)).write(output);
        }
        summarize();
        reportOutput(output);
    }

    private void restoreFolder(Options options) throws IOException {
        require(
                Files.isDirectory(output) || !Files.exists(output),
                "cannot write %s: a folder's results need a folder",
                output);
        requireOutsideInputs(output);
        List<Path> files = PictureStack.filesUnder(input);
        Set<Path> written = new HashSet<>();
        for (Path file : files) {
            PictureStack stack = PictureStack.read(file);
            Path result = stack.fittingName(output.resolve(input.relativize(file)));
            require(
                    written.add(result),
                    "cannot write %s for %s: another picture's result has that name",
                    result,
                    file);
            List<Picture> restored = restore(file, stack.pages(), options);
            Files.createDirectories(Objects.requireNonNull(result.getParent()));
            requireOutsideInputs(result);
            Inputs.requireOutput(result, file);
            stack.with(restored).write(result);
        }
        report("files", files.size(), "files     " + files.size());
    }

    private void requireOutsideInputs(Path result) throws IOException {
        for (Path given : inputs()) {
            require(
                    !Destination.of(result.normalize()).path().startsWith(given.toRealPath()),
                    "cannot write %s: it is in the input %s; name a folder beside it",
                    result,
                    given);
        }
    }
}
