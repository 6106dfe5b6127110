package dev.sarm.learn.data;

import dev.sarm.learn.support.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * A column of the table that a model was trained on, and how it becomes features.
 *
 * @param name empty if the table gave it none
 * @param categories the values that each have a feature of 0 or 1. The empty one stands for a missing value, and is the
 *     only one that a column of numbers can have.
 * @param fill what stands in for a missing number; with none, a missing number is refused
 */
public record Column(String name, Role role, List<String> categories, OptionalDouble fill) {
    /** The category of missing values. */
    public static final String MISSING = "";

    /** What a column is used for. */
    public enum Role {
        NUMBERS,
        CATEGORIES,
        LABELS,
        UNUSED
    }

    public Column {
        categories = List.copyOf(categories);
    }

    /** A column with no categories and no fill. */
    public static Column of(String name, Role role) {
        return new Column(name, role, List.of(), OptionalDouble.empty());
    }

    public boolean givesFeatures() {
        return role == Role.NUMBERS || role == Role.CATEGORIES;
    }

    /** The number of its features: any number itself, and then one for each category. */
    public int width() {
        return (role == Role.NUMBERS ? 1 : 0) + categories.size();
    }

    Stream<String> featureNames() {
        return Stream.concat(
                role == Role.NUMBERS ? Stream.of(name) : Stream.empty(),
                categories.stream()
                        .map(category -> name + (category.equals(MISSING) ? " is missing" : "=" + category)));
    }

    static Column read(Settings settings) {
        Column column = new Column(
                settings.withDefault("name", "").text("name"),
                settings.withDefault("role", "numbers").choice("role", Role.class),
                settings.withDefault("categories", List.of()).list("categories", String.class, "texts"),
                settings.optionalNumber("fill", -Double.MAX_VALUE, Double.MAX_VALUE));
        settings.check(
                column.role == Role.CATEGORIES
                        || column.categories.isEmpty()
                        || (column.role == Role.NUMBERS && column.categories.equals(List.of(MISSING))),
                "the categories do not fit the role");
        return column;
    }

    Map<String, Object> toJson() {
        Map<String, Object> json = new LinkedHashMap<>();
        if (!name.isEmpty()) {
            json.put("name", name);
        }
        if (role != Role.NUMBERS) {
            json.put("role", role.name().toLowerCase(Locale.ROOT));
        }
        if (!categories.isEmpty()) {
            json.put("categories", categories);
        }
        fill.ifPresent(value -> json.put("fill", value));
        return json;
    }
}
