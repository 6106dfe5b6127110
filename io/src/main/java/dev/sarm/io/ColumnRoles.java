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
        left.removeIf(column ->
                column.namesRows() || (column.isEmpty() && column.name().isEmpty()));
        List<TableColumn> ends = left.isEmpty() ? List.of() : List.of(left.get(0), left.get(left.size() - 1));
        left.removeIf(TableColumn::isEmpty);
        int spare = matched.isPresent()
                ? left.size()
                : reader.like().map(form -> left.size() - form.shape().size()).orElse(labelled ? 1 : 0);
        boolean allAreFeatures = reader.like().isPresent()
                && spare == 0
                && !labelled
                && left.stream().noneMatch(TableColumn::isText);
        List<TableColumn> candidates = (named.isPresent() || allAreFeatures)
                ? named.stream().toList()
                : likelyLabels(left, spare > 0, matched.isPresent(), ends);
        require(
                candidates.size() == 1 || !labelled,
                "no column is clearly the labels%s; call one 'label' in the header, or give its name or its number from 1 to %s with --labels",
                candidates.isEmpty()
                        ? ""
                        : ", since "
                                + Reading.excerpt(
                                        candidates.stream()
                                                .limit(10)
                                                .map(TableColumn::toString)
                                                .collect(Collectors.joining(" and ")),
                                        200)
                                + " could each be",
                all.size());
        Optional<TableColumn> labels = candidates.size() == 1 ? Optional.of(candidates.get(0)) : Optional.empty();
        labels.ifPresent(left::remove);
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
     * The columns with a header such as "label", or else those of text, or else those of a few whole numbers. One that is
     * alone of that last kind counts only at an end of the table, since in its midst it is more likely a feature.
     *
     * @param onlySpare whether the features are known, and are not among the columns
     */
    private static List<TableColumn> likelyLabels(
            List<TableColumn> columns, boolean expected, boolean onlySpare, List<TableColumn> ends) {
        boolean several = columns.stream().filter(TableColumn::mayBeClasses).count() > 1;
        Stream<Predicate<TableColumn>> rules = Stream.of(
                column -> TableLayout.LABEL_WORDS.contains(column.key()),
                TableColumn::isText,
                column -> expected && column.key().equals("y") && column.mayBeClasses(),
                column -> onlySpare,
                column -> expected && column.mayBeClasses() && (several || ends.contains(column)));
        return rules.map(rule -> columns.stream().filter(rule).toList())
                .filter(found -> !found.isEmpty())
                .findFirst()
                .orElse(List.of());
    }
}
