package dev.sarm.learn;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.support.Json;
import dev.sarm.tensor.InvalidInputException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A setting written as {@code {"choose": [...]}}, whose value cross-validation picks. */
record Choice(Place place, List<?> candidates) {
    private static final String KEY = "choose";
    private static final Pattern BARE_WORD =
            Pattern.compile("(?<![\\w.-])(?!(?:true|false|null)(?![\\w-]))[a-zA-Z][\\w-]*");

    /** Those within a part of a recipe, in the order of the file. */
    static List<Choice> within(@Nullable Object tree, Place place) {
        List<Choice> found = new ArrayList<>();
        if (tree instanceof Map<?, ?> object && object.containsKey(KEY) && !place.equals(Place.ROOT)) {
            require(
                    place.steps().get(place.steps().size() - 1) instanceof String key && !key.equals("layers"),
                    "%s: only a setting can be chosen, not whole layers",
                    place);
            if (object.size() > 1 || !(object.get(KEY) instanceof List<?> values) || values.isEmpty()) {
                throw new InvalidInputException(place + ": 'choose' must stand alone, with a list of values");
            }
            found.add(new Choice(place, values));
        } else if (tree instanceof Map<?, ?> object) {
            object.forEach((key, value) -> found.addAll(within(value, place.then(key))));
        } else if (tree instanceof List<?> list) {
            IntStream.range(0, list.size()).forEach(index -> found.addAll(within(list.get(index), place.then(index))));
        }
        return found;
    }

    /** Reads a JSON value or a bare word, or a choice among several with commas between them. */
    static @Nullable Object parse(String text, String source) {
        String json = text.matches("[\\w.,+\\s-]*") ? BARE_WORD.matcher(text).replaceAll("\"$0\"") : text;
        List<?> values = (List<?>) Objects.requireNonNull(
                Json.parse(("{\"values\": [" + json + "]}").getBytes(StandardCharsets.UTF_8), "the value of " + source)
                        .get("values"));
        return values.size() == 1 ? values.get(0) : Map.of(KEY, values);
    }

    /** What a decided recipe has for each choice, as JSON by name. It may have so many more layers at its start. */
    static Map<String, String> valuesIn(Map<String, Object> recipe, List<Choice> choices, int keptLayers) {
        Map<String, String> values = new LinkedHashMap<>();
        choices.forEach(choice -> values.put(
                choice.place.toString(),
                Json.line(choice.place.afterLayers(keptLayers).get(recipe))));
        return values;
    }

    /** A copy of the recipe with this choice open again. */
    Map<String, Object> reopen(Map<String, Object> recipe) {
        return place.set(recipe, Map.of(KEY, candidates));
    }
}
