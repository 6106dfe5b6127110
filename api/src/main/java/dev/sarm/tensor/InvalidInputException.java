package dev.sarm.tensor;

import java.util.Locale;

/** Data, settings or files that cannot be used. The message names the cause and is fit to show to a user. */
public class InvalidInputException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    public InvalidInputException(String message) {
        super(message);
    }

    public InvalidInputException(String message, Throwable cause) {
        super(message, cause);
    }

    /** Throws unless the condition holds. Each {@code %s} of the message takes one argument. */
    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be this module's only dependency.
    public static void require(boolean condition, String message, Object... arguments) {
        if (!condition) {
            throw new InvalidInputException(String.format(Locale.ROOT, message, arguments));
        }
    }
}
