package dev.sarm.io.table;

import dev.sarm.io.DataReader;
import dev.sarm.io.support.Notes;
import dev.sarm.io.support.Purpose;
import dev.sarm.io.support.Reading;
import dev.sarm.learn.data.Column;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Gives a table's values the coding of a model, or finds one for them, and tells the reader's listener what that did. */
final class TableCoding {
    private final ColumnRoles roles;
    private final List<ColumnTally> tallies;
    private final DataReader reader;

    /** @param roles as the whole table shows them */
    TableCoding(ColumnRoles roles, List<ColumnTally> tallies, DataReader reader) {
        this.roles = roles;
        this.tallies = tallies;
        this.reader = reader;
    }

    Samples apply(Samples stored, Purpose purpose) {
        if (reader.like().isEmpty()) {
            noteUnused();
        }
        if (reader.readsSeries()) {
            return new CodedRows(stored, ownForm(false), List.of(), List.of());
        }
        boolean training = purpose != Purpose.SAMPLES && reader.like().isEmpty();
        InputForm form = reader.like().filter(known -> !known.table().isEmpty()).orElseGet(() -> ownForm(training));
        List<Column> codings =
                form.table().stream().filter(Column::givesFeatures).toList();
        IntStream.range(0, codings.size())
                .filter(at -> codings.get(at).fill().isEmpty())
                .forEach(at -> tallies.get(at).requireNoGap());
        note(
                "coded",
                "as categories",
                at -> (training && tallies.get(at).isCategorical)
                        ? Integer.toString(codings.get(at).width())
                        : "");
        note(
                "filled",
                "with the training mean",
                at -> tallies.get(at).gaps() == 0 ? "" : tallies.get(at).gaps() + " missing");
        note(
                "unknown",
                "count as none of the categories",
                at -> Reading.listed(
                        tallies.get(at).unknownTo(codings.get(at)).stream()
                                .map(text -> "'" + Reading.excerpt(text) + "'")
                                .toList(),
                        3));
        return new CodedRows(stored, form, codings, tallies);
    }

    /** Only a model can remember a fill, so samples that are read for no model get none. */
    private InputForm ownForm(boolean training) {
        Map<Integer, Column> codings = tallies.stream()
                .collect(Collectors.toMap(
                        tally -> tally.column.index,
                        tally -> training ? tally.coding() : Column.of(tally.column.name(), Column.Role.NUMBERS)));
        List<Column> table = roles.table().stream()
                .map(column -> codings.getOrDefault(
                        column.index,
                        Column.of(
                                column.name(),
                                roles.labels().equals(Optional.of(column)) ? Column.Role.LABELS : Column.Role.UNUSED)))
                .toList();
        int size = table.stream().mapToInt(Column::width).sum();
        Shape shape = reader.like()
                .map(InputForm::shape)
                .filter(given -> given.size() == size)
                .orElse(Shape.of(size));
        return new InputForm(
                shape, table, reader.like().map(InputForm::white).orElse(InputForm.USUAL_WHITE), OptionalInt.empty());
    }

    private void noteUnused() {
        Set<TableColumn> used = Set.copyOf(roles.features());
        List<String> unused = roles.table().stream()
                .filter(column -> !used.contains(column)
                        && !roles.labels().equals(Optional.of(column))
                        && (column.isEmpty() || column.identifiesRows()))
                .map(column -> column.title()
                        + (column.isEmpty()
                                ? " (empty)"
                                : column.isText() ? " (text that seldom repeats)" : " (row numbers)"))
                .toList();
        if (!unused.isEmpty()) {
            Notes.tell(reader, "left out", Reading.listed(unused));
        }
    }

    /** Names each column for which there is a detail. */
    private void note(String topic, String what, IntFunction<String> detail) {
        List<String> columns = IntStream.range(0, tallies.size())
                .mapToObj(at -> Optional.of(detail.apply(at))
                        .filter(text -> !text.isEmpty())
                        .map(text -> tallies.get(at).column.title() + " (" + text + ")"))
                .flatMap(Optional::stream)
                .toList();
        if (!columns.isEmpty()) {
            Notes.tell(reader, topic, Reading.listed(columns) + " " + what);
        }
    }
}
