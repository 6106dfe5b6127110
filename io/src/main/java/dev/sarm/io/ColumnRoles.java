package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides which of a table's columns are the features, and which the labels. */
record ColumnRoles(List<TableColumn> features, Optional<TableColumn> labels) {
    /** @param labelled whether the labels must be among the columns */
    static ColumnRoles of(List<TableColumn> all, DataReader reader, boolean labelled) {
        List<TableColumn> left = new ArrayList<>(all);
        Optional<TableColumn> named = reader.labelsName().map(name -> find(all, name));
        named.ifPresent(left::remove);
        reader.ignored().forEach(name -> left.remove(find(all, name)));
        Optional<List<TableColumn>> matched = reader.like().flatMap(form -> byName(left, form.columns()));
        matched.ifPresent(left::removeAll);
        left.removeIf(column -> column.isEmpty() && (column.name().isEmpty() || !labelled));
        left.removeIf(TableColumn::namesRows);
        int spare = matched.isPresent()
                ? left.size()
                : reader.like().map(form -> left.size() - form.shape().size()).orElse(labelled ? 1 : 0);
        boolean allAreFeatures = reader.like().isPresent()
                && spare == 0
                && !labelled
                && left.stream().noneMatch(TableColumn::isText);
        Optional<TableColumn> labels =
                (named.isPresent() || allAreFeatures) ? named : guessLabels(left, spare > 0, matched.isPresent());
        labels.ifPresent(left::remove);
        require(
                labels.isPresent() || !labelled,
                "no column is clearly the labels; call one 'label' in the header, or give its name or its number from 1 to %s with --labels",
                all.size());
        List<TableColumn> features = matched.orElse(left);
        require(!features.isEmpty(), "the table has no column of features");
        features.stream().filter(TableColumn::isText).findFirst().ifPresent(column -> {
            throw new InvalidInputException(
                    "there is text, " + column.example(Numeral.TEXT).orElseThrow()
                            + "; features must be numbers, so code it or leave it out with --ignore");
        });
        return new ColumnRoles(features, labels);
    }

    private static TableColumn find(List<TableColumn> columns, String name) {
        List<TableColumn> matches = columns.stream()
                .filter(column -> column.key().equals(TableLayout.key(name.strip())))
                .toList();
        require(matches.size() <= 1, "%s columns are called '%s'; give a number", matches.size(), name);
        return Stream.concat(
                        matches.stream(),
                        columns.stream()
                                .filter(column ->
                                        Integer.toString(column.index + 1).equals(name)))
                .findFirst()
                .orElseThrow(() -> new InvalidInputException("'" + name + "' is no file, and none of the "
                        + columns.size() + " columns has that name or number"));
    }

    /** The columns of the given names. If the table has none of them, its columns count by position. */
    private static Optional<List<TableColumn>> byName(List<TableColumn> columns, List<String> names) {
        Map<String, List<TableColumn>> byKey = columns.stream().collect(Collectors.groupingBy(TableColumn::key));
        if (names.stream().map(TableLayout::key).noneMatch(byKey::containsKey)) {
            return Optional.empty();
        }
        return Optional.of(names.stream()
                .map(name -> {
                    List<TableColumn> matches = byKey.getOrDefault(TableLayout.key(name), List.of());
                    require(
                            matches.size() == 1,
                            "the training data have one column '%s', but this table has %s",
                            name,
                            matches.size());
                    return matches.get(0);
                })
                .toList());
    }

    /**
     * The column with a header such as "label", or else the only one of text, or else the only one of a few whole numbers.
     *
     * @param onlySpare whether the features are known, and are not among the columns
     */
    private static Optional<TableColumn> guessLabels(List<TableColumn> columns, boolean expected, boolean onlySpare) {
        Stream<Predicate<TableColumn>> rules = Stream.of(
                column -> TableLayout.LABEL_WORDS.contains(column.key()),
                TableColumn::isText,
                column -> expected && column.key().equals("y") && column.mayBeClasses(),
                column -> expected && (onlySpare || column.mayBeClasses()));
        return rules.map(rule -> columns.stream().filter(rule).toList())
                .filter(found -> !found.isEmpty())
                .findFirst()
                .filter(found -> found.size() == 1)
                .map(found -> found.get(0));
    }
}
