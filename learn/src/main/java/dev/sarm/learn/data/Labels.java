package dev.sarm.learn.data;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Spelling;
import dev.sarm.tensor.InvalidInputException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The class of each sample, and perhaps its weight in a fit. Classes are known by name; numbers come first in numeric
 * order, then other text.
 */
public final class Labels {
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
    private static final Comparator<String> ORDER = Comparator.<String>comparingDouble(
                    name -> NUMBER.matcher(name).matches() ? Double.parseDouble(name) : Double.POSITIVE_INFINITY)
            .thenComparing(Comparator.naturalOrder());

    /** Classes count equally by default where one outnumbers another by more than this. */
    private static final int LOPSIDED_RATIO = 10;

    private final List<String> classes;
    private final int[] indices;

    /** With a mean of 1, or none if none were given. */
    private final double @Nullable [] weights;

    private Labels(List<String> classes, int[] indices, double @Nullable [] weights) {
        this.weights = weights;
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
                        .toArray(),
                null);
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
        return new Labels(List.copyOf(all), positionsIn(all), weights);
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

    /** The same labels, with each sample's weight multiplied by a factor of 0 or more. Only the ratios of weights count. */
    public Labels weighted(double... factors) {
        require(factors.length == count(), "there are %s samples but %s weights", count(), factors.length);
        for (int sample = 0; sample < factors.length; sample++) {
            if (!(factors[sample] >= 0 && Double.isFinite(factors[sample]))) {
                throw new InvalidInputException("the weight of sample " + sample + " (counting from 0) is "
                        + factors[sample] + ", but it must be finite and not negative");
            }
        }
        double[] relative = withMeanOfOne(factors);
        Arrays.setAll(relative, sample -> relative[sample] * weightOf(sample));
        return new Labels(classes, indices, withMeanOfOne(relative));
    }

    /** The same labels, with the weights in each named class multiplied by its factor. */
    public Labels weightedByClass(Map<String, Double> factors) {
        List<String> names = List.copyOf(factors.keySet());
        int[] named = of(names).positionsIn(classes);
        double[] all = new double[classes.size()];
        Arrays.fill(all, 1);
        for (int at = 0; at < named.length; at++) {
            double factor = Objects.requireNonNull(factors.get(names.get(at)));
            require(
                    factor > 0 && Double.isFinite(factor),
                    "the weight of class '%s' must be finite and above 0, not %s",
                    names.get(at),
                    factor);
            all[named[at]] = factor;
        }
        return weightedByClass(label -> all[label]);
    }

    private Labels weightedByClass(IntToDoubleFunction factor) {
        return weighted(Arrays.stream(indices).mapToDouble(factor).toArray());
    }

    /** The same labels, with the weights in each class scaled so that all classes count equally. */
    public Labels balanced() {
        return withClassTotals(classes.stream().mapToDouble(name -> 1).toArray());
    }

    /** The same labels, with the weights in each class scaled so that their sums are in these proportions. */
    public Labels withClassTotals(double[] wanted) {
        require(wanted.length == classes.size(), "there are %s classes but %s totals", classes.size(), wanted.length);
        double[] totals = classTotals();
        return weightedByClass(label -> totals[label] > 0 ? wanted[label] / totals[label] : 0);
    }

    /** Whether a fit will balance them: they were given no weights, and one class outnumbers another more than tenfold. */
    public boolean areBalancedByDefault() {
        return weights == null && areLopsided(Arrays.stream(classSizes()).asLongStream());
    }

    /** Whether one of these sizes of classes is more than ten times another. */
    public static boolean areLopsided(LongStream classSizes) {
        LongSummaryStatistics sizes = classSizes.filter(size -> size > 0).summaryStatistics();
        return sizes.getMax() > (double) LOPSIDED_RATIO * sizes.getMin();
    }

    /** Whether the weights differ by more than rounding. */
    public boolean areUneven() {
        return weights != null && Arrays.stream(weights).anyMatch(weight -> Math.abs(weight - 1) > 1e-9);
    }

    /** Dividing by the largest first keeps the sum finite. Zeros alone stay so. */
    private static double[] withMeanOfOne(double[] values) {
        double largest = Arrays.stream(values).max().orElse(0);
        double mean =
                Arrays.stream(values).map(value -> value / largest).average().orElse(0);
        return Arrays.stream(values)
                .map(value -> largest > 0 ? value / largest / mean : 0)
                .toArray();
    }

    /** A sample's weight, on a scale where the mean is 1. */
    public double weightOf(int sample) {
        return weights == null ? 1 : weights[sample];
    }

    /** Every sample's {@link #weightOf weight}. */
    public double[] weights() {
        return IntStream.range(0, count()).mapToDouble(this::weightOf).toArray();
    }

    /** The sum of the weights of each class's samples. */
    public double[] classTotals() {
        double[] totals = new double[classes.size()];
        IntStream.range(0, count()).forEach(sample -> totals[indices[sample]] += weightOf(sample));
        return totals;
    }

    /** The labels at these positions, with their weights, among the same classes. */
    public Labels at(int[] positions) {
        return new Labels(
                classes,
                Arrays.stream(positions).map(this::classOf).toArray(),
                weights == null
                        ? null
                        : withMeanOfOne(Arrays.stream(positions)
                                .mapToDouble(this::weightOf)
                                .toArray()));
    }

    /** The same labels, without the classes that have no sample. */
    Labels compacted() {
        Labels present = of(Arrays.stream(indices).mapToObj(classes::get).toList());
        return new Labels(present.classes, present.indices, weights);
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
        return Arrays.stream(inTurns(random))
                .limit(Math.max(most, classes.size()))
                .boxed()
                .sorted(Comparator.comparingInt(this::classOf))
                .mapToInt(Integer::intValue)
                .toArray();
    }

    /**
     * All samples in a random order in which the classes take turns.
     *
     * @hidden
     */
    public int[] inTurns(Random random) {
        int[] seen = new int[classes.size()];
        int[] turn = new int[count()];
        int[] order = Sampling.distinct(count(), count(), random);
        for (int sample : order) {
            turn[sample] = seen[indices[sample]]++;
        }
        return Arrays.stream(order)
                .boxed()
                .sorted(Comparator.comparingInt(sample -> turn[sample]))
                .mapToInt(Integer::intValue)
                .toArray();
    }

    /**
     * These labels as a part that stands for a whole with the same classes. If its weights are uneven, each class gets its
     * share of them, however the part was drawn.
     *
     * @hidden
     */
    public Labels standingFor(Labels whole) {
        return whole.areUneven() ? withClassTotals(whole.classTotals()) : this;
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
