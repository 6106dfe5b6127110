package dev.sarm.learn.data;

import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Spelling;
import dev.sarm.tensor.InvalidInputException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The class of each sample. Classes are known by name; numbers come first in numeric order, then other text. */
public final class Labels {
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
    private static final Comparator<String> ORDER = Comparator.<String>comparingDouble(
                    name -> NUMBER.matcher(name).matches() ? Double.parseDouble(name) : Double.POSITIVE_INFINITY)
            .thenComparing(Comparator.naturalOrder());

    private final List<String> classes;
    private final int[] indices;

    private Labels(List<String> classes, int[] indices) {
        this.classes = classes;
        this.indices = indices;
    }

    public static Labels of(List<String> names) {
        List<String> classes = names.stream().distinct().sorted(ORDER).toList();
        Map<String, Integer> positions = positions(classes);
        return new Labels(
                classes,
                names.stream()
                        .mapToInt(name -> Objects.requireNonNull(positions.get(name)))
                        .toArray());
    }

    public static Labels of(int... numbers) {
        return of(Arrays.stream(numbers).mapToObj(Integer::toString).toList());
    }

    /**
     * The name of a class that is a number, with no needless digits: 3, not 3.0.
     *
     * @hidden
     */
    public static String nameOf(BigDecimal number) {
        return number.stripTrailingZeros().toPlainString();
    }

    private static Map<String, Integer> positions(List<String> classes) {
        return IntStream.range(0, classes.size()).boxed().collect(Collectors.toMap(classes::get, index -> index));
    }

    /** The same labels, among classes that include theirs and may have no sample here. */
    public Labels among(List<String> all) {
        return new Labels(List.copyOf(all), positionsIn(all));
    }

    public int count() {
        return indices.length;
    }

    /** The distinct names, in order. */
    public List<String> classes() {
        return classes;
    }

    /** The position in {@link #classes} of one sample's class. */
    public int classOf(int sample) {
        return indices[sample];
    }

    /** How many samples each class has. */
    public int[] classSizes() {
        int[] sizes = new int[classes.size()];
        Arrays.stream(indices).forEach(index -> sizes[index]++);
        return sizes;
    }

    /**
     * At most so many samples at random, taken from the classes in turn so that none is left out, and sorted by class.
     *
     * @hidden
     */
    public int[] drawByClass(int most, Random random) {
        int[] seen = new int[classes.size()];
        int[] turn = new int[count()];
        int[] order = Sampling.distinct(count(), count(), random);
        for (int sample : order) {
            turn[sample] = seen[indices[sample]]++;
        }
        return Arrays.stream(order)
                .boxed()
                .sorted(Comparator.comparingInt(sample -> turn[sample]))
                .limit(Math.max(most, classes.size()))
                .sorted(Comparator.comparingInt(this::classOf))
                .mapToInt(Integer::intValue)
                .toArray();
    }

    /**
     * Each sample's position in a model's classes. A label may be another spelling of just one
     * of them, and is otherwise refused.
     *
     * @hidden
     */
    public int[] positionsIn(List<String> known) {
        Map<String, Integer> positions = positions(known);
        Map<String, List<String>> alike = positions.keySet().containsAll(classes)
                ? Map.of()
                : known.stream().collect(Collectors.groupingBy(Spelling::loose));
        int[] translated = classes.stream()
                .mapToInt(name -> {
                    List<String> others = positions.containsKey(name)
                            ? List.of(name)
                            : alike.getOrDefault(Spelling.loose(name), List.of());
                    Integer position = others.size() == 1 ? positions.get(others.get(0)) : null;
                    if (position == null) {
                        throw new InvalidInputException("label '" + name + "' is not one of the " + known.size()
                                + " classes of the training data ("
                                + String.join(", ", known.subList(0, Math.min(10, known.size())))
                                + (known.size() > 10 ? ", ...)" : ")"));
                    }
                    return position;
                })
                .toArray();
        return Arrays.stream(indices).map(index -> translated[index]).toArray();
    }
}
