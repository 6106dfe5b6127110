package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.InvalidInputException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipException;

/** Puts the name of a file in front of whatever is wrong with its contents. */
final class Reading {
    private Reading() {}

    interface Step<T> {
        T run() throws IOException;
    }

    static <T> T from(String name, Step<T> step) throws IOException {
        try {
            return step.run();
        } catch (EOFException truncated) {
            throw new InvalidInputException(name + ": the file is truncated", truncated);
        } catch (ZipException damaged) {
            throw new InvalidInputException(
                    name + ": the file is truncated or damaged (" + damaged.getMessage() + ")", damaged);
        } catch (IllegalArgumentException invalid) { // ZipFile throws a plain one for a name that is not UTF-8.
            throw new InvalidInputException(name + ": " + invalid.getMessage(), invalid);
        }
    }

    static <T> T from(Path file, Step<T> step) throws IOException {
        return from(file.toString(), () -> {
            require(!Files.isDirectory(file), "this is a folder, not a file");
            require(
                    Files.isRegularFile(file) || !Files.exists(file),
                    "this is a pipe or a device; save its contents to a file");
            return step.run();
        });
    }
}
