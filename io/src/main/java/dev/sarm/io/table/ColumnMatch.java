package dev.sarm.io.table;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.Reading;
import dev.sarm.learn.data.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The columns of a table that stand for those of a model's training table.
 *
 * @param labels those that could each be the labels
 */
record ColumnMatch(List<TableColumn> features, Set<TableColumn> categorical, List<TableColumn> labels) {
    /** By name if both tables have names, and otherwise by position. */
    static ColumnMatch of(List<TableColumn> columns, List<Column> known, boolean byPosition, boolean seeksLabels) {
        List<String> names = known.stream()
                .filter(Column::givesFeatures)
                .map(column -> TableLayout.key(column.name()))
                .toList();
        boolean byName = !byPosition
                && !names.contains("")
                && Set.copyOf(names).size() == names.size()
                && columns.stream().anyMatch(column -> !column.name().isEmpty());
        return byName ? byName(columns, known) : byPosition(columns, known, seeksLabels);
    }

    private static ColumnMatch byName(List<TableColumn> columns, List<Column> known) {
        Map<String, List<TableColumn>> byKey = columns.stream().collect(Collectors.groupingBy(TableColumn::key));
        Function<Column, List<TableColumn>> called =
                column -> byKey.getOrDefault(TableLayout.key(column.name()), List.of());
        List<Column> wanted = known.stream().filter(Column::givesFeatures).toList();
        require(
                wanted.stream().anyMatch(column -> !called.apply(column).isEmpty()),
                "the table has none of the training data's columns (%s); rename its own, or give --by-position if they are in that order",
                Reading.listed(wanted.stream().map(Column::name).toList()));
        List<TableColumn> features = wanted.stream()
                .map(column -> {
                    List<TableColumn> matches = called.apply(column);
                    require(
                            matches.size() == 1,
                            "the training data have one column '%s', but this table has %s",
                            column.name(),
                            matches.size());
                    return matches.get(0);
                })
                .toList();
        List<TableColumn> labels = known.stream()
                .filter(column ->
                        column.role() == Column.Role.LABELS && !column.name().isEmpty())
                .flatMap(column -> called.apply(column).stream())
                .toList();
        Set<TableColumn> taken = known.stream()
                .filter(column -> !column.name().isEmpty())
                .flatMap(column -> called.apply(column).stream())
                .collect(Collectors.toSet());
        return of(
                wanted,
                features,
                labels.isEmpty()
                        ? spareLabels(columns.stream()
                                .filter(column -> !taken.contains(column))
                                .toList())
                        : labels);
    }

    private static ColumnMatch of(List<Column> wanted, List<TableColumn> features, List<TableColumn> labels) {
        return new ColumnMatch(
                features,
                IntStream.range(0, features.size())
                        .filter(at -> wanted.get(at).role() == Column.Role.CATEGORIES)
                        .mapToObj(features::get)
                        .collect(Collectors.toSet()),
                labels);
    }

    private static List<TableColumn> spareLabels(List<TableColumn> spare) {
        List<TableColumn> useful = withoutIdentifiers(spare);
        return useful.size() == 1 ? useful : LabelColumn.candidates(useful);
    }

    private static List<TableColumn> withoutIdentifiers(List<TableColumn> columns) {
        return columns.stream()
                .filter(column -> !column.isEmpty() && !column.identifiesRows())
                .toList();
    }

    /**
     * The table is the training table, perhaps without its labels or its unused columns, and perhaps with empty columns or
     * row numbers added. Readings that disagree are refused.
     */
    private static ColumnMatch byPosition(List<TableColumn> columns, List<Column> known, boolean seeksLabels) {
        List<TableColumn> filled = columns.stream()
                .filter(column -> !column.isEmpty() || !column.name().isEmpty())
                .toList();
        List<List<Column>> layouts = Stream.of(
                        Set.of(),
                        Set.of(Column.Role.UNUSED),
                        Set.of(Column.Role.LABELS),
                        Set.of(Column.Role.UNUSED, Column.Role.LABELS))
                .map(absent -> known.stream()
                        .filter(column -> !absent.contains(column.role()))
                        .toList())
                .distinct()
                .toList();
        List<Column> wanted = layouts.getLast();
        List<ColumnMatch> readings = Stream.of(filled, columns, withoutIdentifiers(columns))
                .distinct()
                .flatMap(given -> layouts.stream().flatMap(layout -> aligned(given, layout).stream()))
                .filter(match -> !seeksLabels || !match.labels.isEmpty())
                .toList();
        if (readings.isEmpty()) {
            return withSpareLabels(filled, wanted, seeksLabels);
        }
        require(
                readings.stream().map(ColumnMatch::features).distinct().count() == 1,
                "with no names to go by, the features could be %s; leave the other columns out with --ignore",
                readings.stream()
                        .map(match -> match.features.stream()
                                .map(column -> column.index + 1)
                                .toList())
                        .distinct()
                        .map(numbers -> "columns " + Reading.listed(numbers))
                        .collect(Collectors.joining(", or ")));
        return readings.get(0);
    }

    private static Optional<ColumnMatch> aligned(List<TableColumn> columns, List<Column> layout) {
        if (columns.size() != layout.size()) {
            return Optional.empty();
        }
        Function<Predicate<Column>, List<TableColumn>> where = test -> IntStream.range(0, layout.size())
                .filter(at -> test.test(layout.get(at)))
                .mapToObj(columns::get)
                .toList();
        List<TableColumn> labels = where.apply(column -> column.role() == Column.Role.LABELS);
        boolean fits = where.apply(column -> column.role() == Column.Role.NUMBERS).stream()
                        .noneMatch(TableColumn::isText)
                && labels.stream().allMatch(column -> column.isEmpty() || column.isText() || column.isWholeNumbers());
        return fits
                ? Optional.of(of(
                        layout.stream().filter(Column::givesFeatures).toList(),
                        where.apply(Column::givesFeatures),
                        labels))
                : Optional.empty();
    }

    /** For labels that the training table did not have, or had in another place. */
    private static ColumnMatch withSpareLabels(List<TableColumn> filled, List<Column> wanted, boolean seeksLabels) {
        List<TableColumn> features =
                new ArrayList<>(filled.size() > wanted.size() + 1 ? withoutIdentifiers(filled) : filled);
        List<TableColumn> labels = features.size() == wanted.size() + 1 ? LabelColumn.candidates(features) : List.of();
        if (labels.size() == 1) {
            features.removeAll(labels);
        }
        require(
                features.size() == wanted.size(),
                "the table has %s columns, but the training data have %s of features%s",
                filled.size(),
                wanted.size(),
                filled.size() > wanted.size()
                        ? "; name the labels with --labels, and leave others out with --ignore"
                        : "");
        return of(wanted, features, seeksLabels ? labels : List.of());
    }
}
