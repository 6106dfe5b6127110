package dev.sarm.learn.support;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.InvalidInputException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.jr.ob.JSON;

/** JSON as maps, lists, strings, numbers and booleans. Reading never makes an object of any other class. */
public final class Json {
    private Json() {}

    /** Reads one object. {@code source} names it in messages. */
    public static Map<String, Object> parse(byte[] text, String source) {
        try (JsonParser parser = JSON.std.createParser(text)) {
            Map<String, Object> object = JSON.std.mapFrom(parser);
            require(object != null && parser.nextToken() == null, "%s must hold exactly one JSON object", source);
            return Objects.requireNonNull(object);
        } catch (JacksonException malformed) {
            TokenStreamLocation place = malformed.getLocation();
            throw new InvalidInputException(
                    source + " is not a JSON object" + (place == null ? "" : " (line " + place.getLineNr() + ")") + ": "
                            + malformed.getOriginalMessage(),
                    malformed);
        }
    }

    public static String line(@Nullable Object value) {
        return JSON.std.asString(value);
    }

    public static String indented(Object value) {
        DefaultIndenter indenter = new DefaultIndenter("  ", "\n");
        Separators separators = Separators.createDefaultInstance().withObjectNameValueSpacing(Separators.Spacing.AFTER);
        return JSON.builder()
                .prettyPrinter(new DefaultPrettyPrinter(separators)
                        .withObjectIndenter(indenter)
                        .withArrayIndenter(indenter))
                .build()
                .asString(value);
    }
}
