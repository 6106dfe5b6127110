package dev.sarm.learn.support;

import static dev.sarm.tensor.InvalidInputException.require;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.jr.ob.JSON;
import dev.sarm.tensor.InvalidInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** JSON as maps, lists, strings, numbers and booleans. Reading never makes an object of any other class. */
public final class Json {
    private Json() {}

    /** Reads one object. {@code source} names it in messages. */
    public static Map<String, Object> parse(byte[] text, String source) {
        try (JsonParser parser = JSON.std.createParser(text)) {
            Map<String, Object> object = JSON.std.mapFrom(parser);
            require(object != null && parser.nextToken() == null, "%s must hold exactly one JSON object", source);
            return Objects.requireNonNull(object);
        } catch (JsonProcessingException malformed) {
            JsonLocation place = malformed.getLocation();
            throw new InvalidInputException(
                    source + " is not a JSON object" + (place == null ? "" : " (line " + place.getLineNr() + ")") + ": "
                            + malformed.getOriginalMessage(),
                    malformed);
        } catch (IOException undecodable) {
            throw new InvalidInputException(source + " is not JSON text: " + undecodable.getMessage(), undecodable);
        }
    }

    public static String line(@Nullable Object value) {
        return write(JSON.std, value);
    }

    public static String indented(Object value) {
        DefaultIndenter indenter = new DefaultIndenter("  ", "\n");
        Separators separators =
                Separators.createDefaultInstance().withObjectFieldValueSpacing(Separators.Spacing.AFTER);
        return write(
                JSON.builder()
                        .prettyPrinter(new DefaultPrettyPrinter(separators)
                                .withObjectIndenter(indenter)
                                .withArrayIndenter(indenter))
                        .build(),
                value);
    }

    private static String write(JSON writer, @Nullable Object value) {
        try {
            return writer.asString(value);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }
}
