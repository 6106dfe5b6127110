package dev.sarm.io.table;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataReader;
import dev.sarm.io.support.Purpose;
import dev.sarm.learn.data.Column;
import dev.sarm.learn.data.InputForm;
import dev.sarm.tensor.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which of a table's columns are the features, and which the labels.
 *
 * @param table the columns that a model is to remember, with their roles
 * @param features in the order of the model's
 * @param categorical those of them whose values are categories
 * @param identifier a column that tells the rows apart
 */
record ColumnRoles(
        List<TableColumn> table,
        List<TableColumn> features,
        Set<TableColumn> categorical,
        Optional<TableColumn> labels,
        Optional<TableColumn> identifier) {

    static ColumnRoles of(List<TableColumn> all, DataReader reader, Purpose purpose) {
        List<TableColumn> left = new ArrayList<>(all);
        Optional<TableColumn> named =
                reader.labels().map(name -> find(all, name, "'" + name + "' is no file, and none"));
        named.ifPresent(left::remove);
        reader.ignored().forEach(name -> left.remove(find(all, name, "'" + name + "' cannot be ignored: none")));
        List<TableColumn> table = all.stream()
                .filter(column -> !column.isEmpty() || !column.name().isEmpty())
                .toList();
        Optional<TableColumn> identifier = all.stream()
                .filter(column -> column.identifiesRows() && column.isDistinct())
                .findFirst();
        boolean seeksLabels = purpose == Purpose.LABELS_WITHIN && named.isEmpty();
        List<Column> known = reader.like().map(InputForm::table).orElse(List.of());
        if (SeriesColumns.apply(reader)) {
            return SeriesColumns.of(all, left, known, named, seeksLabels);
        }
        if (!known.isEmpty()) {
            ColumnMatch match = ColumnMatch.of(left, known, reader.matchesByPosition(), seeksLabels);
            Optional<TableColumn> labels =
                    seeksLabels ? Optional.of(LabelColumn.only(match.labels(), all.size())) : named;
            return new ColumnRoles(table, match.features(), match.categorical(), labels, identifier);
        }
        left.retainAll(Set.copyOf(table));
        left.stream().filter(TableColumn::hasUnits).findFirst().ifPresent(column -> {
            throw new InvalidInputException("there are numbers with units, such as "
                    + column.example(Numeral.TEXT).orElseThrow() + "; remove the units, or leave it out with --ignore "
                    + (column.index + 1));
        });
        // Where a model's size leaves no column to spare, none is an identifier or the labels.
        int needed = reader.like()
                .map(form -> form.shape().size() + (seeksLabels ? 1 : 0))
                .orElse(0);
        if (filled(left) != needed) {
            left.removeIf(
                    column -> column.identifiesRows() && !(seeksLabels && LabelColumn.WORDS.contains(column.key())));
        }
        Optional<TableColumn> labels = named.isPresent() ? named : guessLabels(left, reader, purpose, all.size());
        labels.ifPresent(left::remove);
        left.removeIf(TableColumn::isEmpty);
        require(
                !left.isEmpty(),
                "the table has no column of features%s",
                identifier
                        .map(column -> "; " + column + " only identifies the rows")
                        .orElse(""));
        Set<TableColumn> categorical = left.stream().filter(TableColumn::isText).collect(Collectors.toSet());
        boolean training = purpose != Purpose.SAMPLES && reader.like().isEmpty();
        left.stream().filter(column -> !training && column.isText()).findFirst().ifPresent(column -> {
            throw new InvalidInputException(
                    "there is text, " + column.example(Numeral.TEXT).orElseThrow()
                            + "; these features must be numbers, so leave it out with --ignore " + (column.index + 1));
        });
        return new ColumnRoles(table, left, categorical, labels, identifier);
    }

    private static long filled(List<TableColumn> columns) {
        return columns.stream().filter(column -> !column.isEmpty()).count();
    }

    /** Labels that are not asked for are still no feature, if their name, their text or a model's size shows them. */
    private static Optional<TableColumn> guessLabels(
            List<TableColumn> left, DataReader reader, Purpose purpose, int columns) {
        List<TableColumn> candidates = LabelColumn.candidates(left);
        if (purpose == Purpose.LABELS_WITHIN) {
            return Optional.of(LabelColumn.only(candidates, columns));
        }
        Predicate<TableColumn> shows = column -> reader.like().isPresent()
                ? filled(left) > reader.like().get().shape().size()
                : LabelColumn.WORDS.contains(column.key()) || (purpose == Purpose.SAMPLES && column.isText());
        List<TableColumn> text = left.stream()
                .filter(column -> column.isText() && purpose == Purpose.SAMPLES)
                .toList();
        return Stream.of(text, candidates)
                .filter(found -> found.size() == 1)
                .map(found -> found.get(0))
                .findFirst()
                .filter(shows);
    }

    private static TableColumn find(List<TableColumn> columns, String name, String complaint) {
        List<TableColumn> matches = columns.stream()
                .filter(column -> column.key().equals(TableLayout.key(name)))
                .toList();
        require(matches.size() <= 1, "%s columns are called '%s'; give a number", matches.size(), name);
        return Stream.concat(
                        matches.stream(),
                        columns.stream()
                                .filter(column ->
                                        Integer.toString(column.index + 1).equals(name)))
                .findFirst()
                .orElseThrow(() -> new InvalidInputException(
                        complaint + " of the " + columns.size() + " columns has that name or number"));
    }
}
