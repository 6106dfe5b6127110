package dev.sarm.io.support;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Labels;
import dev.sarm.learn.support.Spelling;
import dev.sarm.tensor.Tensor;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Gives a class the same name however a file spells it. */
public final class LabelNames {
    private static final Pattern WITH_FRACTION =
            Pattern.compile("[-+]?\\d{1,18}[.,]\\d{1,30}([eE][-+]?\\d{1,2})?|\\+\\d{1,18}");

    /** Single letters and pairs, as in a set of characters or of genotypes, may well differ by case alone. */
    private static final int SHORTEST_WORD = 3;

    /** As pandas, R, spreadsheets and databases write a missing value. */
    private static final Set<String> MISSING =
            Set.of("", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N");

    /** Fewer classes or samples than this say little about what the labels are. */
    private static final int MANY = 20;

    private LabelNames() {}

    public static boolean isMissing(String text) {
        return MISSING.contains(text);
    }

    /**
     * Labels as people type them. Those that look the same are one class, under the shortest spelling. Two that differ only in letter case, width or a
     * final full stop are refused, since they may or may not be.
     */
    public static Labels fromText(List<String> written) {
        Map<String, String> names = new HashMap<>();
        Map<String, String> byLook = new HashMap<>();
        written.stream()
                .distinct()
                .sorted(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()))
                .forEach(text -> names.put(
                        text,
                        byLook.computeIfAbsent(normalised(Spelling.visible(text)), look -> normalised(text.strip()))));
        Labels labels = Labels.of(written.stream()
                .map(text -> Objects.requireNonNull(names.get(text)))
                .toList());
        Map<String, String> folded = new HashMap<>();
        for (String name : labels.classes()) {
            String other = folded.put(folded(name), name);
            require(
                    other == null,
                    "the labels '%s' and '%s' differ only in letter case, width or a full stop; write them alike, or give them other names",
                    String.valueOf(other),
                    name);
        }
        return labels;
    }

    /** Equal for names that are likely to mean the same. */
    public static String folded(String name) {
        String loose = Spelling.loose(name);
        return loose.length() < SHORTEST_WORD ? name : loose;
    }

    /** Refuses measurements, and if asked names that nearly all differ, which would each be a class of their own. */
    public static void requireClasses(Labels labels, String place, boolean mustRepeat) {
        int classes = labels.classes().size();
        long fractions = labels.classes().stream()
                .filter(name -> WITH_FRACTION.matcher(name).matches())
                .count();
        boolean measured = 2 * fractions > classes && 5L * classes > labels.count();
        require(
                classes < MANY || !(measured || (mustRepeat && classes > 0.9 * labels.count())),
                "%s has %s different values for %s samples, so it holds %s and not classes; name other labels with --labels%s",
                place,
                classes,
                labels.count(),
                measured ? "measurements" : "identifiers",
                measured ? "" : ", or give them in a file of their own if each class has one sample");
    }

    public static String normalised(String text) {
        if (!WITH_FRACTION.matcher(text).matches()) {
            return Normalizer.normalize(text, Normalizer.Form.NFC);
        }
        String number = text.replace(',', '.');
        String shortest = Labels.nameOf(new BigDecimal(number));
        // 1.10 and 1.1 may be the names of two sections.
        return (shortest.contains(".") && !number.toLowerCase(Locale.ROOT).contains("e")) ? number : shortest;
    }

    public static Optional<Labels> fromOneHot(int rows, int columns, Tensor.Entries matrix) {
        return hotColumns(rows, columns, matrix).map(Labels::of);
    }

    /** The column of the single 1 in each row of zeros, or nothing if the matrix is not of that kind. */
    public static Optional<int[]> hotColumns(int rows, int columns, Tensor.Entries matrix) {
        int[] classes = new int[rows];
        for (int row = 0; row < rows; row++) {
            int ones = 0;
            for (int column = 0; column < columns; column++) {
                double value = matrix.at(row, column);
                if (value != 0) {
                    ones += value == 1 ? 1 : 2;
                    classes[row] = column;
                }
            }
            if (ones != 1) {
                return Optional.empty();
            }
        }
        return Optional.of(classes);
    }
}
