package dev.sarm.learn.support;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Reads one JSON object, with messages that name the place and the allowed values. It records what it hands out,
 * defaults included, so that a stored recipe keeps its meaning if a default changes.
 */
public final class Settings {
    private final Map<?, ?> given;
    private final String place;
    private final Set<String> known = new LinkedHashSet<>();
    private final Map<String, Object> resolved = new LinkedHashMap<>();

    private Settings(Map<?, ?> given, String place) {
        this.given = given;
        this.place = place;
    }

    /** Runs a reader over an object, then refuses any key that it did not ask for. */
    public static <T> T read(Map<?, ?> object, String place, Function<Settings, T> reader) {
        Settings settings = new Settings(object, place);
        T value = reader.apply(settings);
        for (Object key : object.keySet()) {
            require(
                    settings.known.contains(key),
                    "%s: unknown setting '%s'; the settings are %s",
                    place,
                    key,
                    String.join(", ", settings.known));
        }
        return value;
    }

    /** Every value handed out so far. */
    public Map<String, Object> resolved() {
        return resolved;
    }

    public boolean has(String key) {
        known.add(key);
        return given.get(key) != null;
    }

    /** Gives a key a value if it has none. */
    public Settings withDefault(String key, Object value) {
        if (!has(key)) {
            resolved.put(key, value);
        }
        return this;
    }

    private <T> T get(String key, Class<T> type, String expected, Predicate<T> allowed) {
        Object value = has(key) ? given.get(key) : resolved.get(key);
        if (value == null) {
            throw new InvalidInputException(place + ": '" + key + "' is missing; it must be " + expected);
        }
        require(
                type.isInstance(value) && allowed.test(type.cast(value)),
                "%s: '%s' must be %s, not %s",
                place,
                key,
                expected,
                Json.line(value));
        resolved.put(key, value);
        return type.cast(value);
    }

    public String text(String key) {
        return get(key, String.class, "text", any -> true);
    }

    public boolean flag(String key) {
        return get(key, Boolean.class, "true or false", any -> true);
    }

    /** A flag that is false, and is not written out, unless it is given. */
    public boolean isSet(String key) {
        return has(key) && flag(key);
    }

    public double number(String key, double least, double most) {
        return get(
                        key,
                        Number.class,
                        "a number from " + least + " to " + most,
                        value -> value.doubleValue() >= least && value.doubleValue() <= most)
                .doubleValue();
    }

    public int integer(String key, int least, int most) {
        return get(
                        key,
                        Number.class,
                        "a whole number from " + least + " to " + most,
                        value -> value.doubleValue() == value.intValue()
                                && value.intValue() >= least
                                && value.intValue() <= most)
                .intValue();
    }

    public OptionalDouble optionalNumber(String key, double least, double most) {
        return has(key) ? OptionalDouble.of(number(key, least, most)) : OptionalDouble.empty();
    }

    public OptionalInt optionalInteger(String key, int least, int most) {
        return has(key) ? OptionalInt.of(integer(key, least, most)) : OptionalInt.empty();
    }

    public <T> Optional<T> optionalObject(String key, Function<Settings, T> reader) {
        return has(key) ? Optional.of(object(key, reader)) : Optional.empty();
    }

    /** Refuses more than one of some keys that each decide the same thing. */
    public void atMostOne(String... keys) {
        check(Stream.of(keys).filter(this::has).count() <= 1, "give only one of '" + String.join("', '", keys) + "'");
    }

    public long longInteger(String key) {
        return get(key, Number.class, "a whole number", value -> value instanceof Integer || value instanceof Long)
                .longValue();
    }

    /** A constant of an enum, written in any letter case and with hyphens for underscores. */
    public <E extends Enum<E>> E choice(String key, Class<E> type) {
        Map<String, E> choices = new LinkedHashMap<>();
        for (E constant : type.getEnumConstants()) {
            choices.put(constant.name().toLowerCase(Locale.ROOT).replace('_', '-'), constant);
        }
        String name = get(
                key,
                String.class,
                "one of " + String.join(", ", choices.keySet()),
                text -> choices.containsKey(text.toLowerCase(Locale.ROOT)));
        return Objects.requireNonNull(choices.get(name.toLowerCase(Locale.ROOT)));
    }

    public Shape shape(String key) {
        return Shape.of(list(key, Integer.class, "whole numbers").stream()
                .mapToInt(Integer::intValue)
                .toArray());
    }

    /** A list whose elements are all of one JSON type. */
    public <T> List<T> list(String key, Class<T> type, String elements) {
        List<?> values = get(
                key,
                List.class,
                "a list of " + elements,
                list -> ((List<?>) list).stream().allMatch(type::isInstance));
        return values.stream().map(type::cast).toList();
    }

    public <T> T object(String key, Function<Settings, T> reader) {
        return readChild(get(key, Map.class, "an object", any -> true), key, reader, child -> resolved.put(key, child));
    }

    /** Reads a list of objects, which messages call {@code noun} 1, 2 and so on. */
    public <T> List<T> objects(String key, String noun, Function<Settings, T> reader) {
        List<T> values = new ArrayList<>();
        List<Object> children = new ArrayList<>();
        for (Map<?, ?> object : list(key, Map.class, "objects")) {
            values.add(readChild(object, noun + " " + (values.size() + 1), reader, children::add));
        }
        resolved.put(key, children);
        return List.copyOf(values);
    }

    private <T> T readChild(Map<?, ?> object, String name, Function<Settings, T> reader, Consumer<Object> keep) {
        return read(object, place + ", " + name, child -> {
            keep.accept(child.resolved);
            return reader.apply(child);
        });
    }

    /** Refuses a combination of settings. */
    public void check(boolean condition, String message) {
        require(condition, "%s: %s", place, message);
    }
}
