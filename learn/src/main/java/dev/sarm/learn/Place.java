package dev.sarm.learn;

import static dev.sarm.tensor.InvalidInputException.require;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a setting lies in a recipe's JSON: keys of objects, and positions in lists. */
record Place(List<Object> steps) {
    static final Place ROOT = new Place(List.of());

    Place then(Object step) {
        return new Place(Stream.concat(steps.stream(), Stream.of(step)).toList());
    }

    /**
     * A copy of a recipe with changes of the form NAME=VALUE.
     *
     * @param decided the same recipe with no open choice, in which the layers are looked up
     */
    static Map<String, Object> change(Map<String, Object> recipe, Map<String, Object> decided, List<String> changes) {
        Map<String, Object> changed = recipe;
        for (String change : changes) {
            int equals = change.indexOf('=');
            require(equals > 0, "'%s' is not of the form NAME=VALUE", change);
            Object value = Choice.parse(change.substring(equals + 1).strip(), change);
            for (Place place : named(change.substring(0, equals).strip(), decided)) {
                changed = place.set(changed, value);
            }
        }
        return changed;
    }

    /** The places that a name such as {@code head.penalty}, {@code layer2.pool.grid} or {@code patch-arm.filters} stands for. */
    private static List<Place> named(String name, Map<String, Object> recipe) {
        List<String> parts = List.of(name.toLowerCase(Locale.ROOT).split("\\.", -1));
        String first = parts.get(0);
        if (parts.size() == 1 || List.of("head", "tune", "validation").contains(first)) {
            return List.of(new Place(List.copyOf(parts)));
        }
        List<Place> places = ROOT.inLayers(recipe, parts).toList();
        require(
                !places.isEmpty(),
                "cannot set %s: the recipe has %s layers, and none is '%s'; begin with head, tune, validation, layerN or a type of layer",
                name,
                ROOT.elements(recipe, "layers").size(),
                String.join(
                        ".",
                        parts.subList(
                                0,
                                first.matches("layer\\d+") && parts.get(1).startsWith("branch")
                                        ? parts.size() - 1
                                        : 1)));
        return places;
    }

    /** The places that a name stands for in the layers of the recipe or branch here. A type reaches into every branch. */
    private Stream<Place> inLayers(Map<String, Object> recipe, List<String> parts) {
        List<Place> layers = elements(recipe, "layers");
        String first = parts.get(0);
        return IntStream.range(0, layers.size()).boxed().flatMap(index -> {
            Place layer = layers.get(index);
            if (first.equals("layer" + (index + 1))
                    || first.equalsIgnoreCase(String.valueOf(layer.then("type").get(recipe)))) {
                return layer.below(recipe, parts.subList(1, parts.size()));
            }
            return first.matches("layer\\d+")
                    ? Stream.empty()
                    : layer.elements(recipe, "branches").stream().flatMap(branch -> branch.inLayers(recipe, parts));
        });
    }

    /** The places that the rest of a name stands for in the layer here. */
    private Stream<Place> below(Map<String, Object> recipe, List<String> parts) {
        List<Place> branches = elements(recipe, "branches");
        for (int index = 0; index < branches.size() && parts.size() > 1; index++) {
            if (parts.get(0).equals("branch" + (index + 1))) {
                return parts.size() == 2
                        ? Stream.of(branches.get(index).then(parts.get(1)))
                        : branches.get(index).inLayers(recipe, parts.subList(1, parts.size()));
            }
        }
        return Stream.of(new Place(Stream.concat(steps.stream(), parts.stream()).toList()));
    }

    private List<Place> elements(Map<String, Object> recipe, String key) {
        int count = then(key).get(recipe) instanceof List<?> list ? list.size() : 0;
        return IntStream.range(0, count).mapToObj(then(key)::then).toList();
    }

    /** The same setting, in a recipe that has so many more layers at its start. */
    Place afterLayers(int count) {
        return new Place(IntStream.range(0, steps.size())
                .mapToObj(depth ->
                        depth == 1 && steps.get(depth) instanceof Integer index ? index + count : steps.get(depth))
                .toList());
    }

    @Nullable
    Object get(Map<String, Object> recipe) {
        Object tree = recipe;
        for (Object step : steps) {
            tree = tree instanceof List<?> list
                    ? list.get((Integer) step)
                    : tree instanceof Map<?, ?> object ? object.get(step) : null;
        }
        return tree;
    }

    /** A copy of the recipe with a value here. Null takes the setting away. */
    @SuppressWarnings("unchecked") // Only objects lie on the way to a setting, and their keys are text.
    Map<String, Object> set(Map<String, Object> recipe, @Nullable Object value) {
        return (Map<String, Object>) Objects.requireNonNull(set(recipe, 0, value));
    }

    private @Nullable Object set(@Nullable Object tree, int depth, @Nullable Object value) {
        if (depth == steps.size()) {
            return value;
        }
        Object step = steps.get(depth);
        if (tree instanceof List<?> list && step instanceof Integer index) {
            List<@Nullable Object> copy = new ArrayList<>(list);
            copy.set(index, set(list.get(index), depth + 1, value));
            return copy;
        }
        Map<Object, Object> copy = new LinkedHashMap<>(tree instanceof Map<?, ?> object ? object : Map.of());
        copy.compute(step, (key, old) -> set(old, depth + 1, value));
        return copy;
    }

    @Override
    public String toString() {
        return IntStream.range(0, steps.size())
                .mapToObj(depth -> steps.get(depth) instanceof Integer index
                        ? (steps.get(depth - 1).equals("branches") ? "branch" : "layer") + (index + 1)
                        : steps.get(depth).toString())
                .filter(step -> !step.equals("layers") && !step.equals("branches"))
                .collect(Collectors.joining("."));
    }
}
