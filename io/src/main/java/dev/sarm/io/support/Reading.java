package dev.sarm.io.support;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.InvalidInputException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import java.util.zip.ZipException;

/** Puts the name of a file in front of whatever is wrong with its contents. */
public final class Reading {
    private Reading() {}

    public interface Step<T> {
        T run() throws IOException;
    }

    public static <T> T from(String name, Step<T> step) throws IOException {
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

    public static <T> T from(Path file, Step<T> step) throws IOException {
        return from(file.toString(), () -> {
            requirePlainFile(file);
            return step.run();
        });
    }

    public static void requirePlainFile(Path file) throws IOException {
        requirePlainFile(Files.readAttributes(file, BasicFileAttributes.class));
    }

    public static void requirePlainFile(BasicFileAttributes file) {
        require(!file.isDirectory(), "this is a folder, not a file");
        require(file.isRegularFile(), "this is a pipe or a device; save its contents to a file");
    }

    /** Runs a library's decoder. These meet damage with any exception, and may size an array by a damaged count. */
    public static <T> T byLibrary(String kind, Step<T> step) {
        try {
            return step.run();
        } catch (InvalidInputException | CancellationException explained) {
            throw explained;
        } catch (IOException | RuntimeException | AssertionError | OutOfMemoryError | StackOverflowError failure) {
            throw new InvalidInputException(
                    "the " + kind + " is truncated, damaged or too large (" + causes(failure) + ")", failure);
        }
    }

    /** The innermost message. */
    public static String causes(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause != null
                ? causes(cause)
                : failure instanceof EOFException
                        ? "it ends too soon"
                        : excerpt(Objects.toString(failure.getMessage(), "its parts do not agree"), 200);
    }

    /** The first few of some things, with commas between them. */
    public static String listed(List<?> things) {
        return listed(things, 12);
    }

    public static String listed(List<?> things, int most) {
        return things.stream().limit(most).map(String::valueOf).collect(Collectors.joining(", "))
                + (things.size() > most ? " and " + (things.size() - most) + " more" : "");
    }

    public static String excerpt(String text) {
        return excerpt(text, 40);
    }

    public static String excerpt(String text, int length) {
        return text.length() <= length ? text : text.substring(0, length - 1) + "…";
    }
}
