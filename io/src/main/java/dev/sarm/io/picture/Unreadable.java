package dev.sarm.io.picture;

import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/**
 * A file that gave no samples.
 *
 * @param position how many samples came before it
 */
public record Unreadable(int position, String file, String reason) {
    static String reasonFor(Exception failure) {
        return failure instanceof NoSuchFileException
                ? "no such file"
                : failure instanceof AccessDeniedException ? "permission denied" : String.valueOf(failure.getMessage());
    }
}
