package dev.sarm.io.report;

import dev.sarm.io.support.Reading;
import dev.sarm.io.support.TerminalText;
import dev.sarm.learn.Evaluation;
import dev.sarm.tensor.SparseMatrix;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** An evaluation's accuracy by class and its confusion matrix, as lines of text. */
public final class EvaluationText {
    /** With more classes the matrix would not fit a screen, so each row names its commonest mistake. */
    private static final int MOST_COLUMNS = 20;

    private static final int LONGEST_NAME = 24;

    private EvaluationText() {}

    public static String table(Evaluation result) {
        List<String> names =
                result.classes().stream().map(EvaluationText::shown).toList();
        SparseMatrix counts = result.confusion();
        Map<String, Double> accuracies = result.classAccuracies();
        boolean whole = names.size() <= MOST_COLUMNS;
        int nameWidth =
                Math.max(5, names.stream().mapToInt(String::length).max().orElseThrow());
        String first = "%-" + nameWidth + "s  %8s ";
        IntFunction<String> column = label -> " %"
                + Math.max(
                        names.get(label).length(),
                        Integer.toString(result.samples()).length()) + "s";
        StringBuilder text = new StringBuilder(String.format(first, "class", "accuracy"));
        IntStream.range(0, whole ? names.size() : 0)
                .forEach(label -> text.append(String.format(column.apply(label), names.get(label))));
        text.append(whole ? "" : " most often taken for");
        for (int row = 0; row < names.size(); row++) {
            Double accuracy = accuracies.get(result.classes().get(row));
            if (accuracy == null) {
                continue;
            }
            text.append('\n').append(String.format(first, names.get(row), percent(accuracy)));
            if (whole) {
                List<Long> cells = row(counts, row);
                IntStream.range(0, names.size())
                        .forEach(label -> text.append(String.format(column.apply(label), cells.get(label))));
            } else {
                text.append(commonestMistake(counts, row, names));
            }
        }
        return text.toString();
    }

    public static List<Long> row(SparseMatrix counts, int row) {
        long[] cells = new long[counts.columns()];
        int[] columns = counts.indices(row);
        double[] values = counts.values(row);
        IntStream.range(0, columns.length).forEach(at -> cells[columns[at]] = (long) values[at]);
        return Arrays.stream(cells).boxed().toList();
    }

    private static String commonestMistake(SparseMatrix counts, int row, List<String> names) {
        int[] columns = counts.indices(row);
        double[] values = counts.values(row);
        return IntStream.range(0, columns.length)
                .filter(at -> columns[at] != row)
                .boxed()
                .max(Comparator.comparingDouble(at -> values[at]))
                .map(at -> " " + names.get(columns[at]) + " (" + (long) values[at] + ")")
                .orElse("");
    }

    public static String percent(double share) {
        return String.format(Locale.ROOT, "%.2f%%", 100 * share);
    }

    /** A name that cannot move the terminal's cursor or break the table. */
    public static String shown(String name) {
        String plain = TerminalText.line(name);
        return plain.isEmpty() ? " " : Reading.excerpt(plain, LONGEST_NAME);
    }
}
