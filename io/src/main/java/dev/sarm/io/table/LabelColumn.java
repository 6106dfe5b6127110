package dev.sarm.io.table;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.Reading;
import java.util.List;
import java.util.Set;

/** Finds the column of labels where only one reading of a table is plausible. */
final class LabelColumn {
    /** Headers that mean nothing but the labels. */
    private static final Set<String> SURE = Set.of("label", "labels", "target");

    /** With the sure ones, headers that may also name a feature, such as a passenger's class. */
    static final Set<String> WORDS = Set.of("label", "labels", "target", "class", "category");

    private LabelColumn() {}

    /**
     * The columns that could each be the labels. One alone is the answer.
     *
     * @param columns without those that identify the rows
     */
    static List<TableColumn> candidates(List<TableColumn> columns) {
        List<TableColumn> sure =
                columns.stream().filter(column -> SURE.contains(column.key())).toList();
        if (!sure.isEmpty() || columns.isEmpty()) {
            return sure;
        }
        TableColumn first = columns.get(0);
        TableColumn last = columns.getLast();
        List<TableColumn> possible = columns.stream()
                .filter(column -> column.mayBeClasses() || WORDS.contains(column.key()))
                .toList();
        List<TableColumn> ends = possible.stream()
                .filter(column -> column.equals(first) || column.equals(last))
                .toList();
        List<TableColumn> named = possible.stream()
                .filter(column -> WORDS.contains(column.key()) || column.key().equals("y"))
                .toList();
        if (named.size() == 1
                && (named.contains(last)
                        || named.containsAll(ends)
                        || (named.contains(first) && first.key().equals("class")))) {
            return named;
        }
        if (last.isText()
                && ends.equals(List.of(last))
                && possible.stream().allMatch(column -> column.equals(last) || yieldsToLast(column))) {
            return ends;
        }
        // In the midst of a table, a few whole numbers are more likely a count.
        return (possible.size() == 1 && ends.isEmpty() && !possible.get(0).isText()) ? List.of() : possible;
    }

    /** A column with no name can show that it is the labels only by its place. One of several whole numbers is a count. */
    private static boolean yieldsToLast(TableColumn column) {
        return column.name().isEmpty()
                || (column.distinctValues() > 3 && !column.isText() && !WORDS.contains(column.key()));
    }

    static TableColumn only(List<TableColumn> candidates, int columns) {
        require(
                candidates.size() == 1,
                "no column is clearly the labels%s; give its name or its number from 1 to %s with --labels",
                candidates.isEmpty() ? "" : ", since " + Reading.listed(candidates) + " could each be",
                columns);
        return candidates.get(0);
    }
}
