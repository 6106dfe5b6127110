package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Labels;
import dev.sarm.tensor.Tensor;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Gives a class the same name however a file spells it. */
final class LabelNames {
    private static final Pattern WITH_FRACTION =
            Pattern.compile("[-+]?\\d{1,18}[.,]\\d{1,30}([eE][-+]?\\d{1,2})?|\\+\\d{1,18}");

    /** Single letters and pairs, as in a set of characters or of genotypes, may well differ by case alone. */
    private static final int SHORTEST_WORD = 3;

    private LabelNames() {}

    /** Labels as people type them. Two that differ only in letter case are refused, since they may or may not be one class. */
    static Labels fromText(List<String> written) {
        Map<String, String> names = new HashMap<>();
        Labels labels = Labels.of(written.stream()
                .map(text -> names.computeIfAbsent(text, LabelNames::normalised))
                .toList());
        Map<String, String> folded = new HashMap<>();
        for (String name : labels.classes()) {
            String other = folded.put(name.toLowerCase(Locale.ROOT), name);
            require(
                    other == null || name.length() < SHORTEST_WORD,
                    "the labels '%s' and '%s' differ only in letter case; write them alike, or give them other names",
                    String.valueOf(other),
                    name);
        }
        return labels;
    }

    private static String normalised(String text) {
        if (!WITH_FRACTION.matcher(text).matches()) {
            return Normalizer.normalize(text, Normalizer.Form.NFC);
        }
        String number = text.replace(',', '.');
        String shortest = Labels.nameOf(new BigDecimal(number));
        // 1.10 and 1.1 may be the names of two sections.
        return (shortest.contains(".") && !number.toLowerCase(Locale.ROOT).contains("e")) ? number : shortest;
    }

    /** The column of the single 1 in each row of zeros, or nothing if the matrix is not of that kind. */
    static Optional<Labels> fromOneHot(int rows, int columns, Tensor.Entries matrix) {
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
        return Optional.of(Labels.of(classes));
    }
}
